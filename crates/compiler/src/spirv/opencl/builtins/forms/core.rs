//! The forms of the core instructions, and of those of extensions.

use spirv::Op;
use throughline_ir::{Module, Type, Value};

use super::{has_form, rules};
use crate::spirv::opencl::handles::Handle;

/// Whether a kernel can call this instruction.
pub fn is_callable(op: Op) -> bool {
    core_forms(op).is_some()
}

pub fn fits_core(module: &Module, op: Op, given: &[Type], operands: &[Value]) -> bool {
    let matrix = |&ty: &Type| Handle::element_of_matrix(module, ty);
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
        return fits_core(module, op, &given.iter().filter_map(matrix).collect::<Vec<_>>(), operands);
    }
    core_forms(op).is_some_and(|forms| has_form(module, given, forms) && rules::hold(module, op, given, operands))
}

/// The forms of a core instruction. `None` for one that a kernel cannot call.
fn core_forms(op: Op) -> Option<&'static str> {
    use Op::*;
    let between = |first: Op, last: Op| (first..=last).contains(&op);
    Some(match op {
        // The emitter checks the operands of constants, and `fits_core` those of a composite.
        SpecConstant | SpecConstantComposite | CompositeConstruct => "*",
        // `direct` has checked that this is an element of a cooperative matrix.
        AccessChain | InBoundsAccessChain => "ppn",
        CooperativeMatrixLoadKHR => "Cpw*",
        CooperativeMatrixStoreKHR => "-pCw*",
        CooperativeMatrixMulAddKHR => "CCCC CCCCw",
        CooperativeMatrixLengthKHR => "wC",
        MatrixTimesScalar => "TT_",
        ConstantSampler => "Snnn",
        Load => "Tr*",
        Store => "-tT*",
        CopyMemory => "-PP*",
        CopyObject => "NN",
        Bitcast => "N_",
        VectorExtractDynamic => "eVn",
        VectorInsertDynamic => "VVen",
        Image => "AB",
        SampledImage => "BAS",
        ImageSampleExplicitLod => "NB_w*",
        ImageRead => "NAc*",
        ImageWrite => "-AcN*",
        ImageQueryFormat | ImageQueryOrder | ImageQueryLevels | ImageQuerySamples => "nA",
        ImageQuerySizeLod => "cAw",
        ImageQuerySize => "cA",
        ConvertFToU | ConvertFToS => "If",
        ConvertSToF | ConvertUToF => "fI",
        UConvert | SConvert | SatConvertSToU | SatConvertUToS => "Ii",
        FConvert => "Tf",
        ConvertPtrToU => "np",
        ConvertUToPtr => "pn",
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
        _ if between(FOrdEqual, FUnordGreaterThanEqual) || between(LessOrGreater, Unordered) => "mFF",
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
        GetKernelWorkGroupSize | GetKernelPreferredWorkGroupSizeMultiple | GetKernelMaxNumSubgroups => "w_pww",
        GetKernelLocalSizeForSubgroupCount => "ww_pww",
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
        SubgroupImageMediaBlockReadINTEL => "NAcww",
        SubgroupImageMediaBlockWriteINTEL => "-AcwwN",
        SubgroupBlockPrefetchINTEL => "-Kw*",
        Subgroup2DBlockLoadINTEL | Subgroup2DBlockLoadTransformINTEL | Subgroup2DBlockLoadTransposeINTEL => {
            "-wwwwKnnncp"
        }
        Subgroup2DBlockStoreINTEL => "-wwwwpKnnnc",
        Subgroup2DBlockPrefetchINTEL => "-wwwwKnnnc",
        SubgroupMatrixMultiplyAccumulateINTEL => "Nw__N Nw__Nw",
        UCountLeadingZerosINTEL | UCountTrailingZerosINTEL => "II",
        _ if between(AbsISubINTEL, UMul32x16INTEL) => "III",
        BitwiseFunctionINTEL => "IIIIw",
        RoundFToTF32INTEL | ArithmeticFenceEXT => "FF",
        _ => return None,
    })
}
