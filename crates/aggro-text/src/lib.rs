//! Normalises and tokenises tweets, keeping offsets into the original.
//!
//! ```
//! use aggro_text::{Case, Kind, Tokenizer};
//!
//! let tweet = "@ana CÁLLATE ya!! xD https://example.com/a";
//! let tokens = Tokenizer::Tweet.tokenize(tweet);
//! assert_eq!(tokens.joined(), "<user> cállate ya !! xd <url>");
//!
//! let shout = tokens.iter().nth(1).unwrap();
//! assert_eq!((shout.kind, shout.case), (Kind::Word, Case::Upper));
//! assert_eq!(&tweet[shout.span], "CÁLLATE");
//! ```
//!
//! Text is first [normalised](normalize), so that spellings which a reader cannot tell apart give
//! the same tokens. [`Kind`] gives the rule for each kind of token. An [`Unmasker`] undoes
//! deliberate disguises, and [`Phrases`] finds a user's phrases in its result.
//!
//! # Speed
//!
//! Time is linear in the length of the text, and text that is already normal is not copied before
//! it is scanned. In a loop, pass one [`Tokens`] to [`Tokenizer::tokenize_into`], which reuses its
//! buffers.
//!
//! # Stability
//!
//! A saved model's vocabulary is made of these tokens. A change to how ordinary text is read changes
//! what old models see, so it needs a new [`Tokenizer`] variant.

mod chars;
mod document;
mod emoticon;
mod fold;
mod link;
mod normalize;
mod phrases;
mod rewrite;
mod runs;
mod scan;
mod sentences;
mod styled;
mod tokenizer;
mod tokens;
mod unmask;
mod words;

pub use document::Document;
pub use fold::fold;
pub use normalize::{has_content, normalize};
pub use phrases::{EmptyPhrase, Phrases};
pub use sentences::sentences;
pub use tokenizer::Tokenizer;
pub use tokens::{Case, Kind, MENTION_TOKEN, Token, Tokens, URL_TOKEN};
pub use unmask::Unmasker;
pub use words::Words;
