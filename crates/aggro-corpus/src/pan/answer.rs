//! Writes predictions as PAN 2019's evaluator reads them.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use quick_xml::escape::escape;

use super::read_author;
use crate::error::quote;
use crate::{Error, Result};

/// PAN's type, `bot` or `human`, for one of its labels: `bot`, `human`, `female` or `male`.
pub fn author_type(label: &str) -> Option<&'static str> {
    match label.to_ascii_lowercase().as_str() {
        "bot" => Some("bot"),
        "human" | "female" | "male" => Some("human"),
        _ => None,
    }
}

/// A prediction for one author. It displays as the XML of its file.
///
/// ```
/// let answer = aggro_corpus::pan::Answer::from_label("a1", Some("es"), "female")?;
/// assert_eq!(answer.to_string(), r#"<author id="a1" lang="es" type="human" gender="female"/>"#);
/// # Ok::<(), aggro_corpus::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    id: String,
    language: Option<String>,
    author_type: &'static str,
    gender: Option<String>,
}

impl Answer {
    /// The answer for an author whom a model labels `bot`, `female`, `male` or `human`.
    ///
    /// A bot's gender is `bot`, as PAN has it; the label `human` gives no gender.
    pub fn from_label(id: &str, language: Option<&str>, label: &str) -> Result<Self> {
        let Some(author_type) = author_type(label) else {
            return Err(Error::Argument(format!(
                "PAN's answers need the label bot, human, female or male, not {}",
                quote(label)
            )));
        };
        let is_unwritable = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
        let mut values = [id].into_iter().chain(language);
        if let Some(value) = values.find(|value| value.contains(is_unwritable)) {
            return Err(Error::Argument(format!(
                "{} has a control character, which a PAN answer cannot hold",
                quote(value)
            )));
        }
        Ok(Self {
            id: id.to_owned(),
            language: language.map(str::to_owned),
            author_type,
            gender: Some(label.to_ascii_lowercase()).filter(|label| label != "human"),
        })
    }

    /// The id with `.xml`, percent-encoded so that it cannot name another folder or author.
    fn file_name(&self) -> String {
        let encode = |byte: u8| match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        self.id.bytes().map(encode).collect::<String>() + ".xml"
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("<author")?;
        for (name, value) in [
            ("id", Some(self.id.as_str())),
            ("lang", self.language.as_deref()),
            ("type", Some(self.author_type)),
            ("gender", self.gender.as_deref()),
        ] {
            if let Some(value) = value {
                write!(formatter, " {name}=\"{}\"", escape(value))?;
            }
        }
        formatter.write_str("/>")
    }
}

/// Writes an answer's file into `folder`, which is made if need be, and returns its path.
///
/// It replaces an earlier answer, but no other file: an author's tweets have the same name.
pub fn write_answer(folder: impl AsRef<Path>, answer: &Answer) -> Result<PathBuf> {
    let folder = folder.as_ref();
    let path = folder.join(answer.file_name());
    let is_in_use = fs::metadata(&path).is_ok_and(|file| file.len() > 0);
    if is_in_use && !read_author(&path, None).is_ok_and(|feed| feed.tweets.is_empty()) {
        let problem = "this file is not an earlier answer; write the answers to another folder";
        return Err(Error::file(&path, problem));
    }
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    fs::write(&path, format!("{answer}\n")).map_err(Error::io(&path))?;
    Ok(path)
}
