//! The CoNLL-U format of Universal Dependencies.

use std::mem;
use std::ops::Range;
use std::path::Path;

use crate::lines::{parse_lines, quoted};
use crate::{CoarseTag, Error, Sentence, Word};

const FORMAT: &str = "CoNLL-U: a word on each line, in 10 tab-separated columns";

/// Features that describe the spelling, and would only scatter the fine tags.
const SPELLING_FEATURES: [&str; 4] = ["Abbr=", "Foreign=", "Style=", "Typo="];

/// Training compares a word's fine tag once for each token of its form, so a huge tag on a huge
/// form would take quadratic time.
const LONGEST_FINE_TAG: usize = 1024;

pub(crate) fn read(path: &Path) -> Result<Vec<Sentence>, Error> {
    let mut parser = Parser::default();
    let last = parse_lines(path, |line| parser.line(line))?;
    parser
        .end_sentence()
        .map_err(|problem| Error::line(path, last, problem))?;
    if parser.sentences.is_empty() {
        return Err(Error::Empty {
            path: path.to_owned(),
            expected: FORMAT,
        });
    }
    Ok(parser.sentences)
}

#[derive(Default)]
struct Parser {
    sentences: Vec<Sentence>,
    open: Sentence,
    /// The last word of the multiword token being read, and the token's bytes.
    multiword: Option<(usize, Range<usize>)>,
    space_is_due: bool,
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<(), String> {
        if line.starts_with('#') {
            return Ok(());
        }
        let columns: Vec<&str> = line.split('\t').map(str::trim).collect();
        let &[id, form, lemma, coarse, fine, features, _, _, _, misc] = &columns[..] else {
            return Err(format!(
                "expected {FORMAT}; found {} in {}",
                columns.len(),
                quoted(line)
            ));
        };
        if form.is_empty() {
            return Err("FORM is empty".to_owned());
        }
        let number = |text: &str| {
            text.parse::<usize>()
                .map_err(|_| format!("ID is {}; expected one such as 3, 3-4 or 3.1", quoted(id)))
        };
        if let Some((word, node)) = id.split_once('.') {
            // An empty node stands for an elided word, which is not in the text.
            return number(word).and(number(node)).map(drop);
        }
        if let Some((first, last)) = id.split_once('-') {
            return self.start_multiword(number(first)?, number(last)?, form, misc);
        }
        let id = number(id)?;
        self.expect(id)?;
        let is_tagged = is_given(coarse);
        let coarse =
            CoarseTag::from_name(if is_tagged { coarse } else { "X" }).ok_or_else(|| {
                format!(
                    "UPOS is {}; expected a universal tag such as NOUN or VERB",
                    quoted(coarse)
                )
            })?;
        let fine = fine_tag(coarse, fine, features);
        if let Some(tag) = fine.as_ref().filter(|tag| tag.len() > LONGEST_FINE_TAG) {
            return Err(format!(
                "the tag {} from XPOS or FEATS is longer than {LONGEST_FINE_TAG} bytes",
                quoted(tag)
            ));
        }
        let span = match &self.multiword {
            Some((_, span)) => span.clone(),
            None => self.write(form, misc),
        };
        self.multiword.take_if(|(last, _)| *last == id);
        self.open.words.push(Word {
            form: form.to_owned(),
            lemma: (is_given(lemma) || lemma == form).then(|| lemma.to_owned()),
            coarse,
            is_tagged,
            fine,
            span,
        });
        Ok(())
    }

    fn start_multiword(
        &mut self,
        first: usize,
        last: usize,
        form: &str,
        misc: &str,
    ) -> Result<(), String> {
        self.expect(first)?;
        if last < first || self.multiword.is_some() {
            return Err(format!(
                "the range {first}-{last} runs backwards or overlaps another"
            ));
        }
        self.multiword = Some((last, self.write(form, misc)));
        Ok(())
    }

    fn expect(&mut self, id: usize) -> Result<(), String> {
        // The numbering tells sentences apart, so a lost or a stray empty line does no harm.
        if id == 1 && !self.open.words.is_empty() {
            self.end_sentence()?;
        }
        match self.open.words.len() + 1 {
            due if due == id => Ok(()),
            due => Err(format!(
                "word {id} stands where word {due} is due; is a line missing?"
            )),
        }
    }

    fn write(&mut self, form: &str, misc: &str) -> Range<usize> {
        let text = &mut self.open.text;
        if self.space_is_due {
            text.push(' ');
        }
        text.push_str(form);
        self.space_is_due = !misc.split('|').any(|note| note == "SpaceAfter=No");
        text.len() - form.len()..text.len()
    }

    fn end_sentence(&mut self) -> Result<(), String> {
        if let Some((last, _)) = self.multiword {
            return Err(format!(
                "the sentence ends before word {last} of its multiword token"
            ));
        }
        self.space_is_due = false;
        if !self.open.words.is_empty() {
            self.sentences.push(mem::take(&mut self.open));
        }
        Ok(())
    }
}

fn is_given(column: &str) -> bool {
    !matches!(column, "" | "_")
}

fn fine_tag(coarse: CoarseTag, xpos: &str, features: &str) -> Option<String> {
    if is_given(xpos) {
        return Some(xpos.to_owned());
    }
    let mut parts = vec![coarse.name()];
    parts.extend(features.split('|').filter(|feature| {
        is_given(feature)
            && !SPELLING_FEATURES
                .iter()
                .any(|name| feature.starts_with(name))
    }));
    (parts.len() > 1).then(|| parts.join("|"))
}
