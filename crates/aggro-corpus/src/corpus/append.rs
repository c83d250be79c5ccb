//! Joins the examples of several files.

use std::collections::{HashMap, HashSet};

use crate::categories::key;
use crate::labels::fold;
use crate::{Annotations, Category, Corpus, Error, Feeds, Meaning, Result, Tweets, encode_labels};

impl Corpus {
    /// Adds `other`'s examples after its own, as [`Tweets::append`] does. Both must be tweets, or
    /// both feeds. An author on both sides keeps two feeds, which are held out together.
    pub fn append(&mut self, other: Self) -> Result<()> {
        match (self, other) {
            (Self::Tweets(tweets), Self::Tweets(other)) => tweets.append(other),
            (Self::Feeds(feeds), Self::Feeds(other)) => {
                feeds.labels.extend(respelt(other.labels, &feeds.labels)?);
                (feeds.annotations)
                    .append(other.annotations, [feeds.feeds.len(), other.feeds.len()]);
                feeds.feeds.extend(other.feeds);
                feeds.notices.extend(other.notices);
                feeds.group_namesakes();
                Ok(())
            }
            _ => Err(Error::Argument(
                "single tweets cannot be joined to authors' feeds; give data of one shape".into(),
            )),
        }
    }
}

impl Feeds {
    /// Gives the feeds of one author a group: that of any of them, or else their own.
    fn group_namesakes(&mut self) {
        let (mut seen, groups) = (HashSet::new(), &mut self.annotations.groups);
        let mut repeated: HashMap<&String, String> = (self.feeds.iter().map(|feed| &feed.id))
            .filter(|&id| !seen.insert(id))
            .map(|id| (id, id.clone()))
            .collect();
        if repeated.is_empty() {
            return;
        }
        groups.resize(self.feeds.len(), None);
        for (feed, group) in self.feeds.iter().zip(&*groups) {
            if let Some((shared, group)) = repeated.get_mut(&feed.id).zip(group.as_ref()) {
                shared.clone_from(group);
            }
        }
        for (feed, group) in self.feeds.iter().zip(groups) {
            *group = group.take().or_else(|| repeated.get(&feed.id).cloned());
        }
    }
}

impl Tweets {
    /// Adds `other`'s tweets after its own. Their ids stay as they are.
    ///
    /// A category that one side lacks is unknown there. A label takes the spelling that it has here,
    /// so `1` and `0` become `aggressive` and `not-aggressive` if those are the two labels here.
    pub fn append(&mut self, other: Self) -> Result<()> {
        let lengths = [self.len(), other.len()];
        if self.labels.is_empty() != other.labels.is_empty() && !lengths.contains(&0) {
            return Err(Error::Argument(
                "tweets with labels cannot be joined to tweets with only categories; give all a label".into(),
            ));
        }
        self.labels.extend(respelt(other.labels, &self.labels)?);
        self.annotations.append(other.annotations, lengths);
        self.ids.extend(other.ids);
        self.texts.extend(other.texts);
        self.notices.extend(other.notices);
        Ok(())
    }
}

/// `labels` as the `earlier` ones spell them. A yes that is left among more than two labels would
/// pass as harmless.
fn respelt(labels: Vec<String>, earlier: &[String]) -> Result<Vec<String>> {
    let ((mut names, classes), (known, _)) = (encode_labels(&labels), encode_labels(earlier));
    let side = |name: &String| match Meaning::of(name) {
        Meaning::Yes | Meaning::Aggressive => Some(true),
        Meaning::Harmless => Some(false),
        _ => None,
    };
    let is_yes_or_no = |names: &[String]| match names {
        [first, second] => side(first).zip(side(second)).is_some_and(|(a, b)| a != b),
        _ => names.len() == 1 && side(&names[0]).is_some(),
    };
    let has = |names: &[String], meaning| names.iter().any(|name| Meaning::of(name) == meaning);
    let has_yes = |names: &[String]| is_yes_or_no(names) && has(names, Meaning::Yes);
    // Two names of aggression, such as `insult` and `threat`, stay apart.
    let by_side = is_yes_or_no(&known)
        && is_yes_or_no(&names)
        && !(has(&known, Meaning::Aggressive) && has(&names, Meaning::Aggressive));
    let is_at_risk = has_yes(&known) && names.iter().all(|name| !known.contains(name))
        || has_yes(&names) && known.iter().all(|name| !names.contains(name));
    if is_at_risk && !by_side && !known.is_empty() && !names.is_empty() {
        return Err(Error::Argument(
            "one file's labels are a yes and a no, and another's are not; use the same labels in all".into(),
        ));
    }
    let key = |name: &String| match by_side {
        true => (side(name), String::new()),
        false => (None, fold(name)),
    };
    let spellings: HashMap<_, _> = known.iter().map(|name| (key(name), name)).collect();
    for name in &mut names {
        if let Some(spelling) = spellings.get(&key(name)) {
            name.clone_from(spelling);
        }
    }
    Ok(classes
        .into_iter()
        .map(|class| names[class].clone())
        .collect())
}

impl Annotations {
    /// `lengths` are the numbers of its own examples and of `other`'s.
    fn append(&mut self, other: Self, lengths: [usize; 2]) {
        join(&mut self.groups, other.groups, lengths, None);
        join(&mut self.weights, other.weights, lengths, 1.0);
        join(&mut self.certainties, other.certainties, lengths, 1.0);
        for Category { name, shares } in other.categories {
            match self
                .categories
                .iter_mut()
                .find(|known| key(&known.name) == key(&name))
            {
                Some(known) => known.shares.extend(shares),
                None => self.categories.push(Category {
                    name,
                    shares: [vec![None; lengths[0]], shares].concat(),
                }),
            }
        }
        for category in &mut self.categories {
            category.shares.resize(lengths[0] + lengths[1], None);
        }
    }
}

/// A column that only one side has is `missing` on the other.
fn join<T: Clone>(column: &mut Vec<T>, other: Vec<T>, lengths: [usize; 2], missing: T) {
    if !column.is_empty() || !other.is_empty() {
        column.resize(lengths[0], missing.clone());
        column.extend(other);
        column.resize(lengths[0] + lengths[1], missing);
    }
}
