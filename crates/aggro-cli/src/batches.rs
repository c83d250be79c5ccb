//! Hands over whatever records have arrived: large batches from a file, and each line of a slow
//! pipe at once.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

use aggro_profile::Record;
use aggro_profile::corpus::{Error, Records};

/// The reader waits once a batch has this many records or bytes, which bounds the memory.
const BATCH_RECORDS: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

/// Batches in the order of the input. An error comes after all the records before it.
pub struct Batches(Arc<Shared>);

#[derive(Default)]
struct Shared {
    pending: Mutex<Pending>,
    changed: Condvar,
}

#[derive(Default)]
struct Pending {
    records: Vec<Record>,
    bytes: usize,
    error: Option<Error>,
    ended: bool,
}

impl Batches {
    /// The reading thread is never joined: it may be waiting for a line that never comes.
    pub fn read(mut records: Records) -> Self {
        let shared = Arc::new(Shared::default());
        let reader = Arc::clone(&shared);
        thread::spawn(move || {
            let outcome = records.try_for_each(|record| record.map(|record| reader.push(record)));
            let mut pending = reader.wait_while(|_| false);
            (pending.error, pending.ended) = (outcome.err(), true);
            reader.changed.notify_all();
        });
        Self(shared)
    }
}

impl Shared {
    fn push(&self, record: Record) {
        let mut pending = self.wait_while(|pending| {
            pending.records.len() >= BATCH_RECORDS || pending.bytes >= BATCH_BYTES
        });
        pending.bytes += record.id().len() + record.document().bytes();
        pending.records.push(record);
        if pending.records.len() == 1 {
            self.changed.notify_all();
        }
    }

    fn wait_while(&self, condition: impl FnMut(&mut Pending) -> bool) -> MutexGuard<'_, Pending> {
        (self.pending.lock())
            .and_then(|pending| self.changed.wait_while(pending, condition))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Iterator for Batches {
    type Item = Result<Vec<Record>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut pending = self
            .0
            .wait_while(|pending| pending.records.is_empty() && !pending.ended);
        if pending.records.is_empty() {
            return pending.error.take().map(Err);
        }
        pending.bytes = 0;
        self.0.changed.notify_all();
        Some(Ok(mem::take(&mut pending.records)))
    }
}
