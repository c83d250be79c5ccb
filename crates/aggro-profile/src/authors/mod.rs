//! Messages summed up by author and by target.
//!
//! ```
//! # #[cfg(feature = "starter")] {
//! use aggro_profile::authors::Summarizer;
//! use aggro_profile::{Detector, ReadOptions};
//!
//! let rows = "author,text\nana,@luis eres un idiota\nana,buenos días\neva,@Luis pinche imbécil\n";
//! let messages = ReadOptions::new().messages_from(rows.as_bytes(), "rows.csv")?;
//!
//! let mut summarizer = Summarizer::new(Detector::spanish())?;
//! summarizer.read(messages.require_authors()?)?;
//! let summary = summarizer.finish();
//! assert_eq!((summary.targets[0].name.as_str(), summary.targets[0].authors), ("luis", 2));
//! assert!(summary.to_html().starts_with("<!doctype html>"));
//! # }
//! # Ok::<(), aggro_profile::Error>(())
//! ```

mod accounts;
mod counts;
mod html;
mod mentions;
mod recent;
mod summary;
mod tally;
mod timeline;

use std::collections::BTreeMap;

use aggro_corpus::{Account, Message};
use aggro_text::Document;

use accounts::{Accounts, Alias};
pub use counts::{Counts, Figures};
use mentions::{mentions, opening_mention};
use recent::{Attack, Recent};
pub use summary::{Author, AuthorTarget, Example, Summary, Target};
use tally::Tally;
use timeline::Periods;
pub use timeline::{Period, Timeline, Unit};

use crate::model::check_lengths;
use crate::{Detector, Profiler, Result, Verdict};

/// [`Summarizer::read`] scores once it holds this many messages or bytes.
const BATCH_MESSAGES: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

/// Judges a stream of messages, and sums them up.
///
/// Its memory grows with the accounts that it meets, not with the messages.
#[derive(Debug)]
pub struct Summarizer {
    detector: Detector,
    profiler: Option<Profiler>,
    accounts: Accounts,
    tallies: BTreeMap<Alias, Tally>,
    recent: Recent,
    periods: Periods,
    /// How many messages it has counted.
    counted: u64,
    duplicates: u64,
}

impl Summarizer {
    /// The detector must have [labels that mean aggression](Detector::aggressive_labels).
    pub fn new(detector: Detector) -> Result<Self> {
        detector.as_model().require_aggressive()?;
        Ok(Self {
            detector,
            profiler: None,
            accounts: Accounts::default(),
            tallies: BTreeMap::new(),
            recent: Recent::default(),
            periods: Periods::default(),
            counted: 0,
            duplicates: 0,
        })
    }

    /// Also profiles each author, from up to 100 of the own messages that are added from now on.
    #[must_use]
    pub fn with_profiler(mut self, profiler: Profiler) -> Self {
        self.profiler = Some(profiler);
        self
    }

    /// Adds all the messages of a stream, such as [`Messages`](crate::corpus::Messages).
    pub fn read(
        &mut self,
        messages: impl IntoIterator<Item = Result<Message, aggro_corpus::Error>>,
    ) -> Result<()> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for message in messages {
            let message = message?;
            bytes += message.text.len();
            batch.push(message);
            if batch.len() >= BATCH_MESSAGES || bytes >= BATCH_BYTES {
                self.add(&batch)?;
                batch.clear();
                bytes = 0;
            }
        }
        self.add(&batch)
    }

    /// Judges messages in parallel, and counts them. If one is too long, none is counted.
    pub fn add(&mut self, messages: &[Message]) -> Result<()> {
        let documents: Vec<_> = (messages.iter())
            .map(|message| Document::Tweet(&message.text))
            .collect();
        check_lengths(&documents, |place| messages[place].id.clone())?;
        let predictions = self.detector.as_model().predict_documents(&documents);
        for (message, prediction) in messages.iter().zip(predictions) {
            self.count(message, &Verdict(prediction));
        }
        Ok(())
    }

    /// Merges what one person did under several names, and profiles the authors.
    pub fn finish(mut self) -> Summary {
        for attack in self.recent.take_waiting() {
            self.record(&attack, None);
        }
        Summary::of(self)
    }

    fn count(&mut self, message: &Message, verdict: &Verdict) {
        let author = self.accounts.add_author(message.author.as_ref());
        if message.has_own_id && self.recent.repeats(message, author, &self.accounts) {
            self.duplicates += 1;
            return;
        }
        self.counted += 1;
        let counts = Counts::of(verdict, message.is_repost);
        self.periods.add(message.time, counts);
        let tally = self.tallies.entry(author).or_default();
        tally.counts += counts;
        if !message.is_repost {
            tally.add_verdict(message, verdict);
            if self.profiler.is_some() && message.author.is_some() {
                tally.sample(self.counted, &message.text);
                message
                    .time
                    .into_iter()
                    .for_each(|time| tally.add_time(time));
            }
            self.follow(message, author, verdict.is_aggressive());
        }
        for attack in self.recent.advance() {
            self.record(&attack, None);
        }
    }

    /// Finds whom an author's own message answers, and who was waiting to learn who wrote it.
    fn follow(&mut self, message: &Message, author: Alias, is_aggressive: bool) {
        if message.has_own_id {
            for attack in self.recent.take_replies_to(&message.id) {
                self.record(&attack, Some(author));
            }
        }
        // Even a harmless reply can tell which handle an id has.
        let answered = (message.reply_to.as_ref())
            .filter(|account| is_aggressive || (account.id.is_some() && account.name.is_some()))
            .map(|account| self.accounts.add(account));
        if !is_aggressive {
            return;
        }
        let attack = Attack {
            author,
            mentions: mentions(message),
        };
        match (answered, &message.reply_to_id) {
            (Some(answered), _) => {
                if let Some(handle) = opening_mention(message, &attack.mentions) {
                    self.accounts.guess(handle, answered, author);
                }
                self.record(&attack, Some(answered));
            }
            (None, Some(parent)) => match self.recent.author_of(parent) {
                None => self.recent.wait_for(parent, attack),
                answered => self.record(&attack, answered),
            },
            (None, None) => self.record(&attack, None),
        }
    }

    fn record(&mut self, attack: &Attack, answered: Option<Alias>) {
        let tally = self.tallies.entry(attack.author).or_default();
        if answered.is_some() {
            tally.add_attack(answered, None);
        }
        let mention = |account: &Account| {
            // A full tally takes no new target, so none is remembered for it.
            let target = match tally.is_full() {
                true => self.accounts.find(account),
                false => Some(self.accounts.add(account)),
            };
            tally.add_attack(target, answered);
        };
        attack.mentions.iter().for_each(mention);
    }
}
