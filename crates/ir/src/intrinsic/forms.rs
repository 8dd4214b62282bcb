//! The types that each intrinsic can have. The verifier holds every declaration to them.

use smallvec::SmallVec;

use super::Intrinsic;
use crate::form::*;
use crate::{Module, Type};

/// The bits of a `half`.
const I16: Kind = Kind::new(|_, ty, _| ty == Type::I16);
/// One `half`, `float` or `double`.
const IEEE_FLOAT: Kind = Kind::new(|_, ty, _| matches!(ty, Type::F16 | Type::F32 | Type::F64));
const TOKEN: Kind = Kind::new(|_, ty, _| ty == Type::TOKEN);

impl Intrinsic {
    /// Whether a function of this type can be the intrinsic.
    pub fn can_have(self, module: &Module, signature: Type) -> bool {
        let given: SmallVec<[Type; 8]> = module.types.parts(signature).collect();
        has_form(module, &given, self.forms())
    }

    fn forms(self) -> Forms {
        use Intrinsic::*;
        match self {
            Atan2 | Pow | CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => {
                &[&[FLOATS, FLOATS, FLOATS]]
            }
            Fma | FMulAdd => &[&[FLOATS, FLOATS, FLOATS, FLOATS]],
            Powi => &[&[FLOATS, FLOATS, INT]],
            Ldexp => &[&[FLOATS, FLOATS, INT_LANES], &[FLOATS, FLOATS, INT]],
            Lround | Lrint | FpToSiSat | FpToUiSat => &[&[INT_LANES, FLOATS]],
            ToFp16 => &[&[I16, IEEE_FLOAT]],
            FromFp16 => &[&[IEEE_FLOAT, I16]],
            IsFpClass => &[&[BOOL_LANES, FLOATS, INT]],
            Ctlz | Cttz | Abs => &[&[INTS, INTS], &[INTS, INTS, INT]],
            Ctpop | BitReverse | Bswap => &[&[INTS, INTS]],
            SCmp | UCmp => &[&[INT_LANES, INTS, INTS]],
            Fshl | Fshr => &[&[INTS, INTS, INTS, INTS]],
            _ if self.takes_floats() => &[&[FLOATS, FLOATS]],
            _ if self.is_elementwise() => &[&[INTS, INTS, INTS]],
            Frexp => &[&[WITH_EXPONENT, FLOATS]],
            Modf | SinCos => &[&[PAIR, FLOATS]],
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
                &[&[WITH_FLAG, INTS, INTS]]
            }
            ReduceFAdd | ReduceFMul => &[&[LANE, LANE, FLOATS]],
            ReduceSMin | ReduceSMax | ReduceUMin | ReduceUMax => &[&[LANE, INTS]],
            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor => &[&[LANE, INTS]],
            ReduceFMin | ReduceFMax | ReduceFMinimum | ReduceFMaximum => &[&[LANE, FLOATS]],
            VectorReverse => &[&[VECTOR, VECTOR]],
            VectorExtract => &[&[VECTOR, SOME_LANES, INT]],
            VectorInsert => &[&[VECTOR, VECTOR, SOME_LANES, INT]],
            MatrixMultiply => &[&[VECTOR, SOME_LANES, SOME_LANES, INT, INT, INT]],
            MatrixTranspose => &[&[VECTOR, VECTOR, INT, INT]],
            MaskedLoad => &[&[VECTOR, POINTER, INT, BOOL_LANES, VECTOR], &[VECTOR, POINTER, BOOL_LANES, VECTOR]],
            MaskedStore => &[&[VOID, VECTOR, POINTER, INT, BOOL_LANES], &[VOID, VECTOR, POINTER, BOOL_LANES]],
            MaskedGather => {
                &[&[VECTOR, POINTER_LANES, INT, BOOL_LANES, VECTOR], &[VECTOR, POINTER_LANES, BOOL_LANES, VECTOR]]
            }
            MaskedScatter => {
                &[&[VOID, VECTOR, POINTER_LANES, INT, BOOL_LANES], &[VOID, VECTOR, POINTER_LANES, BOOL_LANES]]
            }
            Memcpy | Memmove => &[&[VOID, POINTER, POINTER, INT, INT], &[VOID, POINTER, POINTER, INT, INT, INT]],
            Memset => &[&[VOID, POINTER, BYTE, INT, INT], &[VOID, POINTER, BYTE, INT, INT, INT]],
            PtrMask => &[&[POINTERS, POINTERS, INT_LANES]],
            ObjectSize => &[&[INT, POINTER, INT, REST]],
            IsConstant => &[&[INT, MAIN]],
            Expect => &[&[INTS, INTS, INTS, REST]],
            _ if self.returns_first_argument() => &[&[MAIN, MAIN, REST]],
            StackSave => &[&[POINTER]],
            StackRestore => &[&[VOID, POINTER]],
            ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop => &[&[TOKEN]],
            Assume => &[&[VOID, BOOL]],
            Trap | DebugTrap | LifetimeStart | LifetimeEnd => &[&[VOID, REST]],
            _ => &[&[REST]],
        }
    }
}
