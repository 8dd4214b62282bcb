//! What is known of one value that may hold an address.

use crate::{List, Value};

bitflags::bitflags! {
    /// What a value may be, beside an address in one of its roots.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Traits: u8 {
        const ZERO = 1;
        /// A number that was never an address here.
        const NUMBER = 1 << 1;
        /// The same, but only by the analysis's own blur, as when `s.array[i]` seems to overlap `s.pointer`.
        const BLURRED = 1 << 2;
        /// In memory only: a number that was stored as one, rather than as a pointer.
        const DATA = 1 << 3;
        /// It may lie outside its object.
        const STRAYS = 1 << 4;
        /// A small constant, as Rust uses for the address of an empty slice. No memory is there.
        const MARK = 1 << 5;
    }
}

/// The byte offsets `first + n * stride`, for any whole `n`. With a stride of 0 there is just one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Offsets {
    pub first: i64,
    pub stride: u32,
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        a %= b;
        std::mem::swap(&mut a, &mut b);
    }
    a
}

impl Offsets {
    pub const ANY: Self = Self { first: 0, stride: 1 };

    pub fn exactly(first: i64) -> Self {
        Self { first, stride: 0 }
    }

    pub fn plus(self, bytes: i64) -> Self {
        Self { first: self.first.wrapping_add(bytes), ..self }.plus_any_multiple(0)
    }

    pub fn plus_any_multiple(self, step: u64) -> Self {
        match u32::try_from(gcd(self.stride.into(), step)) {
            Ok(0) => self,
            Ok(stride) => Self { first: self.first.rem_euclid(stride.into()), stride },
            Err(_) => Self::ANY,
        }
    }

    /// The fewest offsets that include both.
    pub fn join(self, other: Self) -> Self {
        self.plus_any_multiple(gcd(other.stride.into(), self.first.abs_diff(other.first)))
    }

    /// Whether `size` bytes at one of these may share a byte with `other_size` bytes at one of `other`.
    pub fn overlap(self, size: u64, other: Self, other_size: u64) -> bool {
        let distance = i128::from(other.first) - i128::from(self.first);
        match i128::from(gcd(self.stride.into(), other.stride.into())) {
            0 => distance < i128::from(size) && -distance < i128::from(other_size),
            stride => {
                distance.rem_euclid(stride) < i128::from(size)
                    || (-distance).rem_euclid(stride) < i128::from(other_size)
            }
        }
    }
}

/// The default knows of no value at all, as for `undef`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fact {
    /// In rising order.
    pub roots: List<Value>,
    /// From the start of any of the roots.
    pub offsets: Offsets,
    pub traits: Traits,
}

impl Fact {
    pub fn only(traits: Traits) -> Self {
        Self { traits, ..Self::default() }
    }

    /// The same fact with `new` for `old`, if it has that.
    pub fn recast(self, old: Traits, new: Traits) -> Self {
        if self.traits.intersects(old) { Self { traits: (self.traits - old) | new, ..self } } else { self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_finds_the_common_stride() {
        let joined = Offsets::exactly(8).join(Offsets::exactly(40)).join(Offsets::exactly(-8));
        assert_eq!(joined, Offsets { first: 8, stride: 16 });
        assert_eq!(Offsets::exactly(4).join(Offsets::exactly(4)), Offsets::exactly(4));
    }

    #[test]
    fn the_fields_of_an_array_of_structs_stay_apart() {
        let field = |first| Offsets::exactly(first).plus_any_multiple(24);
        assert!(!field(0).overlap(8, field(8), 8));
        assert!(!field(16).overlap(8, Offsets::exactly(48), 8));
        assert!(field(16).overlap(8, Offsets::exactly(44), 1));
        assert!(field(0).overlap(8, field(20), 8));
        assert!(!Offsets::exactly(0).overlap(4, Offsets::exactly(4), 4));
    }
}
