//! The types that SPIR-V's instructions take and give, which its grammar does not say. A module may
//! declare a builtin with any types at all.

use spirv::{Op, OpenclStd100Op as Library};
use throughline_ir::{FloatKind, Module, Type, TypeKind};

use crate::spirv::opencl::handles::Handle;
use crate::spirv::opencl::space;

/// Whether `given`, a result and then the operands, has one of the forms in `forms`.
///
/// Beside the letters of [`Types::have_form`](throughline_ir::Types::have_form), in which an integer
/// is never a boolean here:
///
/// | Letters | What they stand for |
/// |---|---|
/// | `c d` | Any integers, and any floats. |
/// | `j h z` | Integers with the main type's lanes: as wide as it, half as wide, or of 32 bits. |
/// | `s u` | A `size_t`, and a `<4 x i32>`. |
/// | `r t y` | A pointer to the main type, one that can be written, and such a one to `z`. |
/// | `l H` | A pointer to one lane of the main type, and to a `half`. |
/// | `G K` | A generic pointer, and a global one. |
/// | `A B S` | An image, a sampled image and a sampler. |
/// | `E D Q L R` | An event, a device event, a queue, a pipe and a reservation. |
fn has_form(module: &Module, given: &[Type], forms: &str) -> bool {
    let types = &module.types;
    let other = |letter: u8, ty: Type, main: Type| {
        let int_bits = |ty: Type| types.int_bits(ty).filter(|_| types.lanes(ty) == types.lanes(main));
        let is_writable = || types.space(ty) != Some(space::CONSTANT);
        let is_plain = |op: Op| Handle::of(module, ty) == Some(Handle::Plain(op));
        match letter {
            b'c' => types.int_bits(ty).is_some(),
            b'd' => types.float_kind(ty).is_some(),
            b'j' => int_bits(ty).is_some() && int_bits(ty) == types.scalar_bits(main),
            b'h' => int_bits(ty).is_some_and(|bits| Some(2 * bits) == types.scalar_bits(main)),
            b'z' => int_bits(ty) == Some(32),
            b's' => types[ty] == TypeKind::Int(module.layout.pointer_bits(space::GLOBAL)),
            b'u' => types[ty] == TypeKind::Vector { element: Type::I32, len: 4 },
            b'r' => types.pointee(ty) == Some(main),
            b't' => types.pointee(ty) == Some(main) && is_writable(),
            b'y' => types.pointee(ty).and_then(int_bits) == Some(32) && is_writable(),
            b'l' => types.pointee(ty) == Some(types.scalar(main)),
            b'H' => types.pointee(ty) == Some(Type::F16),
            b'G' => types.is_pointer(ty) && types.space(ty) == Some(space::GENERIC),
            b'K' => types.is_pointer(ty) && types.space(ty) == Some(space::GLOBAL),
            b'A' => matches!(Handle::of(module, ty), Some(Handle::Image(_))),
            b'B' => matches!(Handle::of(module, ty), Some(Handle::SampledImage(_))),
            b'L' => matches!(Handle::of(module, ty), Some(Handle::Pipe(_))),
            b'S' => is_plain(Op::TypeSampler),
            b'E' => is_plain(Op::TypeEvent),
            b'D' => is_plain(Op::TypeDeviceEvent),
            b'Q' => is_plain(Op::TypeQueue),
            _ => is_plain(Op::TypeReserveId),
        }
    };
    let is_misused = |(letter, &ty): (u8, &Type)| match letter {
        b'I' | b'i' | b'n' | b'c' | b'j' => types.scalar(ty) == Type::I1,
        b'F' | b'N' | b'd' => types.float_kind(ty) == Some(FloatKind::BFloat),
        b'p' | b'r' | b't' | b'G' | b'K' => Handle::of(module, ty).is_some(),
        _ => false,
    };
    forms.split(' ').any(|form| types.have_form(given, form, other) && !form.bytes().zip(given).any(is_misused))
}

/// The forms of a core instruction. `None` for one that a kernel cannot call.
fn core_forms(op: Op) -> Option<&'static str> {
    use Op::*;
    let between = |first: Op, last: Op| (first..=last).contains(&op);
    Some(match op {
        // The emitter checks the operands of constants, and `direct` those of an element's address.
        SpecConstant | SpecConstantComposite | AccessChain | InBoundsAccessChain => "*",
        ConstantSampler => "Snnn",
        Load => "Tr*",
        Store => "-tT*",
        CopyObject => "NN",
        SampledImage => "BAS",
        ImageSampleExplicitLod => "NB_w*",
        ImageRead => "NAc*",
        ImageWrite => "-AcN*",
        ImageQueryFormat | ImageQueryOrder | ImageQueryLevels | ImageQuerySamples => "nA",
        ImageQuerySizeLod => "cAn",
        ImageQuerySize => "cA",
        ConvertFToU | ConvertFToS => "If",
        ConvertSToF | ConvertUToF => "fI",
        UConvert | SConvert | SatConvertSToU | SatConvertUToS => "Ii",
        FConvert => "Tf",
        ConvertPtrToU => "np",
        GenericCastToPtrExplicit => "pGw",
        SNegate | Not | BitReverse => "II",
        BitCount => "Ii",
        FNegate => "FF",
        IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod | BitwiseOr | BitwiseXor | BitwiseAnd => "III",
        FAdd | FSub | FMul | FDiv | FRem | FMod => "FFF",
        ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical => "IIi",
        VectorTimesScalar => "FFe",
        Dot => "eVV",
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => "2II",
        Any | All => "kM",
        IsNan | IsInf | IsFinite | IsNormal | SignBitSet => "mF",
        LogicalNot => "MM",
        LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd => "MMM",
        Select => "NmNN",
        _ if between(IEqual, SLessThanEqual) => "mII",
        _ if between(FOrdEqual, FUnordGreaterThanEqual) || between(Ordered, Unordered) => "mFF",
        BitFieldInsert => "IIInn",
        BitFieldSExtract | BitFieldUExtract => "IInn",
        ControlBarrier | ControlBarrierArriveINTEL | ControlBarrierWaitINTEL => "-www",
        MemoryBarrier => "-ww",
        // The emitter checks the type of an atomic value.
        AtomicLoad | AtomicIIncrement | AtomicIDecrement => "Ttww",
        AtomicStore => "-twwT",
        AtomicCompareExchange | AtomicCompareExchangeWeak => "TtwwwTT",
        AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => "TtwwT",
        _ if between(AtomicExchange, AtomicXor) => "TtwwT",
        AtomicFlagTestAndSet => "kpww",
        AtomicFlagClear => "-pww",
        GroupAsyncCopy => "EwppssE",
        GroupWaitEvents => "-wwp",
        GenericPtrMemSemantics => "wG",
        PtrEqual | PtrNotEqual => "kPP",
        PtrDiff => "nPP",
        GroupAll | GroupAny | GroupNonUniformAll | GroupNonUniformAny => "kwk",
        GroupBroadcast => "NwNc",
        GroupIAdd | GroupUMin | GroupSMin | GroupUMax | GroupSMax => "IwnI",
        GroupIMulKHR | GroupBitwiseAndKHR | GroupBitwiseOrKHR | GroupBitwiseXorKHR => "IwnI",
        GroupFAdd | GroupFMin | GroupFMax | GroupFMulKHR => "FwnF",
        GroupLogicalAndKHR | GroupLogicalOrKHR | GroupLogicalXorKHR => "MwnM",
        GroupNonUniformElect => "kw",
        GroupNonUniformAllEqual => "kwN",
        GroupNonUniformBroadcastFirst => "NwN",
        GroupNonUniformBroadcast | GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => "NwNn",
        _ if between(GroupNonUniformShuffle, GroupNonUniformShuffleDown) => "NwNn",
        GroupNonUniformRotateKHR => "NwNn NwNnn",
        GroupNonUniformBallot => "uwk",
        GroupNonUniformInverseBallot => "kwu",
        GroupNonUniformBallotBitExtract => "kwun",
        GroupNonUniformBallotBitCount => "nwnu",
        GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => "nwu",
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => "FwnF FwnFn",
        _ if between(GroupNonUniformIAdd, GroupNonUniformBitwiseXor) => "IwnI IwnIn",
        _ if between(GroupNonUniformLogicalAnd, GroupNonUniformLogicalXor) => "MwnM MwnMn",
        ReadPipe | WritePipe => "wLGww",
        ReservedReadPipe | ReservedWritePipe => "wLRwGww",
        ReserveReadPipePackets | ReserveWritePipePackets => "RLwww",
        GroupReserveReadPipePackets | GroupReserveWritePipePackets => "RwLwww",
        CommitReadPipe | CommitWritePipe => "-LRww",
        GroupCommitReadPipe | GroupCommitWritePipe => "-wLRww",
        IsValidReserveId => "kR",
        GetNumPipePackets | GetMaxPipePackets => "wLww",
        EnqueueMarker => "wQwpp",
        EnqueueKernel => "wQw_wpp_pww*",
        GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize => "w__pww",
        GetKernelWorkGroupSize | GetKernelPreferredWorkGroupSizeMultiple => "w_pww",
        RetainEvent | ReleaseEvent => "-D",
        CreateUserEvent => "D",
        IsValidEvent => "kD",
        SetUserEventStatus => "-Dw",
        CaptureEventProfilingInfo => "-DwK",
        GetDefaultQueue => "Q",
        BuildNDRange => "_TTT",
        SDot | UDot | SUDot => "nVV nwwn",
        SDotAccSat | UDotAccSat | SUDotAccSat => "nVVn nwwnn",
        ReadClockKHR => "cw",
        AssumeTrueKHR => "-k",
        ExpectKHR => "III MMM",
        ConvertFToBF16INTEL => "iF",
        ConvertBF16ToFINTEL => "Fi",
        SubgroupShuffleINTEL | SubgroupShuffleXorINTEL => "NNw",
        SubgroupShuffleDownINTEL | SubgroupShuffleUpINTEL => "NNNw",
        SubgroupBlockReadINTEL => "Nl",
        SubgroupBlockWriteINTEL => "-lN",
        SubgroupImageBlockReadINTEL => "NAc",
        SubgroupImageBlockWriteINTEL => "-AcN",
        _ => return None,
    })
}

/// What a core instruction needs beyond its form.
fn core_rules_hold(module: &Module, op: Op, given: &[Type]) -> bool {
    use Op::*;
    let types = &module.types;
    let lanes = |position: usize| types.lanes(given[position]).unwrap_or(1);
    let bits = |position: usize| types.scalar_bits(given[position]);
    match op {
        UConvert | SConvert => bits(0) != bits(1),
        FConvert => bits(0).is_some() && types.int_bits(given[0]).is_none() && given[0] != given[1],
        Any | All | VectorTimesScalar => lanes(1) > 1,
        Dot => types.float_kind(given[0]).is_some_and(|kind| kind != FloatKind::BFloat),
        SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => {
            let is_accumulated = op >= SDotAccSat;
            let input_bits = if lanes(1) == 1 { Some(8) } else { types.int_bits(given[1]).filter(|&bits| bits > 1) };
            input_bits.is_some() && bits(0) >= input_bits && (!is_accumulated || given[3] == given[0])
        }
        GroupBroadcast => lanes(3) <= 3,
        GroupAsyncCopy => {
            let spaces = [2, 3].map(|position| types.space(given[position]));
            let element = types.pointee(given[2]).filter(|&element| types.scalar_bits(element) > Some(1));
            let sides = [[space::GLOBAL, space::LOCAL], [space::LOCAL, space::GLOBAL]];
            element.is_some() && element == types.pointee(given[3]) && sides.iter().any(|both| both.map(Some) == spaces)
        }
        ReadClockKHR => module.bits_of(given[0]) == 64 && bits(0) >= Some(32),
        ConvertFToBF16INTEL => (bits(0), bits(1)) == (Some(16), Some(32)),
        ConvertBF16ToFINTEL => (bits(0), bits(1)) == (Some(32), Some(16)),
        _ if (SampledImage..=ImageQuerySamples).contains(&op) => image_rules_hold(module, op, given),
        _ => true,
    }
}

fn image_rules_hold(module: &Module, op: Op, given: &[Type]) -> bool {
    let types = &module.types;
    let Some(Handle::Image(image) | Handle::SampledImage(image)) = Handle::of(module, given[1]) else { return false };
    let lanes = |position: usize| types.lanes(given[position]).unwrap_or(1);
    let numbers = image.dimensions() + u32::from(image.is_arrayed());
    let is_texel = |position: usize| {
        let channel = types.scalar(given[position]);
        channel != Type::I1 && (image.texel == Type::VOID || image.texel == channel)
    };
    let has_coordinates = || lanes(2) >= numbers && types.scalar_bits(given[2]) == Some(32);
    match op {
        Op::SampledImage => Handle::of(module, given[0]) == Some(Handle::SampledImage(image)) && image.has_levels(),
        Op::ImageSampleExplicitLod => is_texel(0) && lanes(0) == 4 && has_coordinates() && image.has_levels(),
        Op::ImageRead => is_texel(0) && has_coordinates(),
        Op::ImageWrite => is_texel(3) && has_coordinates(),
        Op::ImageQuerySize => lanes(0) == numbers,
        Op::ImageQuerySizeLod => lanes(0) == numbers && image.has_levels(),
        Op::ImageQueryLevels => image.has_levels(),
        Op::ImageQuerySamples => image.is_multisampled(),
        _ => true,
    }
}

/// Whether a kernel can call this instruction. The forms of most vendors' own are not known here.
pub(super) fn is_callable(op: Op) -> bool {
    core_forms(op).is_some() || op == Op::CompositeConstruct || is_extension(op)
}

fn is_extension(op: Op) -> bool {
    op as u32 >= 4096
}

pub(super) fn fits_core(module: &Module, op: Op, given: &[Type]) -> bool {
    let matrix = |&ty: &Type| match Handle::of(module, ty) {
        Some(Handle::Matrix(element, _)) => Some(element),
        _ => None,
    };
    if op == Op::CompositeConstruct {
        let members = (0..).map(|index| module.types.member(given[0], index));
        let is_whole = module.types.member_count(given[0]) == Some(given.len() as u64 - 1);
        let is_plain = |(&ty, member): (&Type, Option<Type>)| member == Some(ty) && !module.types.is_pointer(ty);
        return matrix(&given[0])
            .map_or(is_whole && given[1..].iter().zip(members).all(is_plain), |element| given[1..] == [element]);
    }
    // Arithmetic on cooperative matrices has the forms that it has on their elements.
    let is_arithmetic = (Op::ConvertFToU..=Op::FDiv).contains(&op);
    if is_arithmetic && given.iter().all(|ty| matrix(ty).is_some()) {
        return fits_core(module, op, &given.iter().filter_map(matrix).collect::<Vec<_>>());
    }
    match core_forms(op) {
        Some(forms) => has_form(module, given, forms) && core_rules_hold(module, op, given),
        None => is_extension(op),
    }
}

pub(super) fn fits_library(module: &Module, instruction: Library, given: &[Type]) -> bool {
    use Library::*;
    let forms = match instruction {
        fract | modf | sincos => "FFt",
        frexp | lgamma_r => "FFy",
        remquo => "FFFy",
        ldexp | pown | rootn => "FFz",
        ilogb => "zF",
        nan => "Fj",
        length | fast_length => "eF",
        distance | fast_distance => "eFF",
        u_upsample | s_upsample => "Ihh",
        bitselect => "IIII FFFF",
        select => "IIIj FFFj",
        shuffle => "Vvj",
        shuffle2 => "Vvvj",
        vloadn => "Vslw",
        vstoren => "-Vsl",
        vload_half => "FsH",
        vload_halfn | vloada_halfn => "FsHw",
        vstore_half | vstore_halfn | vstorea_halfn => "-FsH",
        vstore_half_r | vstore_halfn_r | vstorea_halfn_r => "-FsHw",
        printf => "wp*",
        prefetch => "-Ks",
        _ if instruction <= fast_normalize => "FF FFF FFFF",
        _ => "II III IIII",
    };
    if !has_form(module, given, forms) {
        return false;
    }
    let types = &module.types;
    let main = given[usize::from(given[0] == Type::VOID || forms.starts_with('e'))];
    let (lanes, bits) = (types.lanes(main).unwrap_or(1), types.scalar_bits(main).unwrap_or(0));
    let is_writable = || types.space(given[3]) != Some(space::CONSTANT);
    match instruction {
        cross => matches!(lanes, 3 | 4),
        length | fast_length | distance | fast_distance | normalize | fast_normalize => lanes <= 4,
        s_mad24 | u_mad24 | s_mul24 | u_mul24 => bits == 32,
        shuffle => lanes != 3 && types.lanes(given[1]) != Some(3),
        shuffle2 => lanes != 3 && types.lanes(given[1]) != Some(3) && given[1] == given[2],
        vloadn => bits > 1,
        vstoren => bits > 1 && is_writable(),
        vload_half => lanes == 1,
        vload_halfn | vloada_halfn => lanes > 1,
        vstore_half | vstore_half_r => lanes == 1 && bits > 16 && is_writable(),
        vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => lanes > 1 && bits > 16 && is_writable(),
        prefetch => types.pointee(main).is_some_and(|element| types.scalar_bits(element) > Some(1)),
        _ => true,
    }
}
