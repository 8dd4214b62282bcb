//! The byte offsets behind a `getelementptr`.

use crate::{Body, Inst, Module, Op, Type, Value};

/// What one index adds to an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepStep {
    /// A constant distance. It wraps, as addresses do.
    Bytes(i64),
    /// `index`, sign-extended, times `stride` bytes.
    Scaled {
        /// An integer of any width, or a vector of them.
        index: Value,
        /// The distance between two elements.
        stride: u64,
    },
}

impl Module {
    /// The steps of a verified `getelementptr` over `source` with these indexes.
    pub fn gep_steps(&self, source: Type, indexes: &[Value]) -> impl Iterator<Item = GepStep> {
        let mut container: Option<Type> = None;
        indexes.iter().map(move |&index| {
            // Only a struct looks at the index, and there it is constant.
            let field = self.as_splat_bits(index).map_or(u64::MAX, |field| field as u64);
            let reached = container.and_then(|ty| self.types.member(ty, field)).unwrap_or(source);
            let stride = match container.replace(reached) {
                None => self.size_of(source),
                Some(ty) if self.types.fields(ty).is_some() => {
                    return GepStep::Bytes(self.member_offset(ty, field) as i64);
                }
                Some(ty) => self.member_offset(ty, 1),
            };
            self.as_i64(index)
                .map_or(GepStep::Scaled { index, stride }, |index| GepStep::Bytes(index.wrapping_mul(stride as i64)))
        })
    }

    /// The bytes that a `getelementptr` instruction adds, if all of its indexes are constant.
    pub fn constant_offset(&self, body: &Body, gep: Inst) -> Option<i64> {
        let Op::Gep(source) = body[gep].op else { return None };
        self.constant_gep_offset(source, &body.operands(gep)[1..])
    }

    /// The bytes that these indexes add to a pointer to `source`, if all of them are constant.
    pub fn constant_gep_offset(&self, source: Type, indexes: &[Value]) -> Option<i64> {
        self.gep_steps(source, indexes).try_fold(0i64, |sum, step| match step {
            GepStep::Bytes(bytes) => Some(sum.wrapping_add(bytes)),
            GepStep::Scaled { .. } => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indexes_step_over_the_whole_then_into_its_members() {
        let mut module = Module::default();
        let row = module.types.array(Type::I16, 5);
        let record = module.types.literal_struct(&[Type::I8, Type::I32, row], false);
        let [back, field, element] = [-1, 2, 3].map(|index| module.int(Type::I32, index));
        assert_eq!(module.constant_gep_offset(record, &[back, field, element]), Some(-20 + 8 + 6));

        let index = Value::param(0);
        let steps: Vec<GepStep> = module.gep_steps(record, &[index, field, index]).collect();
        assert_eq!(
            steps,
            [GepStep::Scaled { index, stride: 20 }, GepStep::Bytes(8), GepStep::Scaled { index, stride: 2 }]
        );
        assert_eq!(module.constant_gep_offset(record, &[index]), None);
    }
}
