//! Fits the stack.

use crate::forest::Growth;
use crate::judge::{Case, Judge, Testimony, cases};
use crate::members::{Members, Texts};
use crate::model::verdict;
use crate::questions::{Question, arrange};
use crate::times::{self, Habits};
use crate::{Error, Export, StackModel, StackSettings, lengths, statistics};
use aggro_learn::{Context, Examples, require};
use aggro_linear::{NgramModel, Task};
use aggro_progress::Progress;
use aggro_text::Document;
use rayon::prelude::*;
use std::borrow::Cow;

/// The smallest leaf is this share of the feeds, over their length: short feeds are noisy, and
/// deep trees on them would only fill the model file.
const LEAF_SHARE: f32 = 0.02;

/// With fewer retweets than this share, an SVM that skips them would repeat the general one.
const LEAST_RETWEETS: f32 = 0.02;

impl StackSettings {
    /// Learns from feeds; a tweet counts as a feed of one. Each class needs two.
    pub fn fit(&self, examples: &Examples<'_>, context: &Context) -> Result<StackModel, Error> {
        Ok(self.fit_with_held_out(examples, context)?.0)
    }

    /// Also gives each feed's probabilities, by the forests and SVMs that did not learn from it.
    pub fn fit_with_held_out(
        &self,
        examples: &Examples<'_>,
        context: &Context,
    ) -> Result<(StackModel, Vec<Vec<f32>>), Error> {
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
        let feeds: Vec<_> = documents.iter().copied().map(lengths::written).collect();
        let (mut members, questions) = self.fit_members(&feeds, &task, progress)?;

        let lengths = lengths::ladder(feeds.iter().map(|feed| feed.len()).collect());
        let total = (lengths.len() * questions.len()) as u64;
        let report = |done: usize| {
            progress
                .step("growing forests", done as u64, total, "")
                .map_err(aggro_learn::Error::from)
        };
        report(0)?;
        let exported = exported(&feeds, &task);
        let whole = feeds.iter().map(|feed| &feed[..]).enumerate();
        let others = exported.iter().map(|feed| &feed[..]).enumerate();
        let rows: Vec<_> = whole
            .chain(others.filter(|(_, feed)| !feed.is_empty()))
            .collect();
        let (mut judges, mut time_judges) = (Vec::new(), Vec::new());
        let mut held_out = vec![Vec::new(); feeds.len()];
        let columns = statistics::of_the_author();
        for (rung, &length) in lengths.iter().enumerate() {
            let read = |&(document, feed): &(usize, &[String])| {
                let members = &members[task.folds().fold_of()[document]];
                (document, members.read(&feed[..length.min(feed.len())]))
            };
            let scored: Vec<_> = rows.par_iter().map(read).collect();
            let most_times = if rung + 1 < lengths.len() {
                length
            } else {
                usize::MAX
            };
            let habits = habits(documents, most_times, &task);
            let growth = Growth {
                columns: &columns,
                trees: self.trees,
                least_leaf: (LEAF_SHARE * rows.len() as f32 / length as f32).ceil() as usize,
                seed: task.seed().rotate_left(32),
            };
            let mut of_times = Vec::new();
            for case in cases(&questions) {
                let heard =
                    (scored.iter()).map(|(document, read)| (*document, case.testimony(read)));
                let (judge, mut log_odds) =
                    Judge::fit(case, &Vec::from_iter(heard), &task, growth)?;
                judges.push(judge);
                if !habits.is_empty() {
                    of_times.push(judge_times(case, &habits, &mut log_odds, &task, growth)?);
                }
                for ((answers, feed), log_odds) in held_out.iter_mut().zip(&feeds).zip(log_odds) {
                    answers.extend(
                        (lengths::nearest(&lengths, feed.len()) == rung).then_some(log_odds),
                    );
                }
                report(judges.len())?;
            }
            time_judges.push(of_times);
        }
        if time_judges.iter().all(Vec::is_empty) {
            time_judges.clear();
        }
        if time_judges.is_empty() && documents.iter().any(|each| !each.times().is_empty()) {
            progress.notice(
                "the posting times are left out; to learn from them, most feeds of every label need \
                 five or more, with the time of day",
            );
        }
        let held_out = (held_out.into_iter())
            .map(|log_odds| verdict(&questions, log_odds.into_iter()))
            .collect();
        let model = StackModel {
            settings: self.clone(),
            members: members.swap_remove(task.folds().count()),
            questions,
            lengths,
            judges,
            time_judges,
        };
        Ok((model, held_out))
    }

    /// The SVMs of every view, and the questions that the general one's confusions suggest.
    fn fit_members(
        &self,
        feeds: &[Cow<'_, [String]>],
        task: &Task,
        progress: &Progress,
    ) -> Result<(Vec<Members>, Vec<Question>), Error> {
        let export = Export::BARE;
        let texts: Vec<_> = feeds
            .par_iter()
            .map(|feed| Texts::of(feed, export))
            .collect();
        let documents = &Vec::from_iter(texts.iter().map(Texts::all));
        let generals = self.ngrams.fit_views(documents, task, progress)?;
        let scores: Vec<Vec<f32>> = (documents.par_iter().zip(task.folds().fold_of()))
            .map(|(&document, &view)| generals[view].scores(document))
            .collect();
        let questions = arrange(
            &scores,
            task.targets().classes(),
            task.targets().outputs().classes,
        );
        let mut own = self.fit_own(&texts, task, progress)?.into_iter();
        let mut specialists = self
            .fit_specialists(documents, task, &questions[0], progress)?
            .into_iter();
        let members = generals.into_iter().map(|general| Members {
            general,
            own: own.next(),
            specialist: specialists.next(),
            export,
        });
        Ok((members.collect(), questions))
    }

    /// The SVMs that skip retweets, if there are enough of those.
    fn fit_own(
        &self,
        texts: &[Texts],
        task: &Task,
        progress: &Progress,
    ) -> Result<Vec<NgramModel>, Error> {
        let documents: Vec<_> = texts.iter().map(Texts::own).collect();
        let own: usize = documents.iter().map(|own| own.tweets().len()).sum();
        let all: usize = texts.iter().map(|texts| texts.all().tweets().len()).sum();
        if ((all - own) as f32) < LEAST_RETWEETS * all as f32 {
            return Ok(Vec::new());
        }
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

/// Each feed in one other export. Every class meets the same exports, so none tells of a class.
fn exported(feeds: &[Cow<'_, [String]>], task: &Task) -> Vec<Vec<String>> {
    let mut counts = vec![0; task.targets().outputs().classes];
    let next = |&class: &usize| {
        counts[class] += 1;
        Export::numbered(counts[class] - 1)
    };
    let exports: Vec<_> = task.targets().classes().iter().map(next).collect();
    let pairs = feeds.par_iter().zip(exports);
    pairs
        .map(|(feed, export)| export.apply(&feed[..]))
        .collect()
}

/// The habits that the first `most` posting times of each document show, where they show any.
///
/// There are none unless most feeds of every class have them, in more than one fold. Otherwise
/// merely having times would tell of a class.
fn habits(documents: &[Document<'_>], most: usize, task: &Task) -> Vec<(usize, Habits)> {
    let measure = |(document, feed): (usize, &Document<'_>)| {
        let times = feed.times();
        Some((document, times::measure(&times[..most.min(times.len())])?))
    };
    let mut habits: Vec<_> = documents.iter().enumerate().filter_map(measure).collect();
    let mut folds = vec![Vec::new(); task.targets().outputs().classes];
    for &(document, _) in &habits {
        folds[task.targets().classes()[document]].push(task.folds().fold_of()[document]);
    }
    let is_timed = |(folds, size): (&Vec<usize>, usize)| {
        2 * folds.len() > size && folds.iter().any(|&fold| fold != folds[0])
    };
    if !folds.iter().zip(task.targets().class_sizes()).all(is_timed) {
        habits.clear();
    }
    habits
}

/// Fits the judge of posting times, whose held-out answers replace those by the text in `log_odds`.
fn judge_times(
    case: Case<'_>,
    habits: &[(usize, Habits)],
    log_odds: &mut [f32],
    task: &Task,
    growth: Growth<'_>,
) -> Result<Judge, Error> {
    let heard = (habits.iter())
        .map(|(document, habits)| (*document, Testimony::of_times(habits, log_odds[*document])));
    let growth = Growth {
        columns: &Vec::from_iter(0..times::NAMES.len()),
        ..growth
    };
    let (judge, answers) = Judge::fit(case, &Vec::from_iter(heard), task, growth)?;
    for ((document, _), answer) in habits.iter().zip(answers) {
        log_odds[*document] = answer;
    }
    Ok(judge)
}
