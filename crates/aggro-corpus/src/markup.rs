//! Takes the text out of what a platform has escaped or marked up.

/// How a platform writes a message's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    Plain,
    /// With `&`, `<` and `>` as character references.
    Escaped,
    /// The few tags that are left once a platform has sanitised it.
    Html,
    /// Pieces of JSON that each have a `text`, as in YouTube's Takeout.
    Segments,
}

#[rustfmt::skip]
const LINE_ENDS: [&str; 11] = ["br", "/p", "/li", "/div", "/blockquote", "/pre", "/h1", "/h2", "/h3", "/h4", "/h5"];

/// The other tags that Mastodon lets through.
#[rustfmt::skip]
const INLINE_TAGS: [&str; 16] = [
    "a", "span", "b", "i", "u", "s", "em", "strong", "del", "code", "ul", "ol", "ruby", "rt", "rp", "img",
];

impl Markup {
    /// Mastodon's text is in paragraphs, in whatever file it ends up. Any other word in angle
    /// brackets shows that someone typed them, and would be lost with the tags.
    pub(crate) fn of_unknown(text: &str) -> Self {
        let is_known = |piece: &str| {
            let tag = piece
                .split('>')
                .next()
                .unwrap_or(piece)
                .trim_matches(['/', ' ']);
            let name = (tag.split_once(' ').filter(|(_, rest)| rest.contains('=')))
                .map_or(tag, |(name, _)| name);
            (INLINE_TAGS.iter().chain(&LINE_ENDS))
                .any(|known| known.trim_start_matches('/') == name)
        };
        let is_wrapped = text.starts_with("<p") && text.trim_end().ends_with("</p>");
        match is_wrapped && text.split('<').skip(1).all(is_known) {
            true => Self::Html,
            false => Self::Plain,
        }
    }

    pub(crate) fn text(self, source: String) -> String {
        match self {
            Self::Escaped if source.contains('&') => {
                (source.replace("&lt;", "<").replace("&gt;", ">")).replace("&amp;", "&")
            }
            Self::Plain | Self::Escaped => source,
            Self::Html => htmlize::unescape(without_tags(&source).trim_end()).into_owned(),
            Self::Segments => joined_segments(&source).unwrap_or(source),
        }
    }
}

fn joined_segments(source: &str) -> Option<String> {
    let list: serde_json::Value = serde_json::from_str(&format!("[{source}]")).ok()?;
    let segments = list[0].get("takeoutSegments").unwrap_or(&list).as_array()?;
    (segments.iter().map(|each| each["text"].as_str())).collect()
}

fn without_tags(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
        match piece.split_once('>').filter(|_| is_tag) {
            Some((tag, after)) => {
                let name = tag.split(' ').next().unwrap_or(tag).trim_end_matches('/');
                if LINE_ENDS.iter().any(|end| end.eq_ignore_ascii_case(name)) {
                    text.push('\n');
                }
                text.push_str(after);
            }
            None => text.extend(["<", piece]),
        }
    }
    text
}
