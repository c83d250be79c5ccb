//! Reads one author's XML file.

use std::error::Error as StdError;
use std::io::Read;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::author_id;
use crate::error::quote;
use crate::lines::NOT_UTF8;
use crate::{Encoding, Error, Feed, Result, open_text};

/// The most bytes in one author's XML file.
pub const MAX_AUTHOR_BYTES: usize = 128 << 20;

type Problem = Box<dyn StdError>;

pub(crate) fn read_author(path: &Path, encoding: Option<Encoding>) -> Result<Feed> {
    let mut bytes = Vec::new();
    let mut limited = open_text(path, encoding)?.take(MAX_AUTHOR_BYTES as u64 + 1);
    limited.read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() > MAX_AUTHOR_BYTES {
        let problem = format!(
            "the file is over the limit of {} MiB",
            MAX_AUTHOR_BYTES >> 20
        );
        return Err(Error::file(path, problem));
    }
    if let Some(declared) = declared_encoding(&bytes).filter(|_| str::from_utf8(&bytes).is_err()) {
        bytes = declared.decode(&bytes).0.into_owned().into_bytes();
    }
    let line_at = |offset| {
        1 + bytes
            .iter()
            .take(offset)
            .filter(|&&byte| byte == b'\n')
            .count()
    };
    let xml = str::from_utf8(&bytes)
        .map_err(|error| Error::line(path, line_at(error.valid_up_to()), NOT_UTF8))?;
    if xml.chars().take(2).any(|c| c == '\0') {
        return Err(Error::line(path, 1, NOT_UTF8));
    }

    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut feed = Feed {
        id: author_id(path).unwrap_or_default(),
        ..Feed::default()
    };
    parse(&mut reader, &mut feed).map_err(|problem| {
        let offset = match reader.error_position() {
            0 => reader.buffer_position(),
            offset => offset,
        };
        let problem = problem.to_string().replace(char::is_control, " ");
        Error::line(
            path,
            line_at(offset as usize),
            format!("the author's XML is broken: {problem}"),
        )
    })?;
    Ok(feed)
}

/// Only a file that is not UTF-8 is asked, since editors convert a file but not its declaration.
fn declared_encoding(xml: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let Event::Decl(declaration) = Reader::from_reader(xml).read_event().ok()? else {
        return None;
    };
    let encoding =
        encoding_rs::Encoding::for_label_no_replacement(declaration.encoding()?.ok()?.as_bytes())?;
    (encoding != encoding_rs::UTF_8 && encoding.is_ascii_compatible()).then_some(encoding)
}

fn parse(reader: &mut Reader<&[u8]>, feed: &mut Feed) -> Result<(), Problem> {
    let (mut depth, mut has_author) = (0_usize, false);
    loop {
        match reader.read_event()? {
            Event::Start(tag) if depth == 0 => {
                if has_author || !is_called(&tag, "author") {
                    let name = quote(tag.name().0);
                    return Err(format!("found {name} where one <author> should be all").into());
                }
                if let Some(language) = tag.try_get_attribute("lang")? {
                    feed.language =
                        Some(language.normalized_value(XmlVersion::Implicit1_0)?.into());
                }
                (depth, has_author) = (1, true);
            }
            Event::Start(tag) if is_called(&tag, "document") => feed.tweets.push(document(reader)?),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof if depth > 0 => return Err("the file ends before </author>".into()),
            Event::Eof if !has_author => return Err("there is no <author>".into()),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// The text up to the end of the `<document>` that has just begun.
fn document(reader: &mut Reader<&[u8]>) -> Result<String, Problem> {
    let mut text = String::new();
    let mut depth = 0_usize;
    loop {
        match reader.read_event()? {
            Event::Text(part) => text.push_str(&part.xml10_content()),
            // An unclosed section would run on to the next tweet's end, and merge the two.
            Event::CData(part) if part.contains("<document><![CDATA[") => {
                return Err("a CDATA section has no ]]>".into());
            }
            Event::CData(part) => text.push_str(&part.xml10_content()),
            Event::GeneralRef(name) => text.extend(["&", &name, ";"]),
            Event::Start(_) => depth += 1,
            Event::End(_) if depth > 0 => depth -= 1,
            // PAN's CDATA holds tweets as Twitter's API escapes them, so it is decoded too.
            Event::End(_) => return Ok(htmlize::unescape_attribute(text.trim()).into_owned()),
            Event::Eof => return Err("the file ends before </document>".into()),
            _ => {}
        }
    }
}

fn is_called(tag: &BytesStart<'_>, name: &str) -> bool {
    tag.local_name().as_ref().eq_ignore_ascii_case(name)
}
