//! Cuts a word into the pieces of a vocabulary, the longest first, as WordPiece does.

/// Stands before a piece that does not start its word.
pub(super) const CONTINUATION: &str = "##";

/// The most bytes in a piece. It keeps the time linear in a word's length, whatever the vocabulary.
pub(super) const MAX_PIECE_BYTES: usize = 64;

/// The most bytes that are worth trying for a word's first piece, and for the others.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cutter {
    first: usize,
    later: usize,
}

impl Cutter {
    pub fn of<'a>(entries: impl Iterator<Item = &'a str>) -> Self {
        entries.fold(Self::default(), |Self { first, later }, entry| {
            let piece = entry.strip_prefix(CONTINUATION).unwrap_or_default();
            Self {
                first: first.max(entry.len().min(MAX_PIECE_BYTES)),
                later: later.max(piece.len().min(MAX_PIECE_BYTES)),
            }
        })
    }

    /// One whose first piece has at most `bytes`.
    pub fn starting_within(self, bytes: usize) -> Self {
        Self {
            first: self.first.min(bytes),
            ..self
        }
    }

    /// Gives what `find` says of each piece, and `None` for each character that starts none.
    pub fn cut(
        self,
        mut word: &str,
        find: impl Fn(&str) -> Option<usize>,
        mut emit: impl FnMut(Option<usize>),
    ) {
        let (mut entry, mut mark, mut most) = (String::new(), "", self.first);
        while let Some(next) = word.chars().next() {
            entry.clear();
            entry.extend([mark, &word[..word.floor_char_boundary(most)]]);
            let mut found = None;
            while entry.len() > mark.len() && found.is_none() {
                found = find(&entry);
                if found.is_none() {
                    entry.pop();
                }
            }
            emit(found);
            word = &word[(entry.len() - mark.len()).max(next.len_utf8())..];
            (mark, most) = (CONTINUATION, self.later);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    const ENTRIES: [&str; 8] = ["in", "inú", "inútil", "t", "##til", "##t", "##es", "##útil"];

    fn cut(cutter: Cutter, word: &str) -> String {
        let (find, mut pieces) = (
            |entry: &str| ENTRIES.iter().position(|&each| each == entry),
            Vec::new(),
        );
        cutter.cut(word, find, |piece| {
            pieces.push(piece.map_or("?", |at| ENTRIES[at]))
        });
        pieces.join(" ")
    }

    #[test]
    fn the_longest_piece_comes_first_and_an_unknown_character_costs_only_itself() {
        let cutter = Cutter::of(ENTRIES.into_iter());
        assert_eq!(cut(cutter, "inútiles"), "inútil ##es");
        assert_eq!(cut(cutter, "ñtil😀t"), "? ##til ? ##t");
        assert_eq!(cut(cutter, "til"), "t ? ?");
        assert_eq!(cut(cutter.starting_within(3), "inútil"), "in ##útil");
        assert_eq!(cut(cutter.starting_within(4), "inútil"), "inú ##til");
    }

    #[test]
    fn the_work_is_linear_even_if_the_vocabulary_has_a_huge_entry() {
        let (word, bytes) = ("a".repeat(10_000), Cell::new(0));
        let find = |entry: &str| {
            bytes.set(bytes.get() + entry.len());
            None
        };
        Cutter::of([format!("##{word}").as_str()].into_iter()).cut(&word, find, drop);
        assert!(bytes.get() <= word.len() * MAX_PIECE_BYTES.pow(2));
    }
}
