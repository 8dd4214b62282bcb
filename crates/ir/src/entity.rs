//! Typed indexes and the tables that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A small copyable name for a row of a table.
pub trait Entity: Copy {
    /// The key of the row at this position.
    fn new(index: usize) -> Self;
    /// The position of its row.
    fn index(self) -> usize;
}

/// Set in every key, so that an `Option` of it is 32 bits too. Unlike adding one, it cannot overflow, so the
/// optimiser sees through a key that is made and used at once.
#[doc(hidden)]
pub const KEY_BIT: u32 = 1 << 31;

/// Declares an [`Entity`].
#[macro_export]
macro_rules! entity {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $name {
            /// The key of the row at this position.
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(std::num::NonZeroU32::new(index as u32 | $crate::entity::KEY_BIT).expect("a bit is set"))
            }

            /// The position of its row.
            #[inline]
            pub const fn index(self) -> usize {
                (self.0.get() & !$crate::entity::KEY_BIT) as usize
            }
        }

        impl $crate::entity::Entity for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::new(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.index()
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, "{}{}", stringify!($name), self.index())
            }
        }
    };
}

/// The table that owns the rows, and hands out their keys.
#[derive(Clone, Debug)]
pub struct Table<K, V> {
    rows: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { rows: Vec::new(), key: PhantomData }
    }
}

impl<K: Entity, V> Table<K, V> {
    /// Adds a row, and gives its key.
    #[inline]
    pub fn push(&mut self, row: V) -> K {
        self.rows.push(row);
        K::new(self.rows.len() - 1)
    }

    /// The number of rows, which is also the index of the next key.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Makes room for this many more rows.
    pub fn reserve(&mut self, additional: usize) {
        self.rows.reserve(additional);
    }

    /// Drops every row and keeps the memory. Old keys mean nothing afterwards.
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    /// The keys that exist now. It does not borrow the table, so rows may change meanwhile.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + use<K, V> {
        (0..self.rows.len()).map(K::new)
    }

    /// Each row with its key, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> {
        self.rows.iter().enumerate().map(|(index, row)| (K::new(index), row))
    }

    /// The oldest `len` rows with their keys.
    #[inline]
    pub(crate) fn first(&self, len: usize) -> impl Iterator<Item = (K, &V)> {
        self.rows[..len].iter().enumerate().map(|(index, row)| (K::new(index), row))
    }

    /// Each row, oldest first.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.rows.iter_mut()
    }
}

impl<K: Entity, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.rows[key.index()]
    }
}

impl<K: Entity, V> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.rows[key.index()]
    }
}

/// Extra facts about the rows of a [`Table`]. Every key has a value: the default until it is set.
#[derive(Clone, Debug)]
pub struct SideTable<K, V> {
    rows: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { rows: Vec::new(), default: V::default(), key: PhantomData }
    }
}

impl<K: Entity, V: Clone + Default> SideTable<K, V> {
    /// A table with room for `len` keys. It still grows on demand.
    pub fn with_len(len: usize) -> Self {
        Self { rows: vec![V::default(); len], ..Self::default() }
    }

    /// A table that can take `len` keys without moving, and touches no memory until it does.
    pub fn with_capacity(len: usize) -> Self {
        Self { rows: Vec::with_capacity(len), ..Self::default() }
    }

    /// Forgets every value, and keeps the memory for `len` new keys.
    pub fn reset(&mut self, len: usize) {
        self.rows.clear();
        self.rows.resize(len, V::default());
    }

    #[cold]
    fn grow_to(&mut self, index: usize) {
        self.rows.resize(index + 1, V::default());
    }
}

impl<K: Entity, V> Index<K> for SideTable<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.rows.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Entity, V: Clone + Default> IndexMut<K> for SideTable<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.rows.len() {
            self.grow_to(key.index());
        }
        &mut self.rows[key.index()]
    }
}

/// A run of items in a shared pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    #[inline]
    pub fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Self {
        let start = pool.len() as u32;
        pool.extend_from_slice(items);
        Self { start, len: items.len() as u32 }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}
