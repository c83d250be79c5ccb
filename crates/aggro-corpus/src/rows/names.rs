//! What a column's name says that it holds.

use super::details::{Detail, Details};
use crate::ReadOptions;
use crate::categories::is_known;

/// What a column is for, and the names (as [`fold`] gives them) that say so unprompted.
pub(super) struct Role {
    pub(super) name: &'static str,
    usual_names: &'static [&'static str],
}

#[rustfmt::skip]
pub(super) const TEXT: Role = Role { name: "text", usual_names: &[
    "text", "texto", "tweet", "tweets", "tuit", "tweettext", "fulltext", "comment", "commenttext",
    "comentario", "message", "mensaje", "content", "contenido", "body", "sentence",
] };
#[rustfmt::skip]
pub(super) const LABEL: Role = Role { name: "label", usual_names: &[
    "label", "labels", "etiqueta", "class", "clase", "category", "categoria", "categoría",
] };
#[rustfmt::skip]
pub(super) const AUTHOR: Role = Role { name: "author", usual_names: &[
    "author", "authorid", "autor", "user", "userid", "username", "usuario", "screenname",
] };
pub(super) const LIST: Role = Role {
    name: "categories",
    usual_names: &["categories", "categorias", "categorías"],
};
/// Beside categories, a column of one of these names is their sum, and so the label.
#[rustfmt::skip]
pub(super) const AGGRESSION: Role = Role { name: "label", usual_names: &[
    "aggressive", "isaggressive", "aggression", "aggressiveness", "offensive", "isoffensive",
    "agresivo", "agresiva", "agresion", "agresión", "agresividad", "ofensivo", "ofensiva",
] };

/// Whether a column holds categories, groups or weights, or may be guessed to.
pub(super) fn is_annotation(column: &str, options: &ReadOptions) -> bool {
    options
        .annotation_columns()
        .any(|name| is_named(column, name))
        || (!options.names_categories() && (LIST.is_usual(column) || is_known(column)))
}

/// Whether a cell is the name of the text column.
pub(super) fn is_text_name(cell: &str, options: &ReadOptions) -> bool {
    match &options.text_column {
        Some(name) => is_named(cell, name),
        None => TEXT.is_usual(cell),
    }
}

/// Whether a cell is the name of a column with another role.
pub(super) fn is_other_name(cell: &str, options: &ReadOptions) -> bool {
    options.other_columns().any(|name| is_named(cell, name))
        || [LABEL, AUTHOR, LIST].iter().any(|role| role.is_usual(cell))
        || matches!(Details::of_name(&fold(cell)), Some((Detail::Id, _)))
}

/// Whether a column holds accounts' ids, and not their names.
pub(super) fn is_id_name(column: &str) -> bool {
    let name = column.to_ascii_lowercase();
    ["_id", ".id", " id", "id_str", ".did", "userid", "authorid"]
        .iter()
        .any(|end| name.ends_with(end))
}

/// Whether a key may hold an object that stands for the author.
pub(super) fn is_account_name(key: &str) -> bool {
    matches!(key, "user" | "author" | "account")
}

impl Role {
    pub(super) fn is_usual(&self, name: &str) -> bool {
        self.usual_names.contains(&fold(name).as_str())
    }
}

pub(super) fn is_named(column: &str, name: &str) -> bool {
    let folded = fold(name);
    column == name || (!folded.is_empty() && fold(column) == folded)
}

pub(super) fn fold(name: &str) -> String {
    let normal = aggro_text::normalize(name);
    normal
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
