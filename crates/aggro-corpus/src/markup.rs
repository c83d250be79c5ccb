//! Takes the text out of what a platform has escaped or marked up.

/// How a platform writes a message's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    Plain,
    /// With `&`, `<` and `>` as character references.
    Escaped,
    /// The few tags that are left once a platform has sanitised it.
    Html,
}

#[rustfmt::skip]
const LINE_ENDS: [&str; 11] = ["br", "/p", "/li", "/div", "/blockquote", "/pre", "/h1", "/h2", "/h3", "/h4", "/h5"];

impl Markup {
    /// Mastodon's text is in paragraphs, in whatever file it ends up.
    pub(crate) fn of_unknown(text: &str) -> Self {
        match text.starts_with("<p>") && text.ends_with("</p>") {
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
        }
    }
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
