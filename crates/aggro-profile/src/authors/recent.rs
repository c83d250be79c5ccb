//! A bounded memory of the latest messages, to tell a duplicate and to find whom a reply answers.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use aggro_corpus::{Account, Message};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::accounts::{Accounts, Alias};

/// The fewest messages that are remembered. So many fill a hash table of 9 MB.
const WINDOW: usize = 450_000;

/// An aggressive message, apart from whom it answers.
#[derive(Debug)]
pub(super) struct Attack {
    pub author: Alias,
    pub mentions: Vec<Account>,
}

/// Two generations, the newer first. Messages go by the hashes of their ids.
#[derive(Debug, Default)]
pub(super) struct Recent([Generation; 2]);

#[derive(Debug, Default)]
struct Generation {
    age: usize,
    /// Each message's author, and the hash of its text.
    seen: HashMap<u64, (Alias, u32)>,
    /// Replies that came before the message that they answer.
    waiting: BTreeMap<u64, Vec<Attack>>,
}

fn key(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

impl Recent {
    /// Whether it has this id with the same author and text. If not, it has from now on.
    pub fn repeats(&mut self, message: &Message, author: Alias, accounts: &Accounts) -> bool {
        let mut key = key(&message.id);
        // Some platforms give a repost the id of what it repeats.
        if message.is_repost {
            key = xxh3_64_with_seed(accounts.account(author).label().as_bytes(), key);
        }
        let text = xxh3_64(message.text.as_bytes()) as u32;
        let repeats = self.get(key).is_some_and(|(earlier, earlier_text)| {
            earlier_text == text && accounts.person(earlier) == accounts.person(author)
        });
        if !repeats {
            self.0[0].seen.insert(key, (author, text));
        }
        repeats
    }

    pub fn author_of(&self, id: &str) -> Option<Alias> {
        Some(self.get(key(id))?.0)
    }

    pub fn wait_for(&mut self, id: &str, reply: Attack) {
        self.0[0].waiting.entry(key(id)).or_default().push(reply);
    }

    pub fn take_replies_to(&mut self, id: &str) -> Vec<Attack> {
        let replies = (self.0.iter_mut()).filter_map(|each| each.waiting.remove(&key(id)));
        replies.flatten().collect()
    }

    /// Counts one message, and returns the replies that can wait no longer.
    pub fn advance(&mut self) -> Vec<Attack> {
        self.0[0].age += 1;
        if self.0[0].age < WINDOW {
            return Vec::new();
        }
        self.0.swap(0, 1);
        self.0[0].age = 0;
        self.0[0].seen.clear();
        self.0[0].take_waiting().collect()
    }

    pub fn take_waiting(&mut self) -> Vec<Attack> {
        (self.0.iter_mut().flat_map(Generation::take_waiting)).collect()
    }

    fn get(&self, key: u64) -> Option<(Alias, u32)> {
        self.0.iter().find_map(|each| each.seen.get(&key).copied())
    }
}

impl Generation {
    fn take_waiting(&mut self) -> impl Iterator<Item = Attack> + use<> {
        mem::take(&mut self.waiting).into_values().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_remembers_a_whole_window_and_forgets_after_two() {
        let (mut recent, accounts) = (Recent::default(), Accounts::default());
        let message = Message::new("hola");
        let pass = |recent: &mut Recent, count| -> usize {
            (0..count).map(|_| recent.advance().len()).sum()
        };
        pass(&mut recent, WINDOW - 1);
        assert!(!recent.repeats(&message, Alias::NOBODY, &accounts));
        let reply = Attack {
            author: Alias::NOBODY,
            mentions: Vec::new(),
        };
        recent.wait_for("absent", reply);
        assert_eq!(pass(&mut recent, WINDOW), 0);
        assert!(recent.repeats(&message, Alias::NOBODY, &accounts));
        assert_eq!(pass(&mut recent, 1), 1);
        assert!(!recent.repeats(&message, Alias::NOBODY, &accounts));
    }
}
