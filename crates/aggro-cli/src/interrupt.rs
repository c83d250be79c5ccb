//! Ctrl-C and SIGTERM. In training they stop at the next step, and a second Ctrl-C stops at once.
//! Neither ends the process while a file is half written.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a process that Ctrl-C ended.
pub const EXIT_CODE: u8 = 130;

static ASKED: AtomicBool = AtomicBool::new(false);
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static SAVING: Mutex<()> = Mutex::new(());

/// It must be called before any other thread starts, so that all of them leave SIGTERM to it.
pub fn listen() {
    #[cfg(unix)]
    {
        use nix::sys::signal::{SigSet, Signal};

        let termination = SigSet::from(Signal::SIGTERM);
        if termination.thread_block().is_ok() {
            std::thread::spawn(move || {
                // `timeout` sends it twice, so a second one is no sign of impatience.
                while termination.wait().is_ok() {
                    ask(false);
                }
            });
        }
    }
    // Without a handler Ctrl-C still ends the process, and the periodic checkpoints remain.
    let _ = ctrlc::set_handler(|| ask(was_asked()));
}

fn ask(is_urgent: bool) {
    ASKED.store(true, Ordering::Relaxed);
    if is_urgent || !IS_DEFERRED.load(Ordering::Relaxed) {
        let _saved = SAVING.lock();
        std::process::exit(EXIT_CODE.into());
    }
}

/// From now on the work looks at [`was_asked`], and stops by itself.
pub fn defer() {
    IS_DEFERRED.store(true, Ordering::Relaxed);
}

pub fn was_asked() -> bool {
    ASKED.load(Ordering::Relaxed)
}

/// No signal ends the process before `work` returns.
pub fn without_exit<T>(work: impl FnOnce() -> T) -> T {
    let _saving = SAVING.lock();
    work()
}

/// Lets `save` finish or remove its temporary file. A pipe has none, and may block for ever.
pub fn saving<T>(path: &Path, save: impl FnOnce() -> T) -> T {
    if path.is_file() || !path.exists() {
        without_exit(save)
    } else {
        save()
    }
}
