//! Fits the stack.

use crate::judge::{Judge, cases};
use crate::members::{MemberScores, Members};
use crate::questions::{Question, arrange};
use crate::{Error, StackModel, StackSettings, lengths, retweets};
use aggro_learn::{Context, Examples, require};
use aggro_linear::{NgramModel, Task};
use aggro_progress::Progress;
use aggro_text::Document;
use rayon::prelude::*;

/// The smallest leaf is this share of the feeds, over their length: short feeds are noisy, and
/// deep trees on them would only fill the model file.
const LEAF_SHARE: f32 = 0.02;

/// With fewer retweets than this share, an SVM that skips them would repeat the general one.
const LEAST_RETWEETS: f32 = 0.02;

impl StackSettings {
    /// Learns from feeds; a tweet counts as a feed of one. Each class needs two.
    pub fn fit(&self, examples: &Examples<'_>, context: &Context) -> Result<StackModel, Error> {
        require(
            (1..=10_000).contains(&self.trees),
            "trees",
            "from 1 to 10000",
        )?;
        require(
            examples.outputs().categories == 0,
            "categories",
            "given for single tweets only",
        )?;
        let (documents, progress) = (examples.documents(), &context.progress);
        let task = Task::new(examples.targets(), self.folds, context.seed)?;
        let (mut members, questions) = self.fit_members(documents, &task, progress)?;

        let feeds: Vec<_> = documents.iter().copied().map(lengths::written).collect();
        let lengths = lengths::ladder(feeds.iter().map(|feed| feed.len()).collect());
        let total = (lengths.len() * questions.len()) as u64;
        let report = |done: usize| {
            progress
                .step("growing forests", done as u64, total, "")
                .map_err(aggro_learn::Error::from)
        };
        report(0)?;
        let mut judges = Vec::new();
        for &length in &lengths {
            let scored: Vec<MemberScores> = (feeds.par_iter().zip(task.folds().fold_of()))
                .map(|(feed, &view)| members[view].read(&feed[..length.min(feed.len())]))
                .collect();
            let least_leaf = (LEAF_SHARE * feeds.len() as f32 / length as f32).ceil() as usize;
            for case in cases(&questions) {
                judges.push(Judge::fit(case, &scored, &task, least_leaf, self)?);
                report(judges.len())?;
            }
        }
        Ok(StackModel {
            settings: self.clone(),
            members: members.swap_remove(task.folds().count()),
            questions,
            lengths,
            judges,
        })
    }

    /// The SVMs of every view, and the questions that the general one's confusions suggest.
    fn fit_members(
        &self,
        documents: &[Document<'_>],
        task: &Task,
        progress: &Progress,
    ) -> Result<(Vec<Members>, Vec<Question>), Error> {
        let generals = self.ngrams.fit_views(documents, task, progress)?;
        let scores: Vec<Vec<f32>> = (documents.par_iter().zip(task.folds().fold_of()))
            .map(|(&document, &view)| generals[view].scores(document))
            .collect();
        let questions = arrange(
            &scores,
            task.targets().classes(),
            task.targets().outputs().classes,
        );
        let mut own = self.fit_own(documents, task, progress)?.into_iter();
        let mut specialists = self
            .fit_specialists(documents, task, &questions[0], progress)?
            .into_iter();
        let members = generals.into_iter().map(|general| Members {
            general,
            own: own.next(),
            specialist: specialists.next(),
        });
        Ok((members.collect(), questions))
    }

    /// The SVMs that skip retweets, if there are enough of those.
    fn fit_own(
        &self,
        documents: &[Document<'_>],
        task: &Task,
        progress: &Progress,
    ) -> Result<Vec<NgramModel>, Error> {
        let tweets = documents.iter().flat_map(|document| document.tweets());
        let retweets = tweets.clone().filter(|tweet| retweets::is_retweet(tweet));
        if (retweets.count() as f32) < LEAST_RETWEETS * tweets.count() as f32 {
            return Ok(Vec::new());
        }
        let feeds: Vec<_> = documents.iter().copied().map(retweets::own).collect();
        let documents: Vec<_> = feeds.iter().map(|feed| Document::Feed(feed)).collect();
        self.fit_optional(&documents, task, &progress.within("own tweets"))
    }

    /// The SVMs for the two classes of `question`, unless the general ones already are that.
    fn fit_specialists(
        &self,
        documents: &[Document<'_>],
        task: &Task,
        question: &Question,
        progress: &Progress,
    ) -> Result<Vec<NgramModel>, Error> {
        let pair = task.between([question.no[0], question.yes[0]]);
        let Some((pair, kept)) = pair.filter(|_| task.targets().outputs().classes > 2) else {
            return Ok(Vec::new());
        };
        let documents: Vec<_> = kept.into_iter().map(|kept| documents[kept]).collect();
        self.fit_optional(&documents, &pair, &progress.within("closest classes"))
    }

    /// One for each view, or none if there is no text to fit them on.
    fn fit_optional(
        &self,
        documents: &[Document<'_>],
        task: &Task,
        progress: &Progress,
    ) -> Result<Vec<NgramModel>, Error> {
        match self.ngrams.fit_views(documents, task, progress) {
            Err(aggro_learn::Error::NoText) => Ok(Vec::new()),
            fitted => Ok(fitted?),
        }
    }
}
