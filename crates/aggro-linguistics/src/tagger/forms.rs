//! What the tagger reads of a token, and the tokens of tweets that are tagged by rule.

use aggro_text::{Case, Kind, Token, Tokenizer, Tokens};

use crate::{CoarseTag, FineTag};

/// A token, whether aggro-text or a treebank cut it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Form<T> {
    /// Normalised and in lower case.
    pub text: T,
    pub kind: Kind,
    pub case: Case,
}

impl<'a> From<Token<'a>> for Form<&'a str> {
    fn from(token: Token<'a>) -> Self {
        Self {
            text: token.text,
            kind: token.kind,
            case: token.case,
        }
    }
}

impl Form<String> {
    /// A word that someone else has cut, and that must stay whole even if aggro-text would part it.
    pub fn of_word(word: &str, tokens: &mut Tokens) -> Self {
        Tokenizer::Tweet.tokenize_into(word, tokens);
        let lettered = tokens.iter().find(|token| token.kind == Kind::Word);
        let main = lettered.or_else(|| tokens.iter().find(|token| token.kind != Kind::Punctuation));
        let (kind, case) = main.map_or((Kind::Punctuation, Case::Lower), |t| (t.kind, t.case));
        Self {
            text: tokens.iter().map(|token| token.text).collect(),
            kind,
            case,
        }
    }

    pub fn borrowed(&self) -> Form<&str> {
        Form {
            text: &self.text,
            kind: self.kind,
            case: self.case,
        }
    }
}

impl<'a> Form<&'a str> {
    /// The text to look up: a hashtag inside a sentence stands for its word.
    pub fn word(&self) -> &'a str {
        match self.kind {
            Kind::Hashtag => self.text.trim_start_matches('#'),
            _ => self.text,
        }
    }

    pub fn to_owned(self) -> Form<String> {
        Form {
            text: self.text.to_owned(),
            kind: self.kind,
            case: self.case,
        }
    }
}

/// The fine tags of tokens that few treebanks hold. Model files rely on their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TweetTag {
    Url,
    Mention,
    /// A hashtag after the last word.
    Hashtag,
    /// `RT` and the mention that follows it.
    Retweet,
    /// The colon of `RT @name:`.
    RetweetColon,
    Emoji,
    Emoticon,
}

impl TweetTag {
    pub const ALL: [Self; 7] = [
        Self::Url,
        Self::Mention,
        Self::Hashtag,
        Self::Retweet,
        Self::RetweetColon,
        Self::Emoji,
        Self::Emoticon,
    ];

    pub fn name(self) -> &'static str {
        [
            "URL", "MENTION", "HASHTAG", "RT", "RT:", "EMOJI", "EMOTICON",
        ][self as usize]
    }

    pub fn coarse(self) -> CoarseTag {
        match self {
            Self::Url | Self::Hashtag | Self::Retweet => CoarseTag::Other,
            Self::Mention => CoarseTag::ProperNoun,
            Self::RetweetColon => CoarseTag::Punctuation,
            Self::Emoji | Self::Emoticon => CoarseTag::Symbol,
        }
    }

    pub fn fine(self) -> FineTag {
        FineTag(self as u16)
    }

    /// Whether the token is no part of a sentence, so that its neighbours should look past it.
    pub fn stands_aside(self) -> bool {
        self != Self::Mention
    }
}

/// The tag that each token gets by rule, if any.
pub(super) fn tweet_tags<'a>(
    forms: &'a [Form<&str>],
) -> impl Iterator<Item = Option<TweetTag>> + 'a {
    let last_word = forms
        .iter()
        .rposition(|form| matches!(form.kind, Kind::Word | Kind::Number));
    let retweet_at = |index: Option<usize>| {
        matches!(
            index.and_then(|index| forms.get(index..)),
            Some([first, second, ..]) if first.text == "rt" && second.kind == Kind::Mention
        )
    };
    forms
        .iter()
        .enumerate()
        .map(move |(index, form)| match form.kind {
            Kind::Url => Some(TweetTag::Url),
            Kind::Emoji => Some(TweetTag::Emoji),
            Kind::Emoticon => Some(TweetTag::Emoticon),
            Kind::Hashtag if Some(index) > last_word => Some(TweetTag::Hashtag),
            Kind::Word if retweet_at(Some(index)) => Some(TweetTag::Retweet),
            Kind::Mention if retweet_at(index.checked_sub(1)) => Some(TweetTag::Retweet),
            Kind::Mention => Some(TweetTag::Mention),
            Kind::Punctuation if form.text == ":" && retweet_at(index.checked_sub(2)) => {
                Some(TweetTag::RetweetColon)
            }
            _ => None,
        })
}
