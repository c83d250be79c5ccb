//! The library from end to end, as an application uses it. One binary, since each links burn.

mod adapting;
mod categories;
mod embedded;
mod encoders;
mod evaluation;
mod every_kind;
mod feeds;
mod files;
mod honesty;
mod labels;
mod long_text;
#[path = "../../models.rs"]
mod models;
mod moderation;
mod profiles;
mod resuming;
mod rules;
mod summaries;
mod training;

use std::fmt::Debug;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use aggro_profile::progress::Event;
use aggro_profile::{Progress, Result, Tweets};

/// Six insults with the first label, and six kind words with the second.
fn two_moods(hostile: &str, kind: &str) -> Tweets {
    let names = ["ana", "beto", "caro", "dani", "eli", "fer"];
    Tweets::new(names.iter().flat_map(|name| {
        [
            (format!("{name} eres un idiota"), hostile),
            (format!("{name} muchas gracias"), kind),
        ]
    }))
}

#[track_caller]
fn assert_refused<T: Debug>(outcome: Result<T>, phrases: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "{phrase:?} is not in: {message}");
    }
}

/// The notices that `work` sends, a line each.
fn notices_of(work: impl FnOnce(Progress)) -> String {
    let notices = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&notices);
    work(Progress::new(move |event| {
        if let Event::Notice(message) = event {
            heard.lock().unwrap().push(message.to_owned());
        }
        ControlFlow::Continue(())
    }));
    notices.lock().unwrap().join("\n")
}
