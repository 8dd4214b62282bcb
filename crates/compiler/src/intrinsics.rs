//! LLVM's target-independent intrinsics, by name.

use smallvec::SmallVec;
use throughline_ir::edit::Builder;
use throughline_ir::{Align, AttributeValue, Body, GlobalId, Inst, Module, Op, Slot, Type, Value};

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident = $name:literal $(| $other:literal)*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Intrinsic { $($(#[$doc])* $variant,)* }

        impl Intrinsic {
            /// The name without the types of its overloads.
            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$variant => concat!("llvm.", $name),)* }
            }

            fn from_stem(stem: &str) -> Option<Self> {
                match stem { $($name $(| $other)* => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

intrinsics! {
    // Those that work lane by lane come first, up to `FpToUiSat`.
    Sqrt = "sqrt", Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan",
    Atan2 = "atan2", Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Pow = "pow", Powi = "powi",
    Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Log = "log", Log2 = "log2", Log10 = "log10", Ldexp = "ldexp",
    Fabs = "fabs", CopySign = "copysign", Floor = "floor", Ceil = "ceil", Trunc = "trunc", Rint = "rint",
    NearbyInt = "nearbyint", Round = "round", RoundEven = "roundeven", Canonicalize = "canonicalize",
    Lround = "lround" | "llround", Lrint = "lrint" | "llrint", Fma = "fma", FMulAdd = "fmuladd",
    MinNum = "minnum", MaxNum = "maxnum", Minimum = "minimum", Maximum = "maximum",
    MinimumNum = "minimumnum", MaximumNum = "maximumnum", IsFpClass = "is.fpclass",
    Ctlz = "ctlz", Cttz = "cttz", Ctpop = "ctpop", BitReverse = "bitreverse", Bswap = "bswap",
    SMin = "smin", SMax = "smax", UMin = "umin", UMax = "umax", Abs = "abs", SCmp = "scmp", UCmp = "ucmp",
    Fshl = "fshl", Fshr = "fshr", Clmul = "clmul",
    SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
    SShlSat = "sshl.sat", UShlSat = "ushl.sat", FpToSiSat = "fptosi.sat", FpToUiSat = "fptoui.sat",

    Frexp = "frexp", Modf = "modf", SinCos = "sincos",
    SAddOverflow = "sadd.with.overflow", UAddOverflow = "uadd.with.overflow",
    SSubOverflow = "ssub.with.overflow", USubOverflow = "usub.with.overflow",
    SMulOverflow = "smul.with.overflow", UMulOverflow = "umul.with.overflow",
    FromFp16 = "convert.from.fp16", ToFp16 = "convert.to.fp16",
    /// Any of the family. The rest of its name says which operation it is.
    Constrained = "experimental.constrained",

    ReduceAdd = "vector.reduce.add" | "experimental.vector.reduce.add",
    ReduceMul = "vector.reduce.mul" | "experimental.vector.reduce.mul",
    ReduceAnd = "vector.reduce.and" | "experimental.vector.reduce.and",
    ReduceOr = "vector.reduce.or" | "experimental.vector.reduce.or",
    ReduceXor = "vector.reduce.xor" | "experimental.vector.reduce.xor",
    ReduceSMin = "vector.reduce.smin" | "experimental.vector.reduce.smin",
    ReduceSMax = "vector.reduce.smax" | "experimental.vector.reduce.smax",
    ReduceUMin = "vector.reduce.umin" | "experimental.vector.reduce.umin",
    ReduceUMax = "vector.reduce.umax" | "experimental.vector.reduce.umax",
    ReduceFAdd = "vector.reduce.fadd" | "experimental.vector.reduce.v2.fadd",
    ReduceFMul = "vector.reduce.fmul" | "experimental.vector.reduce.v2.fmul",
    ReduceFMin = "vector.reduce.fmin" | "experimental.vector.reduce.fmin",
    ReduceFMax = "vector.reduce.fmax" | "experimental.vector.reduce.fmax",
    ReduceFMinimum = "vector.reduce.fminimum", ReduceFMaximum = "vector.reduce.fmaximum",
    VectorReverse = "vector.reverse" | "experimental.vector.reverse",
    VectorExtract = "vector.extract" | "experimental.vector.extract",
    VectorInsert = "vector.insert" | "experimental.vector.insert",
    MatrixMultiply = "matrix.multiply", MatrixTranspose = "matrix.transpose",
    MaskedLoad = "masked.load", MaskedStore = "masked.store",
    MaskedGather = "masked.gather", MaskedScatter = "masked.scatter",

    /// Also `memcpy.inline`.
    Memcpy = "memcpy",
    Memmove = "memmove",
    /// Also `memset.inline`.
    Memset = "memset",
    PtrMask = "ptrmask", ObjectSize = "objectsize", IsConstant = "is.constant",
    StackSave = "stacksave", StackRestore = "stackrestore",
    Trap = "trap" | "ubsantrap", DebugTrap = "debugtrap",
    ConvergenceEntry = "experimental.convergence.entry", ConvergenceAnchor = "experimental.convergence.anchor",
    ConvergenceLoop = "experimental.convergence.loop",

    // These give their first argument back.
    /// Also `expect.with.probability`.
    Expect = "expect",
    Annotation = "annotation", PtrAnnotation = "ptr.annotation", ArithmeticFence = "arithmetic.fence",
    Copy = "ssa.copy" | "launder.invariant.group" | "strip.invariant.group" | "threadlocal.address",

    // These are hints, whose removal changes no result.
    LifetimeStart = "lifetime.start", LifetimeEnd = "lifetime.end",
    InvariantStart = "invariant.start", InvariantEnd = "invariant.end",
    Assume = "assume", Prefetch = "prefetch", VarAnnotation = "var.annotation",
    NoAliasScope = "experimental.noalias.scope.decl",
    DoNothing = "donothing" | "sideeffect" | "fake.use" | "pseudoprobe" | "codeview.annotation"
        | "instrprof.increment" | "instrprof.value.profile",
}

impl Intrinsic {
    /// The intrinsic with this full name, such as `llvm.fabs.v4f32`.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("llvm.")?;
        // These only look like overloads of shorter names.
        if name.starts_with("memset.pattern") || name.contains(".element.unordered.") || name.contains(".last.active") {
            return None;
        }
        // No stem is the start of another, and none has more than five parts.
        let ends = name.match_indices('.').map(|(end, _)| end).chain([name.len()]);
        ends.take(5).find_map(|end| Self::from_stem(&name[..end]))
    }

    /// The intrinsic that this function is.
    pub(crate) fn of(module: &Module, function: GlobalId) -> Option<Self> {
        let name = &module.strings[module[function].name];
        if name.starts_with(b"llvm.") { Self::from_name(std::str::from_utf8(name).ok()?) } else { None }
    }

    /// Whether each lane of its result depends only on the same lane of its arguments.
    pub(crate) fn is_elementwise(self) -> bool {
        self <= Self::FpToUiSat
    }

    /// Whether it only computes a value from its arguments.
    pub(crate) fn is_pure(self) -> bool {
        (self <= Self::MatrixTranspose && self != Self::Constrained)
            || matches!(self, Self::PtrMask | Self::ObjectSize | Self::IsConstant | Self::Expect)
    }

    pub(crate) fn returns_first_argument(self) -> bool {
        (Self::Expect..=Self::Copy).contains(&self)
    }

    pub(crate) fn is_hint(self) -> bool {
        self >= Self::LifetimeStart
    }

    pub(crate) fn is_convergence_token(self) -> bool {
        matches!(self, Self::ConvergenceEntry | Self::ConvergenceAnchor | Self::ConvergenceLoop)
    }

    /// Adds a call of an element-wise intrinsic, or of another that is overloaded on its first argument.
    pub(crate) fn call(self, build: &mut Builder, result: Type, arguments: &[Value]) -> Value {
        let first = build.type_of(arguments[0]);
        let overloads: SmallVec<[Type; 2]> = match self {
            Self::Powi | Self::Ldexp => [first, build.type_of(arguments[1])].into(),
            Self::Lround | Self::Lrint | Self::SCmp | Self::UCmp | Self::FpToSiSat | Self::FpToUiSat => {
                [result, first].into()
            }
            _ => SmallVec::from_slice(&[first]),
        };
        build.intrinsic(self.name(), &overloads, result, arguments)
    }
}

/// Checking calls, since a module may declare an intrinsic with any types at all.
impl Intrinsic {
    /// A letter for the result and one for each argument, in each form that the intrinsic has.
    ///
    /// `F`, `I`, `P` and `T` all stand for one type: of floats, integers or pointers, or any.
    /// `f`, `i` and `m` are floats, integers and booleans with as many lanes as that has.
    /// `e` is one of its lanes, `v` a vector of such, `q` a vector of as many pointers, and `V` says
    /// that it is a vector. `2` is a pair of it, `o` it and a flag, and `x` it and an exponent.
    /// `n` is one integer, `b` a byte, `p` one pointer, `-` is void, and `*` ends the check.
    fn forms(self) -> &'static [&'static str] {
        use Intrinsic::*;
        match self {
            Atan2 | Pow | CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => &["FFF"],
            Fma | FMulAdd => &["FFFF"],
            Powi => &["FFn"],
            Ldexp => &["FFi", "FFn"],
            Lround | Lrint | FpToSiSat | FpToUiSat | ToFp16 => &["iF"],
            FromFp16 => &["fI"],
            IsFpClass => &["mFn"],
            Ctlz | Cttz | Abs => &["IIn"],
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
            _ if self.returns_first_argument() => &["TT*"],
            _ => &["*"],
        }
    }

    /// Whether a call has types that this intrinsic can have.
    pub(crate) fn fits(self, module: &Module, body: &Body, call: Inst) -> bool {
        let arguments = body.arguments(call).iter().map(|&argument| module.type_of(body, argument));
        let given: SmallVec<[Type; 8]> = [body[call].ty].into_iter().chain(arguments).collect();
        let types = &module.types;
        let has_form = |form: &str| {
            let pairs = || form.bytes().take_while(|&letter| letter != b'*').zip(given.iter().copied());
            let main = pairs().find(|pair| pair.0.is_ascii_uppercase()).map_or(Type::VOID, |pair| pair.1);
            let is_shaped = |ty: Type| types.lanes(ty) == types.lanes(main);
            let second = |ty: Type| match types.fields(ty) {
                Some(&[first, second]) if first == main && is_shaped(second) => second,
                _ => Type::VOID,
            };
            let fits = |(letter, ty): (u8, Type)| match letter {
                b'F' => ty == main && types.float_kind(ty).is_some(),
                b'I' => ty == main && types.int_bits(ty).is_some(),
                b'P' => ty == main && types.space(ty).is_some(),
                b'V' => ty == main && types.lanes(ty).is_some(),
                b'T' => ty == main,
                b'f' => is_shaped(ty) && types.float_kind(ty).is_some(),
                b'i' => is_shaped(ty) && types.int_bits(ty).is_some(),
                b'm' => is_shaped(ty) && types.int_bits(ty) == Some(1),
                b'q' => is_shaped(ty) && types.space(ty).is_some(),
                b'e' => ty == types.scalar(main),
                b'v' => types.lanes(ty).is_some() && types.scalar(ty) == types.scalar(main),
                b'2' => second(ty) == main,
                b'o' => types.int_bits(second(ty)) == Some(1),
                b'x' => types.int_bits(second(ty)).is_some(),
                b'n' => types.lanes(ty).is_none() && types.int_bits(ty).is_some(),
                b'b' => ty == Type::I8,
                b'p' => types.is_pointer(ty),
                _ => ty == Type::VOID,
            };
            let has_count = form.strip_suffix('*').map_or(given.len() == form.len(), |form| given.len() >= form.len());
            has_count && pairs().all(fits)
        };
        self.forms().iter().any(|form| has_form(form))
    }
}

/// The `align` attribute of an argument of a call, or 1.
pub(crate) fn argument_align(module: &Module, body: &Body, call: Inst, position: usize) -> Align {
    let Op::Call { site, .. } = body[call].op else { return Align::ONE };
    match module.attribute(module.call_sites[site].attributes, Slot::Param(position), "align") {
        Some(AttributeValue::Int(bytes)) => Align::new(bytes).max(Align::ONE),
        _ => Align::ONE,
    }
}

/// Adds a call of `memcpy`. Both sides have this alignment.
pub(crate) fn copy_memory(build: &mut Builder, target: Value, source: Value, bytes: u64, align: Align) {
    let [target, source] = [target, source].map(|side| build.pointer_as(side, Type::I8));
    let arguments = [target, source, build.int(Type::I32, bytes), build.module().bool(false)];
    let overloads = [build.type_of(target), build.type_of(source), Type::I32];
    let call = build.intrinsic(Intrinsic::Memcpy.name(), &overloads, Type::VOID, &arguments).inst();
    if let Op::Call { site, bundled } = build.edit[call].op {
        let (module, align) = (build.module(), align.bytes().map(AttributeValue::Int));
        let mut info = module.call_sites[site];
        for position in 0..2 {
            info.attributes = module.with_attribute(info.attributes, Slot::Param(position), "align", align);
        }
        let site = module.call_sites.intern(info);
        build.edit.set_op(call, Op::Call { site, bundled });
    }
}

/// A call of `memcpy`, `memmove` or `memset`.
pub(crate) struct MemoryCall {
    pub target: Value,
    /// An address, or the byte to fill with.
    pub source: Value,
    pub length: Value,
    pub target_align: Align,
    pub source_align: Align,
    pub is_fill: bool,
    pub volatile: bool,
}

impl MemoryCall {
    /// The call must fit the intrinsic.
    pub(crate) fn read(module: &Module, body: &Body, call: Inst, intrinsic: Intrinsic) -> Self {
        let (arguments, is_fill) = (body.arguments(call), intrinsic == Intrinsic::Memset);
        // Before LLVM 7, an argument gives one alignment for both sides.
        let shared = module.as_u64(arguments[3]).filter(|_| arguments.len() == 5).map_or(Align::ONE, Align::new);
        let [target_align, source_align] =
            [0, usize::from(!is_fill)].map(|position| argument_align(module, body, call, position).max(shared));
        let volatile = !module.is_zero(arguments[arguments.len() - 1]);
        let (target, source, length) = (arguments[0], arguments[1], arguments[2]);
        Self { target, source, length, target_align, source_align, is_fill, volatile }
    }
}

#[cfg(test)]
mod tests {
    use super::Intrinsic;

    #[test]
    fn names_are_found_without_their_overloads() {
        assert_eq!(Intrinsic::from_name("llvm.exp2.v4f32"), Some(Intrinsic::Exp2));
        assert_eq!(Intrinsic::from_name("llvm.trap"), Some(Intrinsic::Trap));
        assert_eq!(Intrinsic::from_name("llvm.memcpy.inline.p1.p1.i64"), Some(Intrinsic::Memcpy));
        assert_eq!(Intrinsic::from_name("llvm.experimental.vector.reduce.v2.fadd.f32"), Some(Intrinsic::ReduceFAdd));
        assert_eq!(Intrinsic::from_name("llvm.memcpy.element.unordered.atomic.p0.p0.i32"), None);
        assert_eq!(Intrinsic::from_name("llvm.spv.thread.id"), None);
    }
}
