//! The labels of a training set, and the folds that calibration holds out.

use crate::{Error, families::find_families};
use aggro_text::Document;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use std::cmp::Reverse;

/// The most classes that a model may have.
pub const MAX_CLASSES: usize = 1_000;

/// The most folds that calibration may use.
pub const MAX_FOLDS: usize = 20;

/// Checked labels, dealt into folds.
///
/// A model is fitted once for each *view* of the data. View `k` holds out fold `k`, and the last
/// view holds out nothing. Everything that looks at labels, feature selection included, is redone
/// for each view, so the scores of held-out documents are honest ones to calibrate on.
#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    classes: Vec<usize>,
    class_count: usize,
    fold_of: Vec<usize>,
    folds: usize,
    seed: u64,
}

impl Task {
    /// Deals the documents into `folds` stratified folds, or fewer if a class is smaller than that.
    pub fn new(
        classes: &[usize],
        class_count: usize,
        folds: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let each_alone: Vec<usize> = (0..classes.len()).collect();
        Self::with_families(classes, class_count, &each_alone, folds, seed)
    }

    /// The folds that suit `documents`: those of [`new`](Self::new) for tweets, and for feeds
    /// ones that keep together the feeds that share many rare words, as a fleet of bots does.
    pub fn for_documents(
        documents: &[Document<'_>],
        classes: &[usize],
        class_count: usize,
        folds: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        Error::unless_paired(documents.len(), classes.len())?;
        let plain = Self::new(classes, class_count, folds, seed)?;
        if documents.iter().all(|d| matches!(d, Document::Tweet(_))) {
            return Ok(plain);
        }
        let families = find_families(documents, classes, plain.folds);
        Self::with_families(classes, class_count, &families, folds, seed)
    }

    /// Like [`new`](Self::new), but documents of one class with the same number in `families`
    /// share a fold, so that none is scored by a model that saw its near copy.
    ///
    /// A family larger than its class's share of a fold spills into another.
    pub fn with_families(
        classes: &[usize],
        class_count: usize,
        families: &[usize],
        folds: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        Error::unless((2..=MAX_FOLDS).contains(&folds), "folds", "from 2 to 20")?;
        Error::unless_paired(families.len(), classes.len())?;
        if !(2..=MAX_CLASSES).contains(&class_count) {
            return Err(Error::ClassCount { class_count });
        }
        let members = members_by_class(0..classes.len(), classes, class_count)?;
        if let Some(class) = members.iter().position(|members| members.len() < 2) {
            let rows = members[class].len();
            return Err(Error::SmallClass { class, rows });
        }

        let folds = members.iter().map(Vec::len).fold(folds, usize::min);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut fold_of = vec![0; classes.len()];
        for mut members in members {
            members.sort_by_key(|&document| families[document]);
            let mut parts: Vec<&[usize]> = members
                .chunk_by(|&a, &b| families[a] == families[b])
                .flat_map(|family| family.chunks(members.len().div_ceil(folds)))
                .collect();
            parts.shuffle(&mut random);
            parts.sort_by_key(|part| Reverse(part.len()));
            let mut sizes = vec![0; folds];
            for part in parts {
                let emptiest = (0..folds).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
                sizes[emptiest] += part.len();
                for &document in part {
                    fold_of[document] = emptiest;
                }
            }
        }
        Ok(Self {
            classes: classes.to_vec(),
            class_count,
            fold_of,
            folds,
            seed,
        })
    }

    /// The task of telling apart two of the classes, numbered 0 and 1, in the same folds; and
    /// the documents that it keeps. Nothing unless they are two different classes of this task.
    pub fn between(&self, pair: [usize; 2]) -> Option<(Self, Vec<usize>)> {
        if pair[0] == pair[1] || pair.iter().any(|&class| class >= self.class_count) {
            return None;
        }
        let (kept, classes): (Vec<usize>, _) = (self.classes.iter().enumerate())
            .filter(|(_, class)| pair.contains(class))
            .map(|(document, &class)| (document, usize::from(class == pair[1])))
            .unzip();
        let task = Self {
            classes,
            class_count: 2,
            fold_of: kept.iter().map(|&kept| self.fold_of[kept]).collect(),
            ..*self
        };
        Some((task, kept))
    }

    /// The class of each document.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// How many classes there are.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// How many folds there are. This is also the index of the view that holds out nothing.
    pub fn folds(&self) -> usize {
        self.folds
    }

    /// The fold of each document, and so the view that holds it out.
    pub fn fold_of(&self) -> &[usize] {
        &self.fold_of
    }

    /// The documents that `view` learns from.
    pub fn training(&self, view: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.classes.len()).filter(move |&document| self.fold_of[document] != view)
    }

    /// The documents that `view` holds out.
    pub fn held_out(&self, view: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.classes.len()).filter(move |&document| self.fold_of[document] == view)
    }

    /// The documents that `view` learns from, a list for each class.
    pub(crate) fn training_by_class(&self, view: usize) -> Vec<Vec<usize>> {
        members_by_class(self.training(view), &self.classes, self.class_count)
            .expect("the classes were checked")
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }
}

pub(crate) fn members_by_class(
    documents: impl Iterator<Item = usize>,
    classes: &[usize],
    class_count: usize,
) -> Result<Vec<Vec<usize>>, Error> {
    let mut members = vec![Vec::new(); class_count];
    for document in documents {
        let class = classes[document];
        members
            .get_mut(class)
            .ok_or(Error::UnknownClass { class, class_count })?
            .push(document);
    }
    Ok(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fold_gets_its_share_of_each_class() {
        let classes: Vec<usize> = (0..40).map(|row| usize::from(row % 5 == 0)).collect();
        let task = Task::new(&classes, 2, 4, 1).unwrap();
        for view in 0..4 {
            assert_eq!(task.held_out(view).count(), 10);
            assert_eq!(task.held_out(view).map(|d| classes[d]).sum::<usize>(), 2);
        }
        assert_eq!(task.training(4).count(), 40);
    }

    #[test]
    fn a_family_shares_a_fold_unless_it_is_most_of_its_class() {
        let classes: Vec<usize> = (0..48).map(|row| row / 24).collect();
        let families: Vec<usize> = (0..48).map(|row| (row / 4).min(6)).collect();
        let task = Task::with_families(&classes, 2, &families, 3, 0).unwrap();
        for family in task.fold_of()[..24].chunks(4) {
            assert!(family.iter().all(|&fold| fold == family[0]));
        }
        for view in 0..3 {
            assert_eq!(task.training_by_class(view)[1].len(), 16);
        }
    }

    #[test]
    fn feeds_that_share_rare_words_share_a_fold_and_tweets_do_not() {
        let text = |row: usize| format!("good morning from @station{0} #town{0}", row / 4);
        let feeds: Vec<[String; 1]> = (0..120).map(|row| [text(row)]).collect();
        let classes: Vec<usize> = (0..120).map(|row| row / 60).collect();

        let documents: Vec<_> = feeds.iter().map(|feed| Document::Feed(feed)).collect();
        let task = Task::for_documents(&documents, &classes, 2, 3, 0).unwrap();
        for family in task.fold_of().chunks(4) {
            assert!(family.iter().all(|&fold| fold == family[0]));
        }

        let tweets: Vec<_> = feeds.iter().map(|[tweet]| Document::Tweet(tweet)).collect();
        let task = Task::for_documents(&tweets, &classes, 2, 3, 0).unwrap();
        assert_eq!(task, Task::new(&classes, 2, 3, 0).unwrap());
    }

    #[test]
    fn a_task_between_two_classes_keeps_their_folds() {
        let task = Task::new(&[0, 1, 2, 0, 1, 2], 3, 2, 0).unwrap();
        let (pair, kept) = task.between([2, 0]).unwrap();
        assert_eq!(
            (pair.classes(), &kept[..]),
            (&[1, 0, 1, 0][..], &[0, 2, 3, 5][..])
        );
        assert_eq!(pair.fold_of(), [0, 2, 3, 5].map(|d| task.fold_of()[d]));
        assert!(task.between([1, 1]).is_none() && task.between([0, 3]).is_none());
    }

    #[test]
    fn a_small_class_lowers_the_number_of_folds() {
        assert_eq!(Task::new(&[0, 0, 0, 0, 1, 1], 2, 5, 0).unwrap().folds(), 2);
    }
}
