//! The fine tags of one tagger, grouped by coarse tag.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aggro_store::{Reader, Stored, Writer};

use super::forms::TweetTag;
use crate::{CoarseTag, FineTag};

/// The most fine tags that one coarse tag keeps. Words of rarer ones teach the coarse tag alone.
pub const MAX_FINE_TAGS: usize = 128;

/// The [`TweetTag`]s first, then each coarse tag's fine tags, commonest first and never none.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct TagSet {
    names: Vec<String>,
    coarse: Vec<CoarseTag>,
    /// Where each coarse tag's fine tags start, and where the last one's end.
    starts: Vec<usize>,
}

impl TagSet {
    pub fn count<'a>(tags: impl Iterator<Item = (CoarseTag, &'a str)>) -> Self {
        let mut counts = vec![BTreeMap::<&str, usize>::new(); CoarseTag::COUNT];
        for (coarse, fine) in tags {
            *counts[coarse.index()].entry(fine).or_default() += 1;
        }
        Self::new(
            CoarseTag::ALL
                .iter()
                .zip(counts)
                .map(|(coarse, mut counts)| {
                    if counts.is_empty() {
                        counts.insert(coarse.name(), 0);
                    }
                    let mut names: Vec<&str> = counts.keys().copied().collect();
                    names.sort_by_key(|name| Reverse(counts[name]));
                    names
                        .into_iter()
                        .take(MAX_FINE_TAGS)
                        .map(str::to_owned)
                        .collect()
                }),
        )
    }

    fn new(groups: impl Iterator<Item = Vec<String>>) -> Self {
        let mut names = TweetTag::ALL.map(|tag| tag.name().to_owned()).to_vec();
        let mut coarse = TweetTag::ALL.map(TweetTag::coarse).to_vec();
        let mut starts = vec![names.len()];
        for (tag, group) in CoarseTag::ALL.into_iter().zip(groups) {
            names.extend(group);
            coarse.resize(names.len(), tag);
            starts.push(names.len());
        }
        Self {
            names,
            coarse,
            starts,
        }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn coarse(&self, tag: FineTag) -> CoarseTag {
        self.coarse[tag.index()]
    }

    /// The names of a coarse tag's fine tags; a name's place is its class in that tag's perceptron.
    pub fn group(&self, coarse: CoarseTag) -> &[String] {
        &self.names[self.starts[coarse.index()]..self.starts[coarse.index() + 1]]
    }

    pub fn tag(&self, coarse: CoarseTag, class: usize) -> FineTag {
        FineTag((self.starts[coarse.index()] + class) as u16)
    }
}

impl Stored for TagSet {
    fn store(&self, out: &mut Writer) {
        out.value("fine", &CoarseTag::ALL.map(|coarse| self.group(coarse)));
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let groups: [Vec<String>; CoarseTag::COUNT] = from.value("fine")?;
        if !groups
            .iter()
            .all(|group| (1..=MAX_FINE_TAGS).contains(&group.len()))
        {
            return Err(from.invalid("a coarse tag has no fine tag, or too many"));
        }
        Ok(Self::new(groups.into_iter()))
    }
}
