//! A debug type as the scalars that it is made of, which is how the debuggers of shaders see a variable.

use super::dwarf::{flag, tag};
use super::{Field, Fragment, Kind, Md, Metadata};
use crate::Strings;

/// A type with more parts than this is not taken apart.
const MOST_PARTS: usize = 1024;

/// A scalar, a bit-field or a union in a variable.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// Its bits in the variable.
    pub place: Fragment,
    /// Without typedefs and qualifiers.
    pub ty: Md,
    /// What follows the variable's name to select it, such as `.rows[2]`.
    pub path: String,
    /// For the first lane of a vector of up to four, that vector.
    pub vector: Option<Box<Leaf>>,
}

/// `[1][2]`, for the element with this number.
fn subscripts(dimensions: &[u64], element: u64) -> String {
    let step = |(text, rest): (String, u64), length: &u64| (format!("[{}]{text}", rest % length), rest / length);
    dimensions.iter().rfold((String::new(), element), step).0
}

impl Metadata {
    /// The members and base classes that lie at a fixed place in an object, in order.
    pub fn placed_members(&self, class: Md) -> impl Iterator<Item = Md> {
        self.list(class, Field::Elements).iter().copied().filter(|&member| {
            matches!(self.uint(member, Field::Tag), tag::MEMBER | tag::INHERITANCE)
                && self.uint(member, Field::Flags) & (flag::STATIC_MEMBER | flag::VIRTUAL) == 0
        })
    }

    /// The length of each dimension of an array, if all are stated as numbers.
    pub fn dimensions(&self, array: Md) -> Option<Vec<u64>> {
        let length = |&range: &Md| u64::try_from(self.as_int(self.get(range, Field::Count))?).ok();
        self.list(array, Field::Elements).iter().map(length).collect()
    }

    /// Whether a type is a pointer or a reference.
    pub fn is_pointer_type(&self, ty: Md) -> bool {
        matches!(self.uint(self.underlying_type(ty), Field::Tag), tag::POINTER | tag::REFERENCE | tag::RVALUE_REFERENCE)
    }

    /// The leaves of a type in the order of its members, unless it has too many or lacks a size.
    pub fn leaves(&self, ty: Md, strings: &Strings) -> Option<Vec<Leaf>> {
        let whole = Fragment { offset: 0, bits: self.type_bits(ty)? };
        let mut pending = vec![Leaf { place: whole, ty, path: String::new(), vector: None }];
        let mut leaves = Vec::new();
        let mut room = MOST_PARTS;
        while let Some(part) = pending.pop() {
            let ty = self.underlying_type(part.ty);
            let inner = |offset: u64, ty: Md, step: &str| {
                let place = Fragment { offset: part.place.offset.checked_add(offset)?, bits: self.type_bits(ty)? };
                Some(Leaf { place, ty, path: part.path.clone() + step, vector: None })
            };
            let first = pending.len();
            match self.uint(ty, Field::Tag) {
                tag::CLASS | tag::STRUCTURE => {
                    for member in self.placed_members(ty) {
                        room = room.checked_sub(1)?;
                        let name = strings.text(self.string(member, Field::Name));
                        let step = if name.is_empty() { String::new() } else { format!(".{name}") };
                        pending.extend(inner(self.uint(member, Field::Offset), member, &step));
                    }
                }
                tag::ARRAY => {
                    let element = self.get(ty, Field::BaseType);
                    let dimensions = self.dimensions(ty)?;
                    let count = dimensions.iter().copied().try_fold(1, u64::checked_mul)?;
                    room = room.checked_sub(usize::try_from(count).ok()?)?;
                    let is_vector = self.uint(ty, Field::Flags) & flag::VECTOR != 0 && count <= 4;
                    for index in 0..count {
                        let step = match is_vector {
                            true => [".x", ".y", ".z", ".w"][index as usize].to_owned(),
                            false => subscripts(&dimensions, index),
                        };
                        pending.push(inner(index.checked_mul(self.type_bits(element)?)?, element, &step)?);
                    }
                    if let Some(lane) = pending.get_mut(first).filter(|_| is_vector) {
                        lane.vector = Some(Box::new(Leaf { ty, ..part }));
                    }
                }
                _ => leaves.push(Leaf { ty, ..part }),
            }
            pending[first..].reverse();
        }
        Some(leaves)
    }

    /// The subprogram that a scope, a variable or a location is in.
    pub fn subprogram_around(&self, node: Md) -> Md {
        let scopes = std::iter::successors(node.some(), |&scope| self.get(scope, Field::Scope).some());
        scopes.take(64 * crate::limits::NESTING).find(|&scope| self.is(scope, Kind::Subprogram)).unwrap_or_default()
    }
}
