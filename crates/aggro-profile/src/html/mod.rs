//! What the HTML pages share. Every text of the user's goes through [`text`].

/// How many bytes stand for a long text.
const SHOWN_BYTES: usize = 1200;

/// One self-contained page. Its policy forbids scripts and requests, should anything slip through.
pub(crate) fn page(title: &'static str, parts: &[String]) -> String {
    format!(
        concat!(
            r#"<!doctype html><html lang="en"><meta charset="utf-8">"#,
            r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#,
            r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#,
            "<title>{title}</title><style>{style}</style>\n<h1>{title}</h1>{body}\n</html>\n",
        ),
        title = title,
        style = include_str!("style.css"),
        body = parts.join("\n"),
    )
}

pub(crate) fn section(title: &'static str, body: &str) -> String {
    format!("<section><h2>{title}</h2>{body}</section>")
}

/// Side by side, where there is room.
pub(crate) fn pair(left: String, right: String) -> String {
    format!(r#"<div class="pair">{left}{right}</div>"#)
}

/// Headline figures, each with a name above it and a remark below.
pub(crate) fn tiles<'a>(tiles: impl IntoIterator<Item = (&'a str, String, String)>) -> String {
    let tiles = tiles.into_iter().map(|(name, figure, remark)| {
        format!("<div><dt>{name}</dt><dd><b>{figure}</b><small>{remark}</small></dd></div>")
    });
    format!("<dl>{}</dl>", tiles.collect::<String>())
}

/// Escaped, and kept from reordering what is around it.
pub(crate) fn text(text: &str) -> String {
    let is_unprintable = |c: char| c.is_control() && !c.is_whitespace();
    format!(
        "<bdi>{}</bdi>",
        htmlize::escape_all_quotes(text.replace(is_unprintable, "\u{fffd}"))
    )
}

/// The text, cut short if it is too long to quote.
pub(crate) fn excerpt(text: &str) -> String {
    match text.len() > SHOWN_BYTES {
        true => format!("{}…", &text[..text.floor_char_boundary(SHOWN_BYTES)]),
        false => text.to_owned(),
    }
}
