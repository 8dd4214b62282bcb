//! What instructions do. Constant expressions use the same [`Op`] and [`Flags`].

use crate::attributes::AttributeList;
use crate::entity;
use crate::intern::{List, Str};
use crate::types::Type;

/// Declares an enum together with the word that LLVM's text has for each variant.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$mark:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $(#[doc = concat!("Spelled \"", $word, "\".")] $(#[$mark])* $variant,)* }

        impl $name {
            /// Every variant, in the order of the declaration.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The word in LLVM's text. It is empty for what the text says by leaving it out.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            /// The variant that has this word.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($word => Some(Self::$variant),)* _ => None }
            }
        }
    };
}
pub(crate) use keywords;

keywords!(
    /// An operation whose two operands and result have one type.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
);

impl BinaryOp {
    /// Whether it works on floats, rather than on integers.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    /// Whether its operands may change places.
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }
}

keywords!(
    /// A conversion of a value to another type.
    /// In the order of their numbers in bitcode.
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi",
        UiToFp = "uitofp", SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext",
        PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast",
        AddrSpaceCast = "addrspacecast", PtrToAddr = "ptrtoaddr",
    }
);

keywords!(
    /// A comparison of integers or pointers.
    /// In the order of their numbers in bitcode, which start at 32.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
);

impl IntPredicate {
    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }
}

keywords!(
    /// A comparison of floats. With a NaN, the ordered ones are false and the unordered ones true.
    /// In the order of their numbers in bitcode.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one",
        Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Une = "une", True = "true",
    }
);

keywords!(
    /// What an `atomicrmw` does to the value in memory.
    /// In the order of their numbers in bitcode.
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub",
        FMax = "fmax", FMin = "fmin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat", FMaximum = "fmaximum", FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum", FMinimumNum = "fminimumnum",
    }
);

impl RmwOp {
    /// Whether it is one of the updates of integers that LLVM has always had.
    pub fn is_basic(self) -> bool {
        use RmwOp::*;
        matches!(self, Xchg | Add | Sub | And | Nand | Or | Xor | Max | Min | UMax | UMin)
    }
}

keywords!(
    /// How an atomic access orders the accesses around it, as in C++'s memory model.
    /// In the order of their numbers in bitcode.
    #[derive(Default)]
    Ordering {
        #[default]
        NotAtomic = "", Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire",
        Release = "release", AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
);

keywords!(
    /// Whether a call may or must reuse its caller's frame.
    #[derive(Default)]
    TailKind {
        #[default]
        None = "", Tail = "tail", MustTail = "musttail", NoTail = "notail",
    }
);

bitflags::bitflags! {
    /// The promises that an instruction makes about its operands.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// The address stays within its object.
        const INBOUNDS = 1;
        /// Adding the signed offset does not wrap the address.
        const NUSW = 1 << 1;
        /// No unsigned overflow.
        const NUW = 1 << 2;
        /// No signed overflow.
        const NSW = 1 << 3;
        /// A division or a shift drops only zeros.
        const EXACT = 1 << 4;
        /// The operands of an `or` share no set bit, so it is also a sum.
        const DISJOINT = 1 << 5;
        /// The operand is not negative.
        const NNEG = 1 << 6;
        /// The operands of a comparison have the same sign.
        const SAMESIGN = 1 << 7;
        /// Float operations may be regrouped.
        const REASSOC = 1 << 8;
        /// No operand or result is a NaN.
        const NNAN = 1 << 9;
        /// No operand or result is infinite.
        const NINF = 1 << 10;
        /// The sign of a zero does not matter.
        const NSZ = 1 << 11;
        /// A division may be a product with the reciprocal.
        const ARCP = 1 << 12;
        /// It may be fused with another operation, and rounded once.
        const CONTRACT = 1 << 13;
        /// A function may be approximated.
        const AFN = 1 << 14;
        /// Of an `atomicrmw`: each lane is an update of its own.
        const ELEMENTWISE = 1 << 15;
        /// All seven fast-math flags.
        const FAST = 0x7F << 8;
    }
}

impl Flags {
    /// In the order that LLVM prints them. `fast` comes before the flags that it stands for.
    pub const WORDS: [(Self, &'static str); 16] = [
        (Self::INBOUNDS, "inbounds"),
        (Self::NUSW, "nusw"),
        (Self::NUW, "nuw"),
        (Self::NSW, "nsw"),
        (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"),
        (Self::SAMESIGN, "samesign"),
        (Self::FAST, "fast"),
        (Self::REASSOC, "reassoc"),
        (Self::NNAN, "nnan"),
        (Self::NINF, "ninf"),
        (Self::NSZ, "nsz"),
        (Self::ARCP, "arcp"),
        (Self::CONTRACT, "contract"),
        (Self::AFN, "afn"),
        (Self::NNEG, "nneg"),
    ];
}

/// A power-of-two alignment in bytes, or none stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// The type's ABI alignment applies.
    pub const UNSTATED: Self = Self(0);
    /// Any address will do.
    pub const ONE: Self = Self(1);

    /// The largest power of two that divides `bytes`, up to LLVM's limit of 2³². Zero is unstated.
    pub fn new(bytes: u64) -> Self {
        if bytes == 0 { Self::UNSTATED } else { Self(bytes.trailing_zeros().min(32) as u8 + 1) }
    }

    /// From bitcode's form: the logarithm plus one.
    pub fn from_encoded(encoded: u64) -> Option<Self> {
        (encoded <= 33).then_some(Self(encoded as u8))
    }

    /// Bitcode's form: the logarithm plus one, or 0 if it is unstated.
    pub fn encoded(self) -> u8 {
        self.0
    }

    /// `None` if it is unstated.
    pub fn bytes(self) -> Option<u64> {
        (self.0 != 0).then(|| 1 << (self.0 - 1))
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Self {
        if offset == 0 { self } else { self.min(Self::new(offset)) }
    }
}

/// An index into [`Module::sync_scopes`](crate::Module::sync_scopes). The default is the whole system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SyncScope(pub u8);

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// What the address is a multiple of.
    pub align: Align,
    /// It may not be removed, merged or split.
    pub volatile: bool,
    /// Whether it is atomic, and how it orders other accesses.
    pub ordering: Ordering,
    /// The threads that it is atomic for.
    pub scope: SyncScope,
}

impl Access {
    /// A plain access with this alignment.
    pub fn aligned(align: Align) -> Self {
        Self { align, ..Self::default() }
    }

    /// Whether it has any ordering, even `unordered`.
    pub fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }

    /// Neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        !self.volatile && !self.is_atomic()
    }
}

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convention(pub u16);

impl Convention {
    /// A function that only device code calls.
    pub const SPIR_FUNC: Self = Self(75);
    /// A kernel of OpenCL or SYCL.
    pub const SPIR_KERNEL: Self = Self(76);
    /// A kernel for NVIDIA's GPUs.
    pub const PTX_KERNEL: Self = Self(71);
    /// A kernel for AMD's GPUs.
    pub const AMDGPU_KERNEL: Self = Self(91);

    /// The conventions that have a word. Any other is written `cc N`.
    #[rustfmt::skip]
    pub const WORDS: &[(u16, &str)] = &[
        (75, "spir_func"), (76, "spir_kernel"), (0, "ccc"), (8, "fastcc"), (9, "coldcc"), (10, "ghccc"),
        (13, "anyregcc"), (14, "preserve_mostcc"), (15, "preserve_allcc"), (16, "swiftcc"),
        (17, "cxx_fast_tlscc"), (18, "tailcc"), (19, "cfguard_checkcc"), (20, "swifttailcc"),
        (21, "preserve_nonecc"), (64, "x86_stdcallcc"), (65, "x86_fastcallcc"), (66, "arm_apcscc"),
        (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"), (70, "x86_thiscallcc"), (71, "ptx_kernel"),
        (72, "ptx_device"), (77, "intel_ocl_bicc"), (78, "x86_64_sysvcc"), (79, "win64cc"),
        (80, "x86_vectorcallcc"), (83, "x86_intrcc"), (87, "amdgpu_vs"), (88, "amdgpu_gs"),
        (89, "amdgpu_ps"), (90, "amdgpu_cs"), (91, "amdgpu_kernel"), (92, "x86_regcallcc"),
        (93, "amdgpu_hs"), (95, "amdgpu_ls"), (96, "amdgpu_es"), (100, "amdgpu_gfx"),
    ];
}

entity!(
    /// An interned [`CallInfo`].
    pub CallSite
);

/// An operand bundle: its tag, and how many of the call's last operands it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// Such as `convergencectrl`.
    pub tag: Str,
    /// How many operands are this bundle's.
    pub operands: u16,
}

/// All that a call says beside its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallInfo {
    /// The function type that the call assumes, since an opaque pointer does not tell.
    pub signature: Type,
    /// It must be the callee's too.
    pub convention: Convention,
    /// Whether it may or must reuse the caller's frame.
    pub tail: TailKind,
    /// The call's own, beside the callee's.
    pub attributes: AttributeList,
    /// In the order of their operands.
    pub bundles: List<Bundle>,
}

/// Whose instruction an [`Op::Machine`] is. Each set has one type that implements [`Machine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MachineSet {
    /// What Vulkan and Direct3D both have.
    Shader,
    /// SPIR-V's own instructions.
    Spirv,
    /// What only DXIL has.
    Dxil,
}

/// A target's own type for its operations. How it packs them into an [`Op`] is its secret.
pub trait Machine: Copy {
    /// No other type has this set.
    const SET: MachineSet;

    /// The operation as a number.
    fn encode(self) -> u32;

    /// The operation that [`Self::encode`] gave this number.
    fn decode(code: u32) -> Self;

    /// Whether its value depends only on its operands and on who runs it, so that an unused one can go.
    fn is_pure(self) -> bool;

    /// The operation as the IR holds it.
    #[inline]
    fn op(self) -> Op {
        Op::Machine { set: Self::SET, code: self.encode(), pure: self.is_pure() }
    }

    /// The operation that `op` is, if it is one of this set.
    #[inline]
    fn of(op: Op) -> Option<Self> {
        match op {
            Op::Machine { set, code, .. } if set == Self::SET => Some(Self::decode(code)),
            _ => None,
        }
    }
}

/// An operation. Each variant lists its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `left, right`
    Binary(BinaryOp),
    /// `value`
    FNeg,
    /// `value`
    Freeze,
    /// `value`
    Cast(CastOp),
    /// `left, right`
    ICmp(IntPredicate),
    /// `left, right`
    FCmp(FloatPredicate),
    /// `condition, if true, if false`
    Select,
    /// `(value, block)*`, with one pair for each edge.
    Phi,

    /// `count`
    Alloca {
        /// The slot holds `count` of these.
        ty: Type,
        /// What the slot's address is a multiple of.
        align: Align,
    },
    /// `pointer`
    Load(Access),
    /// `value, pointer`
    Store(Access),
    /// `pointer, value`
    AtomicRmw(RmwOp, Access),
    /// `pointer, expected, replacement`
    CmpXchg {
        /// Its ordering is that of an exchange that succeeds.
        access: Access,
        /// The ordering of one that fails.
        failure: Ordering,
        /// It may fail although the values are equal.
        weak: bool,
    },
    /// No operands.
    Fence(Ordering, SyncScope),
    /// `pointer, index*`. The type is what the first index steps over.
    Gep(Type),

    /// `vector, index`
    ExtractElement,
    /// `vector, value, index`
    InsertElement,
    /// `first, second, mask`. The mask is a constant.
    ShuffleVector,
    /// `aggregate`. The indexes are in [`Module::paths`](crate::Module::paths).
    ExtractValue(List<u32>),
    /// `aggregate, value`
    InsertValue(List<u32>),

    /// `callee, argument*`, then `bundled` operands that belong to its bundles.
    /// A local value passed as `metadata` is a plain argument.
    Call {
        /// Its signature, convention and attributes.
        site: CallSite,
        /// How many of its last operands are no arguments.
        bundled: u16,
    },
    /// `list`
    VaArg,
    /// An instruction of the target machine, which only its back end makes and understands.
    /// [`Machine`] turns it into a type of that back end's. Unless it is `pure`, it may have any effect.
    Machine {
        /// Whose it is.
        set: MachineSet,
        /// What [`Machine::encode`] gave.
        code: u32,
        /// What [`Machine::is_pure`] gave, so that passes need not know the set.
        pure: bool,
    },

    /// `value?`
    Ret,
    /// `block`
    Br,
    /// `condition, block if true, block if false`
    CondBr,
    /// `selector, default block, (constant, block)*`
    Switch,
    /// No operands.
    Unreachable,
}

impl Op {
    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Ret | Self::Br | Self::CondBr | Self::Switch | Self::Unreachable)
    }

    /// Whether LLVM 22 still has this as a constant expression.
    pub fn is_modern_constant(self) -> bool {
        use {BinaryOp::*, CastOp::*};
        matches!(
            self,
            Self::Binary(Add | Sub | Xor)
                | Self::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast)
                | Self::Gep(_)
                | Self::ExtractElement
                | Self::InsertElement
                | Self::ShuffleVector
        )
    }

    /// How a load, a store or an atomic update touches memory.
    pub fn access(self) -> Option<Access> {
        match self {
            Self::Load(access) | Self::Store(access) => Some(access),
            Self::AtomicRmw(_, access) | Self::CmpXchg { access, .. } => Some(access),
            _ => None,
        }
    }

    /// Which operand of a load, a store or an atomic update is the address.
    pub fn address_position(self) -> Option<usize> {
        self.access().map(|_| usize::from(matches!(self, Self::Store(_))))
    }

    /// The word that starts it in LLVM's text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Binary(op) => op.name(),
            Self::Cast(op) => op.name(),
            Self::FNeg => "fneg",
            Self::Freeze => "freeze",
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Phi => "phi",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::Fence(..) => "fence",
            Self::Gep(_) => "getelementptr",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Call { .. } | Self::Machine { .. } => "call",
            Self::VaArg => "va_arg",
            Self::Ret => "ret",
            Self::Br | Self::CondBr => "br",
            Self::Switch => "switch",
            Self::Unreachable => "unreachable",
        }
    }
}
