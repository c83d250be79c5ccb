//! Answers one question for feeds of one length.

use crate::Error;
use crate::forest::{Forest, Growth};
use crate::members::MemberScores;
use crate::questions::Question;
use crate::times::Habits;
use crate::weights::{FOREST, GENERAL, OWN, Opinions, SPECIALIST, Weights};
use aggro_linear::Task;
use aggro_store::{Reader, Stored, Writer};
use rayon::prelude::*;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judge {
    pub forest: Forest,
    pub blend: Weights,
}

/// A question, and whether it is the one that the specialist knows.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub question: &'a Question,
    pub is_specialists: bool,
}

/// The case of each question, in order.
pub(crate) fn cases(questions: &[Question]) -> impl Iterator<Item = Case<'_>> {
    questions.iter().enumerate().map(|(index, question)| Case {
        question,
        is_specialists: index == 0,
    })
}

/// What a judge hears of one feed.
#[derive(Clone, Copy)]
pub(crate) struct Testimony<'a> {
    /// For its forest.
    pub statistics: &'a [f32],
    /// Those of the other members.
    pub opinions: Opinions,
}

impl Case<'_> {
    /// For a judge of the text.
    pub fn testimony(self, reading: &MemberScores) -> Testimony<'_> {
        let mut opinions = Opinions::default();
        opinions[GENERAL] = self.question.log_odds(&reading.scores);
        opinions[OWN] = (reading.own.as_ref()).map_or(0.0, |own| self.question.log_odds(own));
        opinions[SPECIALIST] = f32::from(self.is_specialists) * reading.specialist;
        Testimony {
            statistics: &reading.statistics,
            opinions,
        }
    }
}

impl<'a> Testimony<'a> {
    /// For a judge of posting times, who hears the judge of the text in the general SVM's place.
    pub fn of_times(habits: &'a Habits, log_odds_by_text: f32) -> Self {
        let mut opinions = Opinions::default();
        opinions[GENERAL] = log_odds_by_text;
        Self {
            statistics: habits,
            opinions,
        }
    }

    fn with(mut self, forest: &Forest) -> Opinions {
        self.opinions[FOREST] = forest.log_odds(self.statistics);
        self.opinions
    }
}

impl Judge {
    /// `scored` pairs documents of `task` with what members that held them out made of them, in
    /// one export or another. The held-out log-odds of each pair come back with the judge.
    ///
    /// A forest grows for each fold and scores it. The judge keeps them all as one forest, which
    /// has then seen every document. `growth` is for that one, if the question is about all classes.
    pub fn fit(
        case: Case<'_>,
        scored: &[(usize, Testimony<'_>)],
        task: &Task,
        growth: Growth<'_>,
    ) -> Result<(Self, Vec<f32>), Error> {
        let answer_of: Vec<_> = (0..task.targets().outputs().classes)
            .map(|class| case.question.answer(class))
            .collect();
        let (classes, fold_of) = (task.targets().classes(), task.folds().fold_of());
        let answered = (scored.iter().enumerate())
            .filter_map(|(row, (document, _))| Some((row, answer_of[classes[*document]]?)));
        // Many classes make many small questions, which must not each cost a whole forest.
        let share = (answered.clone().count() as f32 / scored.len() as f32).sqrt();
        let trees = (share * growth.trees as f32 / task.folds().count() as f32).ceil() as usize;
        let grow = |view: usize| {
            let rows: Vec<_> = (answered.clone())
                .filter(|&(row, _)| fold_of[scored[row].0] != view)
                .map(|(row, answer)| (scored[row].1.statistics, answer))
                .collect();
            // smartcore seeds each tree with the next number.
            let seed = growth.seed.wrapping_add((view * trees) as u64);
            Forest::fit(
                &rows,
                Growth {
                    trees,
                    seed,
                    ..growth
                },
            )
        };
        let forests: Vec<Forest> = (0..task.folds().count())
            .into_par_iter()
            .map(grow)
            .collect::<Result<_, _>>()?;

        let opinions: Vec<Opinions> = (scored.par_iter())
            .map(|(document, testimony)| testimony.with(&forests[fold_of[*document]]))
            .collect();
        let (asked, answers): (Vec<_>, Vec<_>) = answered
            .map(|(row, answer)| (opinions[row], answer))
            .unzip();
        let blend = Weights::fit(&asked, &answers)?;
        let held_out = opinions.iter().map(|&row| blend.log_odds(row)).collect();
        let is_heard = blend.weights[FOREST] > 0.0;
        let forest = Forest::join(forests.into_iter().filter(|_| is_heard));
        Ok((Self { forest, blend }, held_out))
    }

    pub fn log_odds(&self, testimony: Testimony<'_>) -> f32 {
        self.blend.log_odds(testimony.with(&self.forest))
    }
}

impl Stored for Judge {
    fn store(&self, out: &mut Writer) {
        out.part("forest", &self.forest);
        out.value("blend", &self.blend);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let blend: Weights = from.value("blend")?;
        if !blend.is_moderate() {
            return Err(from.invalid("the weight of a member is out of range"));
        }
        let forest = from.part("forest")?;
        Ok(Self { forest, blend })
    }
}
