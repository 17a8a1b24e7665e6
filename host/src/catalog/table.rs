//! Entries indexed by provider and model, so that a lookup builds no key.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use thinkdial_plugin_api::Row;

use super::{Entry, FactSource};

#[derive(Default)]
pub(super) struct Table {
    entries: Vec<Entry>,
    /// Hashed by the bare id, so that one probe finds both spellings of a model.
    index: HashTable<usize>,
    hasher: RandomState,
}

impl Table {
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    /// The entry with exactly this id.
    pub(super) fn get(&self, provider: &str, id: &str) -> Option<&Entry> {
        self.place(provider, id).map(|place| &self.entries[place])
    }

    /// The entry that a model is known by.
    #[inline]
    pub(super) fn find(&self, provider: &str, id: &str) -> Option<&Entry> {
        if self.entries.is_empty() {
            return None;
        }
        let candidates = self.index.iter_hash(hash(&self.hasher, provider, id)).map(|&place| &self.entries[place]);
        best(candidates, Entry::row, provider, id)
    }

    fn place(&self, provider: &str, id: &str) -> Option<usize> {
        let is_it = |row: &Row| row.id() == id && row.provider() == provider;
        self.index.find(hash(&self.hasher, provider, id), |&place| is_it(self.entries[place].row())).copied()
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
        self.index.reserve(more, |&place| hash_of(&self.hasher, &self.entries[place]));
    }

    /// Adds an entry that is not there yet.
    pub(super) fn insert(&mut self, entry: Entry) -> usize {
        let place = self.entries.len();
        self.entries.push(entry);
        let hash_at = |&place: &usize| hash_of(&self.hasher, &self.entries[place]);
        self.index.insert_unique(hash_at(&place), place, hash_at);
        place
    }

    /// Merges the wanted facts of a row into its entry, which is made if need be.
    pub(super) fn absorb(&mut self, row: &Row, source: &FactSource, wanted: impl Fn(&str) -> bool) {
        let place = self.place(row.provider(), row.id());
        let place =
            place.unwrap_or_else(|| self.insert(Entry::new(Row::new(row.provider(), row.id()), source.clone())));
        self.entries[place].absorb(row, source, wanted);
    }

    /// The same for all of a row, which is then not copied unless it has to be merged.
    pub(super) fn absorb_whole(&mut self, row: Row, source: &FactSource) {
        match self.place(row.provider(), row.id()) {
            Some(place) => self.entries[place].absorb(&row, source, |_| true),
            None => drop(self.insert(Entry::new(row, source.clone()))),
        }
    }
}

/// The row that a model is known by, in a catalog that has no index.
pub(crate) fn find_in<'a>(rows: &'a [Row], provider: &str, id: &str) -> Option<&'a Row> {
    best(rows.iter(), |row| row, provider, id)
}

/// The first with this very id, or else the first that has it once a leading `<provider>/` is ignored.
#[inline]
fn best<'a, T>(all: impl Iterator<Item = &'a T>, row: impl Fn(&T) -> &Row, provider: &str, id: &str) -> Option<&'a T> {
    let mut close = None;
    for candidate in all.filter(|candidate| row(candidate).provider() == provider) {
        let its_id = row(candidate).id();
        if its_id == id {
            return Some(candidate);
        }
        close = close.or((bare(provider, its_id) == bare(provider, id)).then_some(candidate));
    }
    close
}

fn hash_of(hasher: &RandomState, entry: &Entry) -> u64 {
    hash(hasher, entry.row().provider(), entry.row().id())
}

#[inline]
fn hash(hasher: &RandomState, provider: &str, id: &str) -> u64 {
    hasher.hash_one((provider, bare(provider, id)))
}

#[inline]
fn bare<'a>(provider: &str, id: &'a str) -> &'a str {
    crate::model_ref::without_provider(provider, id).unwrap_or(id)
}
