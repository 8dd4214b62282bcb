//! Tables that store each distinct item, list or string once.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Index;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::entity::{Entity, Run, Table};

/// Gives equal items equal keys.
#[derive(Clone)]
pub struct Interner<K, V> {
    pub(crate) items: Table<K, V>,
    keys: HashTable<K>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { items: Table::default(), keys: HashTable::new() }
    }
}

impl<K: Entity, V: Hash + Eq> Interner<K, V> {
    /// The key of `item`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, item: V) -> K {
        let items = &mut self.items;
        let rehash = |&key: &K| FxBuildHasher.hash_one(&items[key]);
        match self.keys.entry(FxBuildHasher.hash_one(&item), |&key| items[key] == item, rehash) {
            Entry::Occupied(found) => *found.get(),
            Entry::Vacant(slot) => *slot.insert(items.push(item)).get(),
        }
    }

    /// The number of distinct items, for sizing tables.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether nothing has been interned.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Each item with its key, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.items.iter()
    }
}

impl<K: Entity, V> Index<K> for Interner<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.items[key]
    }
}

/// An interned list of `T`. The default is the empty list.
pub struct List<T>(u32, PhantomData<fn() -> T>);

impl<T> List<T> {
    /// The empty list, which is the same in every pool.
    pub const EMPTY: Self = Self(0, PhantomData);

    /// Whether it has no items. This needs no pool.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl<T> Entity for List<T> {
    #[inline]
    fn new(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

// Derives would demand these traits of `T` too.
impl<T> Copy for List<T> {}
impl<T> Eq for List<T> {}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Hash for List<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> std::fmt::Debug for List<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "List{}", self.0)
    }
}

/// Holds the items of every [`List`] of `T`, end to end.
#[derive(Clone)]
pub struct ListPool<T> {
    items: Vec<T>,
    runs: Vec<Run>,
    /// Each list with its hash, so that growing never reads the items again.
    lists: HashTable<(List<T>, u32)>,
}

impl<T> Default for ListPool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), runs: vec![Run::default()], lists: HashTable::new() }
    }
}

/// The table takes its control byte from the top of a hash, and its position from the bottom.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T: Copy + Hash + Eq> ListPool<T> {
    /// The list of these items, which are copied if it is new.
    pub fn intern(&mut self, items: &[T]) -> List<T> {
        if items.is_empty() {
            return List::EMPTY;
        }
        let hash = FxBuildHasher.hash_one(items) as u32;
        let same =
            |&(list, other): &(List<T>, u32)| other == hash && self.items[self.runs[list.index()].range()] == *items;
        match self.lists.entry(spread(hash), same, |&(_, hash)| spread(hash)) {
            Entry::Occupied(found) => found.get().0,
            Entry::Vacant(slot) => {
                self.runs.push(Run::append(&mut self.items, items));
                slot.insert((List::new(self.runs.len() - 1), hash)).get().0
            }
        }
    }

    /// The items of all lists, end to end.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The list of these items, if it has been interned.
    pub fn find(&self, items: &[T]) -> Option<List<T>> {
        if items.is_empty() {
            return Some(List::EMPTY);
        }
        let hash = FxBuildHasher.hash_one(items) as u32;
        self.lists.find(spread(hash), |&(list, _)| self[list] == *items).map(|found| found.0)
    }
}

impl<T> Index<List<T>> for ListPool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.items[self.runs[list.index()].range()]
    }
}

/// An interned string. LLVM's strings are bytes, and need not be UTF-8.
pub type Str = List<u8>;
/// The pool of every [`Str`] of a module.
pub type Strings = ListPool<u8>;

impl Strings {
    /// Interns text.
    pub fn add(&mut self, text: &str) -> Str {
        self.intern(text.as_bytes())
    }

    /// The string as text, for matching names and for messages.
    pub fn text(&self, string: Str) -> Cow<'_, str> {
        // The strict check is several times faster.
        str::from_utf8(&self[string]).map_or_else(|_| String::from_utf8_lossy(&self[string]), Cow::Borrowed)
    }
}
