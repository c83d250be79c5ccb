//! The result, and how the tallies become it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use aggro_corpus::Time;
use serde::Serialize;

use super::accounts::{Accounts, Alias};
use super::tally::Tally;
use super::{Figures, Summarizer, Timeline};
use crate::{Model, Profile};

/// How many authors are profiled at once.
const PROFILED_TOGETHER: usize = 256;

/// What a [`Summarizer`] found. It quotes messages and names people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The detector's name, or else its kind.
    pub model: String,
    /// The probability from which a message counts as aggressive.
    pub threshold: f32,
    /// The same name for the profiler, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profiler: Option<String>,
    /// All the authors together.
    #[serde(flatten)]
    pub figures: Figures,
    /// How many messages were left out, as they repeat the id, author and text of one of the
    /// 450,000 or more before them.
    pub duplicates: u64,
    /// The most surely aggressive first: by the low end of the interval, with one aggressive
    /// message taken off. The messages with no author come last, as one.
    pub authors: Vec<Author>,
    /// Those with the most attackers first.
    pub targets: Vec<Target>,
    /// None if no message has a time.
    pub timeline: Option<Timeline>,
}

/// One person's messages.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Author {
    /// The handle, or else the id. None for the messages with no author.
    #[serde(rename = "author")]
    pub name: Option<String>,
    /// The platform's id, if the source has it.
    #[serde(rename = "author_id", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Their counts.
    #[serde(flatten)]
    pub figures: Figures,
    /// Up to three different own messages, the most probably aggressive first.
    pub worst: Vec<Example>,
    /// Whom their aggressive messages answer or mention, the most attacked first.
    pub targets: Vec<AuthorTarget>,
    /// Their attacks on anyone past the first 10,000 targets, which no [`Target`] counts.
    #[serde(skip_serializing_if = "is_zero")]
    pub unlisted_attacks: u64,
    /// The profiler's guess, from an even sample of up to 100 of their own messages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

/// An aggressive message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// As [`Message::id`](crate::corpus::Message::id).
    pub id: String,
    /// When it was posted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// Cut short after 1,200 bytes.
    pub text: String,
    /// That it is aggressive.
    pub probability: f32,
    /// Those that reach their thresholds.
    pub categories: Vec<String>,
}

/// Someone whom one author attacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AuthorTarget {
    /// The handle, or else the id.
    #[serde(rename = "target")]
    pub name: String,
    /// The platform's id, if the source has it.
    #[serde(rename = "target_id", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// How many of the author's aggressive messages answer or mention them.
    pub attacks: u64,
}

/// Someone whom aggressive messages answer or mention.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// The handle, or else the id.
    #[serde(rename = "target")]
    pub name: String,
    /// The platform's id, if the source has it.
    #[serde(rename = "target_id", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// How many different authors wrote those messages.
    pub authors: u64,
    /// How many such messages there are.
    pub attacks: u64,
}

impl Author {
    /// The profile's label and its probability, unless there is none or the profiler abstained.
    pub fn guess(&self) -> Option<(&str, f32)> {
        let profile = self.profile.as_ref()?;
        let label = profile.label()?;
        Some((label, profile.probability_of(label)?))
    }

    /// The [guess](Self::guess) as `bot 0.93`, or why there is none, as `(too little text)`.
    pub fn guess_text(&self) -> Option<String> {
        match self.guess() {
            Some((label, probability)) => Some(format!("{label} {probability:.2}")),
            None => Some(format!("({})", self.profile.as_ref()?.abstention()?)),
        }
    }
}

impl Summary {
    pub(super) fn of(summarizer: Summarizer) -> Self {
        let Summarizer {
            detector,
            profiler,
            mut accounts,
            tallies,
            periods,
            duplicates,
            ..
        } = summarizer;
        accounts.accept_guesses();
        let mut people = by_person(tallies, &accounts);
        let mut profiles = Vec::new();
        if let Some(profiler) = &profiler {
            for chunk in people.chunks_mut(PROFILED_TOGETHER) {
                let feeds = chunk.iter_mut().map(|(_, tally)| tally.take_feed());
                profiles.extend(profiler.profile_batch(&feeds.collect::<Vec<_>>()));
            }
        }
        let mut profiles = profiles.into_iter();
        let figures =
            |tally: &Tally| Figures::new(tally.counts, detector.categories(), &tally.flagged);
        let mut whole = Tally::default();
        let author = |(person, tally): (Alias, Tally)| {
            whole.add_counts(&tally);
            let (account, is_someone) = (accounts.account(person), person != Alias::NOBODY);
            Author {
                name: is_someone.then(|| account.label().to_owned()),
                id: account.id.clone(),
                figures: figures(&tally),
                targets: targets_of(person, &tally, &accounts),
                unlisted_attacks: tally.unlisted_attacks,
                worst: tally.worst,
                profile: profiles.next().filter(|_| is_someone),
            }
        };
        let authors: Vec<_> = people.into_iter().map(author).collect();
        Self {
            model: name_of(detector.as_model()),
            threshold: detector.threshold(),
            profiler: profiler.map(|profiler| name_of(profiler.as_model())),
            figures: figures(&whole),
            duplicates,
            targets: all_targets(&authors),
            authors,
            timeline: periods.finish(),
        }
    }
}

/// One tally for each person, in the order of [`Summary::authors`].
fn by_person(tallies: BTreeMap<Alias, Tally>, accounts: &Accounts) -> Vec<(Alias, Tally)> {
    let mut people = BTreeMap::new();
    for (alias, tally) in tallies {
        match people.entry(accounts.person(alias)) {
            Entry::Vacant(entry) => drop(entry.insert(tally)),
            Entry::Occupied(entry) => entry.into_mut().merge(tally),
        }
    }
    let mut people = Vec::from_iter(people);
    people.sort_by_cached_key(|&(person, Tally { counts, .. })| {
        let (account, rank) = (accounts.account(person), counts.rank().to_bits());
        let aggression = Reverse((rank, counts.aggressive, counts.aggressive_reposts));
        let name = (account.label(), &account.id);
        (person == Alias::NOBODY, aggression, name)
    });
    people
}

/// No one attacks themselves, and a message attacks someone once, however it names them.
fn targets_of(author: Alias, tally: &Tally, accounts: &Accounts) -> Vec<AuthorTarget> {
    let mut attacks = BTreeMap::<Alias, u64>::new();
    for (&(target, answered), count) in &tally.attacks {
        let target = accounts.person(target);
        let answered = answered.map(|alias| accounts.person(alias));
        if ![Some(author), Some(Alias::NOBODY), answered].contains(&Some(target)) {
            *attacks.entry(target).or_default() += count;
        }
    }
    let mut targets = Vec::from_iter(attacks.into_iter().map(|(target, attacks)| AuthorTarget {
        name: accounts.account(target).label().to_owned(),
        id: accounts.account(target).id.clone(),
        attacks,
    }));
    targets.sort_by(|a, b| (b.attacks, &a.name, &a.id).cmp(&(a.attacks, &b.name, &b.id)));
    targets
}

fn all_targets(authors: &[Author]) -> Vec<Target> {
    let mut counts = BTreeMap::<_, (u64, u64)>::new();
    for target in authors.iter().flat_map(|author| &author.targets) {
        let (authors, attacks) = counts.entry((&target.name, &target.id)).or_default();
        *authors += 1;
        *attacks += target.attacks;
    }
    let target = |((name, id), (authors, attacks)): ((&String, &Option<String>), _)| Target {
        name: name.clone(),
        id: id.clone(),
        authors,
        attacks,
    };
    let mut targets: Vec<_> = counts.into_iter().map(target).collect();
    targets.sort_by_key(|target| Reverse((target.authors, target.attacks)));
    targets
}

fn name_of(model: &Model) -> String {
    (model.metadata().name.clone()).unwrap_or_else(|| model.kind().to_string())
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
