//! A copy of a text with some ranges replaced, which remembers where each byte came from.

use std::ops::Range;

#[derive(Clone, Debug)]
struct Edit {
    source: Range<usize>,
    output: Range<usize>,
}

/// Nothing is copied until the first replacement.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rewrite {
    output: String,
    edits: Vec<Edit>,
}

impl Rewrite {
    pub(crate) fn clear(&mut self) {
        self.output.clear();
        self.edits.clear();
    }

    /// Replaces `range`, which lies after every range replaced so far.
    pub(crate) fn replace(&mut self, source: &str, range: Range<usize>, with: &str) {
        if source[range.clone()] == *with {
            return;
        }

        self.output.push_str(&source[self.consumed()..range.start]);
        let start = self.output.len();
        self.output.push_str(with);
        self.edits.push(Edit {
            source: range,
            output: start..self.output.len(),
        });
    }

    /// The rewritten text, or `None` if nothing was replaced. Call it once.
    pub(crate) fn finish(&mut self, source: &str) -> Option<&str> {
        if self.edits.is_empty() {
            return None;
        }
        self.output.push_str(&source[self.consumed()..]);
        Some(&self.output)
    }

    /// Turns ascending, non-empty ranges of the output into the ranges that they came from.
    pub(crate) fn restore<'a>(&self, spans: impl Iterator<Item = &'a mut Range<usize>>) {
        if self.edits.is_empty() {
            return;
        }
        // Neighbouring spans may overlap, so starts and ends each have their own cursor.
        let (mut start_cursor, mut end_cursor) = (0, 0);
        for span in spans {
            *span = self.origin(span.start, &mut start_cursor).start
                ..self.origin(span.end - 1, &mut end_cursor).end;
        }
    }

    /// The source of one byte of the output. `cursor` counts the edits that start at or before it.
    fn origin(&self, byte: usize, cursor: &mut usize) -> Range<usize> {
        *cursor += self.edits[*cursor..]
            .iter()
            .take_while(|edit| edit.output.start <= byte)
            .count();
        let source = match self.edits[..*cursor].last() {
            Some(edit) if byte < edit.output.end => return edit.source.clone(),
            Some(edit) => edit.source.end + (byte - edit.output.end),
            None => byte,
        };
        source..source + 1
    }

    fn consumed(&self) -> usize {
        self.edits.last().map_or(0, |edit| edit.source.end)
    }
}
