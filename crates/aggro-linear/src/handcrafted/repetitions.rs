//! Characters that repeat for emphasis or laughter.

/// Calls `found` with each repetition in `text`, cut to its shortest form: `ooo` for a letter
/// written three times or more, `!!` for another character twice or more, and `jaja` for a pair of
/// letters twice or more. Digits and spaces never count.
pub(super) fn for_each_repetition(text: &[u32], mut found: impl FnMut(&[char])) {
    let letter = |at: usize| {
        let written = char::from_u32(text[at]).unwrap_or_default();
        written.to_lowercase().next().unwrap_or(written)
    };
    let mut at = 0;
    while at + 1 < text.len() {
        // Setting this bit makes the two cases of a Latin letter equal, which is a quick first test.
        let may_repeat = |period: usize| {
            text.get(at + period)
                .is_some_and(|c| c | 32 == text[at] | 32)
        };
        if !may_repeat(1) && !may_repeat(2) {
            at += 1;
            continue;
        }
        let run = |period: usize| {
            let rest = at + period..text.len();
            period
                + rest
                    .take_while(|&next| letter(next) == letter(next - period))
                    .count()
        };
        let (first, second) = (letter(at), letter(at + 1));
        if first == second {
            let (length, shortest) = (run(1), if first.is_alphabetic() { 3 } else { 2 });
            if length >= shortest && !first.is_numeric() && !first.is_whitespace() {
                found(&[first; 3][..shortest]);
            }
            at += length;
        } else if first.is_alphabetic() && second.is_alphabetic() && run(2) >= 4 {
            found(&[first, second, first, second]);
            at += run(2);
        } else {
            at += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repetitions(text: &str) -> Vec<String> {
        let (characters, mut all) = (text.chars().map(u32::from).collect::<Vec<_>>(), Vec::new());
        for_each_repetition(&characters, |found| all.push(found.iter().collect()));
        all
    }

    #[test]
    fn a_repetition_of_any_length_and_case_is_found_once_in_its_shortest_form() {
        assert_eq!(
            repetitions("SoOoOoo good!!!!! JAjajaja síÍí 😂😂"),
            ["ooo", "!!", "jaja", "ííí", "😂😂"]
        );
    }

    #[test]
    fn spelling_numbers_and_spaces_are_no_repetition() {
        assert!(repetitions("a good ball, 1000   eyes").is_empty());
        assert!(repetitions("").is_empty());
    }
}
