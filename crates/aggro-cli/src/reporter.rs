//! Progress and notes on standard error: a bar at a terminal, occasional lines elsewhere.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use aggro_profile::Progress;
use aggro_profile::progress::{Event, Update};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::output::printable;
use crate::{hints, interrupt};

/// The least time between two lines of progress in a log.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Reporter(Arc<Mutex<State>>);

struct State {
    display: Display,
    /// Each fold of a cross-validation repeats its notices.
    told: HashSet<String>,
}

enum Display {
    Nothing,
    Bar(Option<ProgressBar>),
    Lines { last: Option<Instant> },
}

impl Reporter {
    pub fn new(quiet: bool) -> Self {
        let display = match (quiet, ProgressDrawTarget::stderr().is_hidden()) {
            (true, _) => Display::Nothing,
            (false, false) => Display::Bar(None),
            (false, true) => Display::Lines { last: None },
        };
        Self(Arc::new(Mutex::new(State {
            display,
            told: HashSet::new(),
        })))
    }

    pub fn progress(&self) -> Progress {
        let reporter = self.clone();
        Progress::new(move |event| {
            match event {
                Event::Step(update) => reporter.step(update),
                Event::Notice(message) => reporter.note(message),
            }
            match interrupt::was_asked() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })
    }

    pub fn note(&self, message: &str) {
        if self.state().told.insert(message.to_owned()) {
            self.note_once(message);
        }
    }

    /// For a notice that comes only once, and so need not be remembered.
    pub fn note_once(&self, message: &str) {
        self.clear();
        say(&format!("note: {message}{}", hints::for_notice(message)));
    }

    pub fn notes(&self, messages: &[String]) {
        messages.iter().for_each(|message| self.note(message));
    }

    /// Says that the work is done, unless asked to be quiet.
    pub fn finish(&self, message: &str) {
        self.clear();
        if !matches!(self.state().display, Display::Nothing) {
            say(message);
        }
    }

    /// Takes the bar off the screen, until the next step.
    pub fn clear(&self) {
        if let Display::Bar(bar) = &mut self.state().display
            && let Some(bar) = bar.take()
        {
            bar.finish_and_clear();
        }
    }

    fn step(&self, update: Update<'_>) {
        let Update {
            stage,
            done,
            total,
            detail,
        } = update;
        let count = match total {
            0 => done.to_string(),
            _ => format!("{done}/{total}"),
        };
        match &mut self.state().display {
            Display::Nothing => {}
            Display::Bar(bar) => {
                let bar = bar.get_or_insert_with(new_bar);
                bar.update(|state| {
                    state.set_len(total);
                    state.set_pos(done);
                });
                bar.set_message(printable(&format!("{stage} {count} {detail}")).into_owned());
            }
            Display::Lines { last } => {
                if last.is_none_or(|last| last.elapsed() >= LINE_INTERVAL) {
                    *last = Some(Instant::now());
                    say(format!("{stage} {count} {detail}").trim_end());
                }
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {bar:20} {wide_msg}");
    let bar = ProgressBar::new(0).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// A closed standard error must not stop the work.
fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}
