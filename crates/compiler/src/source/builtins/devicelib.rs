//! What Intel's SYCL compiler leaves for its runtime to link: the conversions between floats and the bits of `bfloat`s.

use throughline_ir::edit::Builder;
use throughline_ir::{Access, CastOp, Flags, FloatKind, Module, Type, TypeKind, Value};

#[derive(Clone, Copy)]
pub(super) struct Conversion {
    to_bits: bool,
    /// How many it converts from one address to another. The form without a count returns its one result.
    count: Option<u32>,
}

impl Conversion {
    /// `given` has the type of the result, and then those of the parameters.
    pub fn find(module: &Module, name: &str, given: &[Type]) -> Option<Self> {
        let (direction, count) = name.strip_prefix("__devicelib_Convert")?.split_once("INTEL")?;
        let to_bits = match direction {
            "FToBF16" => true,
            "BF16ToF" => false,
            _ => return None,
        };
        let (count, result, addresses) = match count {
            "" => (None, if to_bits { Type::I16 } else { Type::F32 }, 1),
            _ => {
                (Some(count.strip_prefix("Vec")?.parse().ok().filter(|count| (1..=16).contains(count))?), Type::VOID, 2)
            }
        };
        let (&first, params) = given.split_first()?;
        let fits = first == result && params.len() == addresses && params.iter().all(|&ty| module.types.is_pointer(ty));
        fits.then_some(Self { to_bits, count })
    }

    pub fn apply(self, build: &mut Builder, arguments: &[Value]) -> Value {
        let Some(count) = self.count else { return self.read(build, arguments[0], 0) };
        for index in 0..count {
            let converted = self.read(build, arguments[0], index);
            let destination = element(build, build.type_of(converted), arguments[1], index);
            build.store(converted, destination, Access::default());
        }
        arguments[0]
    }

    fn read(self, build: &mut Builder, address: Value, index: u32) -> Value {
        let (from, [first, second], to) = match self.to_bits {
            true => (Type::F32, [CastOp::FpTrunc, CastOp::Bitcast], Type::I16),
            false => (Type::I16, [CastOp::Bitcast, CastOp::FpExt], Type::F32),
        };
        let bfloat = build.types().intern(TypeKind::Float(FloatKind::BFloat));
        let source = element(build, from, address, index);
        let given = build.load(from, source, Access::default());
        let halfway = build.cast(first, given, bfloat);
        build.cast(second, halfway, to)
    }
}

fn element(build: &mut Builder, ty: Type, address: Value, index: u32) -> Value {
    let offset = build.i32(index);
    if index == 0 { address } else { build.gep(ty, address, &[offset], Flags::empty()) }
}
