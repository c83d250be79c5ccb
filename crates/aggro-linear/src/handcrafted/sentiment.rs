//! The polarities of lemmas, as symbols and as a tally.

use aggro_linguistics::Sentiment;

/// The names of the symbols that [`symbol`] gives.
pub(super) const POLARITY_NAMES: [&str; 4] = ["POS", "NEG", "NEU", "ABSENT"];

/// The symbol of a lemma's polarity, which is none if the lexicon lacks the lemma.
pub(super) fn symbol(sentiment: Option<Sentiment>) -> usize {
    match sentiment {
        Some(Sentiment::Positive) => 0,
        Some(Sentiment::Negative) => 1,
        Some(Sentiment::Neutral) => 2,
        None => 3,
    }
}

/// How many words of a document had each [`symbol`].
#[derive(Debug, Default)]
pub(super) struct PolarityTally([usize; 4]);

impl PolarityTally {
    pub fn add(&mut self, sentiment: Option<Sentiment>) {
        self.0[symbol(sentiment)] += 1;
    }

    /// Such as `POS 15%`, for the positive, negative and neutral words. Nothing if there is no word.
    pub fn distribution(&self) -> impl Iterator<Item = String> {
        let words: usize = self.0.iter().sum();
        let shares = POLARITY_NAMES.iter().zip(self.0).take(3);
        shares.filter_map(move |(name, count)| {
            let twentieths = (40 * count + words).checked_div(2 * words)?;
            Some(format!("{name} {}%", 5 * twentieths))
        })
    }

    /// Neutral words outnumber the others in nearly every feed, so they win only in a tie.
    pub fn most_frequent(&self) -> Option<&'static str> {
        let [positive, negative, neutral, _] = self.0;
        let winner = match positive.cmp(&negative) {
            std::cmp::Ordering::Greater => Sentiment::Positive,
            std::cmp::Ordering::Less => Sentiment::Negative,
            std::cmp::Ordering::Equal => Sentiment::Neutral,
        };
        (positive + negative + neutral > 0).then(|| POLARITY_NAMES[symbol(Some(winner))])
    }
}
