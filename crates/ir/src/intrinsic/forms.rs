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

const METADATA: Kind = Kind::new(|_, ty, _| ty == Type::METADATA);
/// The main type: a vector of integers.
const INT_VECTOR: Kind = Kind::main(|module, ty, _| VECTOR.fits(module, ty, ty) && INTS.fits(module, ty, ty));
/// The main type: a vector of `i1`.
const MASK: Kind = Kind::main(|module, ty, _| VECTOR.fits(module, ty, ty) && BOOLS.fits(module, ty, ty));
/// The main type: a vector of pointers.
const ADDRESSES: Kind = Kind::main(|module, ty, _| VECTOR.fits(module, ty, ty) && POINTERS.fits(module, ty, ty));
/// The main type: one integer.
const ONE_INT: Kind = Kind::main(|module, ty, _| INT.fits(module, ty, ty));
const ANY_MASK: Kind = Kind::new(|module, ty, _| MASK.fits(module, ty, ty));
/// Numbers or pointers, which have a size.
const STORABLE: Kind = Kind::new(|module, ty, _| NUMBERS.fits(module, ty, ty) || POINTERS.fits(module, ty, ty));
/// Vectors of the main type's lanes, each as long as the others, that together are as long as it.
const STRANDS: Kind = Kind::new(|module, ty, main| match module.types.fields(ty) {
    Some(all @ &[first, ..]) => are_strands(module, all, main) && first != main,
    _ => false,
});

fn are_strands(module: &Module, strands: &[Type], whole: Type) -> bool {
    let lanes = |ty: Type| module.types.lanes(ty).map(|lanes| lanes as usize);
    strands.iter().all(|&strand| {
        SOME_LANES.fits(module, strand, whole) && lanes(strand).map(|lanes| lanes * strands.len()) == lanes(whole)
    })
}

impl Intrinsic {
    /// Whether a function of this type can be the intrinsic.
    pub fn can_have(self, module: &Module, signature: Type) -> bool {
        let given: SmallVec<[Type; 8]> = module.types.parts(signature).collect();
        has_form(module, &given, self.forms())
            && (self != Self::Interleave || are_strands(module, &given[1..], given[0]))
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
            SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => {
                &[&[INTS, INTS, INTS, WORD]]
            }
            FpTruncRound => &[&[FLOAT_LANES, FLOATS, METADATA]],
            FromSmallFloat => &[&[FLOAT_LANES, INTS, METADATA]],
            ToSmallFloat => &[&[INT_LANES, FLOATS, METADATA, METADATA, BOOL]],
            _ if self.takes_floats() => &[&[FLOATS, FLOATS]],
            _ if self.is_elementwise() => &[&[INTS, INTS, INTS]],
            Frexp => &[&[WITH_EXPONENT, FLOATS]],
            Modf | SinCos | SinCosPi => &[&[PAIR, FLOATS]],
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
            VectorSplice | SpliceLeft | SpliceRight => &[&[VECTOR, VECTOR, VECTOR, WORD]],
            Interleave => &[&[VECTOR, SOME_LANES, SOME_LANES, REST]],
            Deinterleave => &[&[STRANDS, VECTOR]],
            PartialReduce => &[&[NUMBERS, NUMBERS, SOME_LANES]],
            StepVector => &[&[INT_VECTOR]],
            Compress => &[&[VECTOR, VECTOR, BOOL_LANES, VECTOR]],
            Match => &[&[BOOL_LANES, INT_VECTOR, SOME_LANES, BOOL_LANES]],
            FirstSetLane => &[&[INT, INT_VECTOR, BOOL]],
            LastActive => &[&[LANE, VECTOR, BOOL_LANES, LANE]],
            ActiveLaneMask => &[&[ANY_MASK, ONE_INT, ONE_INT]],
            VectorLength => &[&[WORD, INT, WORD, BOOL]],
            WriteAfterReadMask | ReadAfterWriteMask => &[&[MASK, POINTER, POINTER, INT], &[MASK, INT, INT, INT]],
            MaskedSDiv | MaskedUDiv | MaskedSRem | MaskedURem => &[&[INTS, INTS, INTS, BOOL_LANES]],
            ExpandLoad => &[&[VECTOR, POINTER, BOOL_LANES, VECTOR]],
            CompressStore => &[&[VOID, VECTOR, POINTER, BOOL_LANES]],
            HistogramAdd | HistogramUAddSat | HistogramUMin | HistogramUMax => &[&[VOID, ADDRESSES, INT, BOOL_LANES]],
            MatrixLoad => &[&[VECTOR, POINTER, INT, BOOL, WORD, WORD]],
            MatrixStore => &[&[VOID, VECTOR, POINTER, INT, BOOL, WORD, WORD]],
            MemsetPattern => &[&[VOID, POINTER, STORABLE, INT, BOOL]],
            AtomicMemcpy | AtomicMemmove => &[&[VOID, POINTER, POINTER, INT, WORD]],
            AtomicMemset => &[&[VOID, POINTER, BYTE, INT, WORD]],
            LoadRelative => &[&[POINTERS, POINTERS, INT]],
            GetRounding | ReadCounter => &[&[INT]],
            Allow | AllowSanitizer => &[&[BOOL, REST]],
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
