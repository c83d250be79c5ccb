//! Hands over whatever records have arrived: large batches from a file, and each line of a slow
//! pipe at once.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

use aggro_profile::corpus::{Error, Message};

/// The reader waits once a batch has this many records or bytes, which bounds the memory.
const BATCH_RECORDS: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

/// Batches in the order of the input. An error comes after all the records before it.
pub struct Batches<T>(Arc<Shared<T>>);

struct Shared<T> {
    pending: Mutex<Pending<T>>,
    changed: Condvar,
}

struct Pending<T> {
    records: Vec<T>,
    bytes: usize,
    error: Option<Error>,
    ended: bool,
}

/// The bytes of a message that the data can make many.
pub fn bytes_of(message: &Message) -> usize {
    let accounts = (message.author.iter().chain(&message.reply_to)).chain(&message.mentions);
    let names = accounts.flat_map(|account| account.id.iter().chain(&account.name));
    let texts = [&message.id, &message.text]
        .into_iter()
        .chain(&message.kept);
    texts.chain(names).map(String::len).sum()
}

impl<T: Send + 'static> Batches<T> {
    /// The reading thread is never joined: it may be waiting for a line that never comes.
    pub fn read(
        mut records: impl Iterator<Item = Result<T, Error>> + Send + 'static,
        bytes_of: fn(&T) -> usize,
    ) -> Self {
        let shared = Arc::new(Shared {
            pending: Mutex::new(Pending {
                records: Vec::new(),
                bytes: 0,
                error: None,
                ended: false,
            }),
            changed: Condvar::new(),
        });
        let reader = Arc::clone(&shared);
        thread::spawn(move || {
            let push = |record| reader.push(bytes_of(&record), record);
            let outcome = records.try_for_each(|record| record.map(push));
            let mut pending = reader.wait_while(|_| false);
            (pending.error, pending.ended) = (outcome.err(), true);
            reader.changed.notify_all();
        });
        Self(shared)
    }
}

impl<T> Shared<T> {
    fn push(&self, bytes: usize, record: T) {
        let mut pending = self.wait_while(|pending| {
            pending.records.len() >= BATCH_RECORDS || pending.bytes >= BATCH_BYTES
        });
        pending.bytes += bytes;
        pending.records.push(record);
        if pending.records.len() == 1 {
            self.changed.notify_all();
        }
    }

    fn wait_while(
        &self,
        condition: impl FnMut(&mut Pending<T>) -> bool,
    ) -> MutexGuard<'_, Pending<T>> {
        (self.pending.lock())
            .and_then(|pending| self.changed.wait_while(pending, condition))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Iterator for Batches<T> {
    type Item = Result<Vec<T>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut pending = self
            .0
            .wait_while(|pending| pending.records.is_empty() && !pending.ended);
        if pending.records.is_empty() {
            return pending.error.take().map(Err);
        }
        pending.bytes = 0;
        self.0.changed.notify_all();
        let next = Vec::with_capacity(pending.records.len());
        Some(Ok(mem::replace(&mut pending.records, next)))
    }
}
