//! Ctrl-C during training: the first stops at the next step, and a second stops at once.

use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a process that Ctrl-C ended.
pub const EXIT_CODE: u8 = 130;

static ASKED: AtomicBool = AtomicBool::new(false);

pub fn listen() {
    // Without a handler Ctrl-C still ends the process, and the periodic checkpoints remain.
    let _ = ctrlc::set_handler(|| {
        if ASKED.swap(true, Ordering::Relaxed) {
            std::process::exit(EXIT_CODE.into());
        }
    });
}

pub fn was_asked() -> bool {
    ASKED.load(Ordering::Relaxed)
}
