//! Tells which ids and handles are one person.

use std::collections::HashMap;

use aggro_corpus::Account;

/// One id or one handle. A later message may show that two are the same person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Alias(u32);

impl Alias {
    /// Stands for the author of all the messages that name none.
    pub const NOBODY: Self = Self(0);
}

#[derive(Debug)]
pub(super) struct Accounts {
    ids: HashMap<String, Alias>,
    handles: HashMap<String, Alias>,
    entries: Vec<Entry>,
}

#[derive(Debug, Default)]
struct Entry {
    account: Account,
    /// For a handle, the id that the source gave with it.
    stated: Link,
    /// The id or handle that replies suggest.
    guessed: Link,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Link {
    #[default]
    None,
    One(Alias),
    /// As when a handle changed hands. It then stands for neither owner.
    Several,
}

impl Link {
    fn add(&mut self, alias: Alias) {
        *self = match *self {
            Self::None => Self::One(alias),
            Self::One(known) if known == alias => return,
            _ => Self::Several,
        };
    }
}

/// Platforms ignore a handle's case, but not an id's.
pub(super) fn handle_key(handle: &str) -> String {
    handle.trim().trim_start_matches('@').to_lowercase()
}

impl Default for Accounts {
    fn default() -> Self {
        Self {
            ids: HashMap::new(),
            handles: HashMap::new(),
            entries: vec![Entry::default()],
        }
    }
}

impl Accounts {
    /// The alias of its id if it has one, and otherwise of its handle.
    pub fn add(&mut self, account: &Account) -> Alias {
        let mut intern = |aliases: &mut HashMap<String, Alias>, key: String, id, name| {
            *aliases.entry(key).or_insert_with(|| {
                self.entries.push(Entry {
                    account: Account::new(id, name).unwrap_or_default(),
                    ..Entry::default()
                });
                Alias(self.entries.len() as u32 - 1)
            })
        };
        let id = (account.id.as_deref()).map(|id| intern(&mut self.ids, id.to_owned(), id, ""));
        let handle = (account.name.as_deref())
            .map(|name| intern(&mut self.handles, handle_key(name), "", name));
        if let (Some(id), Some(handle)) = (id, handle) {
            self.entry_mut(handle).stated.add(id);
            let name = &mut self.entry_mut(id).account.name;
            if name.is_none() {
                name.clone_from(&account.name);
            }
        }
        id.or(handle).unwrap_or(Alias::NOBODY)
    }

    /// Authors' own spelling of their names is the one to show.
    pub fn add_author(&mut self, author: Option<&Account>) -> Alias {
        let Some(author) = author else {
            return Alias::NOBODY;
        };
        let alias = self.add(author);
        if author.name.is_some() {
            self.entry_mut(alias).account.name.clone_from(&author.name);
        }
        alias
    }

    pub fn find(&self, account: &Account) -> Option<Alias> {
        match &account.id {
            Some(id) => self.ids.get(id).copied(),
            None => self.handles.get(&handle_key(account.label())).copied(),
        }
    }

    /// Notes that `handle` is probably the name of `id`, unless `author` answers themselves.
    pub fn guess(&mut self, handle: &Account, id: Alias, author: Alias) {
        if self.person(author) != id {
            let handle = self.add(handle);
            self.entry_mut(handle).guessed.add(id);
            self.entry_mut(id).guessed.add(handle);
        }
    }

    /// Accepts each guess that neither the source nor another guess contradicts.
    pub fn accept_guesses(&mut self) {
        for &id in self.ids.values() {
            let nameless = &self.entries[id.0 as usize];
            let (None, Link::One(handle)) = (&nameless.account.name, nameless.guessed) else {
                continue;
            };
            let named = &mut self.entries[handle.0 as usize];
            if named.stated == Link::None && named.guessed == Link::One(id) {
                named.stated = Link::One(id);
                self.entries[id.0 as usize].account.name = named.account.name.clone();
            }
        }
    }

    /// The one alias that stands for all of a person's, by what is known so far.
    pub fn person(&self, alias: Alias) -> Alias {
        let Entry {
            account, stated, ..
        } = &self.entries[alias.0 as usize];
        match (stated, &account.id) {
            (Link::One(id), _) => *id,
            // A table's column may hold ids without saying so.
            (Link::None, None) => self.ids.get(account.label()).copied().unwrap_or(alias),
            _ => alias,
        }
    }

    pub fn account(&self, alias: Alias) -> &Account {
        &self.entries[alias.0 as usize].account
    }

    fn entry_mut(&mut self, alias: Alias) -> &mut Entry {
        &mut self.entries[alias.0 as usize]
    }
}
