//! The types that each intrinsic can have. The verifier holds every declaration to them.

use smallvec::SmallVec;

use super::Intrinsic;
use crate::{Type, Types};

impl Intrinsic {
    /// Whether a function of this type can be the intrinsic.
    pub fn can_have(self, types: &Types, signature: Type) -> bool {
        let given: SmallVec<[Type; 8]> = types.parts(signature).collect();
        let other = |letter, ty, _| match letter {
            b'h' => ty == Type::I16,
            b'r' => matches!(ty, Type::F16 | Type::F32 | Type::F64),
            _ => ty == Type::TOKEN,
        };
        self.forms().iter().any(|form| types.have_form(&given, form, other))
    }

    /// In the letters of [`Types::have_form`](crate::Types::have_form), and: `h` for the bits of a `half`, `r` for
    /// one `half`, `float` or `double`, and `t` for a token.
    fn forms(self) -> &'static [&'static str] {
        use Intrinsic::*;
        match self {
            Atan2 | Pow | CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => &["FFF"],
            Fma | FMulAdd => &["FFFF"],
            Powi => &["FFn"],
            Ldexp => &["FFi", "FFn"],
            Lround | Lrint | FpToSiSat | FpToUiSat => &["iF"],
            ToFp16 => &["hr"],
            FromFp16 => &["rh"],
            IsFpClass => &["mFn"],
            Ctlz | Cttz | Abs => &["II", "IIn"],
            Ctpop | BitReverse | Bswap => &["II"],
            SCmp | UCmp => &["iII"],
            Fshl | Fshr => &["IIII"],
            _ if self <= IsFpClass => &["FF"],
            _ if self <= FpToUiSat => &["III"],
            Frexp => &["xF"],
            Modf | SinCos => &["2F"],
            _ if self <= UMulOverflow => &["oII"],
            ReduceFAdd | ReduceFMul => &["eeF"],
            _ if (ReduceAdd..=ReduceUMax).contains(&self) => &["eI"],
            _ if (ReduceFMin..=ReduceFMaximum).contains(&self) => &["eF"],
            VectorReverse => &["VV"],
            VectorExtract => &["Vvn"],
            VectorInsert => &["VVvn"],
            MatrixMultiply => &["Vvvnnn"],
            MatrixTranspose => &["VVnn"],
            MaskedLoad => &["VpnmV", "VpmV"],
            MaskedStore => &["-Vpnm", "-Vpm"],
            MaskedGather => &["VqnmV", "VqmV"],
            MaskedScatter => &["-Vqnm", "-Vqm"],
            Memcpy | Memmove => &["-ppnn", "-ppnnn"],
            Memset => &["-pbnn", "-pbnnn"],
            PtrMask => &["PPi"],
            ObjectSize => &["npn*"],
            IsConstant => &["nT"],
            Expect => &["III*"],
            _ if self.returns_first_argument() => &["TT*"],
            StackSave => &["p"],
            StackRestore => &["-p"],
            ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop => &["t"],
            Assume => &["-k"],
            Trap | DebugTrap | LifetimeStart | LifetimeEnd => &["-*"],
            _ => &["*"],
        }
    }
}
