//! What a reader skipped or assumed, on its way to the user.

use std::fmt;

/// How many notices are held for a caller who does not listen for them.
const MOST_HELD: usize = 1000;

#[derive(Default)]
pub(crate) struct Notices {
    pub(crate) held: Vec<String>,
    listener: Option<Box<dyn FnMut(&str) + Send>>,
}

impl Notices {
    pub(crate) fn push(&mut self, notice: String) {
        match &mut self.listener {
            Some(listener) => listener(&notice),
            None => self.held.push(notice),
        }
    }

    /// For a notice that every row may cause, so that memory stays constant.
    pub(crate) fn push_for_row(&mut self, notice: String) {
        if self.held.len() < MOST_HELD {
            self.push(notice);
        }
    }

    pub(crate) fn listen(&mut self, mut listener: impl FnMut(&str) + Send + 'static) {
        self.held.drain(..).for_each(|notice| listener(&notice));
        self.listener = Some(Box::new(listener));
    }
}

impl fmt::Debug for Notices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.held.fmt(formatter)
    }
}
