//! The forms of the core instructions, and of those of extensions.

use spirv::Op;
use throughline_ir::{Module, Type, Value};

use super::kinds::*;
use super::rules;
use crate::source::Handle;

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
    if op == Op::Bitcast
        && let &[to, from] = given
        && let [Some(Handle::Matrix(to, shape)), Some(Handle::Matrix(from, other))] =
            [to, from].map(|ty| Handle::of(module, ty))
    {
        return shape == other && module.bits_of(to) == module.bits_of(from);
    }
    if is_arithmetic && given.iter().all(|ty| matrix(ty).is_some()) {
        return fits_core(module, op, &given.iter().filter_map(matrix).collect::<Vec<_>>(), operands);
    }
    core_forms(op).is_some_and(|forms| has_form(module, given, forms) && rules::hold(module, op, given, operands))
}

/// The forms of a core instruction. `None` for one that a kernel cannot call.
fn core_forms(op: Op) -> Option<Forms> {
    use Op::*;
    let between = |first: Op, last: Op| (first..=last).contains(&op);
    Some(match op {
        // The emitter checks the operands of constants, and `fits_core` those of a composite.
        SpecConstant | SpecConstantComposite | CompositeConstruct => &[&[REST]],
        // `matrices` has checked that this is an element of a cooperative matrix.
        AccessChain | InBoundsAccessChain => &[&[POINTER, POINTER, INT]],
        CooperativeMatrixLoadKHR => &[&[MATRIX, POINTER, WORD, REST]],
        CooperativeMatrixStoreKHR => &[&[VOID, POINTER, MATRIX, WORD, REST]],
        CooperativeMatrixMulAddKHR => &[&[MATRIX, MATRIX, MATRIX, MATRIX], &[MATRIX, MATRIX, MATRIX, MATRIX, WORD]],
        CooperativeMatrixLengthKHR => &[&[WORD, MATRIX]],
        MatrixTimesScalar => &[&[MAIN, MAIN, ANY]],
        ConstantSampler => &[&[SAMPLER, INT, INT, INT]],
        Load => &[&[MAIN, READS_MAIN, REST]],
        Store => &[&[VOID, WRITES_MAIN, MAIN, REST]],
        CopyMemory => &[&[VOID, POINTERS, POINTERS, REST]],
        CopyObject => &[&[NUMBERS, NUMBERS]],
        Bitcast => &[&[NUMBERS, ANY]],
        VectorExtractDynamic => &[&[LANE, VECTOR, INT]],
        VectorInsertDynamic => &[&[VECTOR, VECTOR, LANE, INT]],
        ConvertHandleToImageINTEL => &[&[IMAGE, SIZE]],
        ConvertHandleToSamplerINTEL => &[&[SAMPLER, SIZE]],
        ConvertHandleToSampledImageINTEL => &[&[SAMPLED_IMAGE, SIZE]],
        Image => &[&[IMAGE, SAMPLED_IMAGE]],
        SampledImage => &[&[SAMPLED_IMAGE, IMAGE, SAMPLER]],
        ImageSampleExplicitLod => &[&[NUMBERS, SAMPLED_IMAGE, ANY, WORD, REST]],
        ImageRead => &[&[NUMBERS, IMAGE, ANY_INTS, REST]],
        ImageWrite => &[&[VOID, IMAGE, ANY_INTS, NUMBERS, REST]],
        ImageQueryFormat | ImageQueryOrder | ImageQueryLevels | ImageQuerySamples => &[&[INT, IMAGE]],
        ImageQuerySizeLod => &[&[ANY_INTS, IMAGE, WORD]],
        ImageQuerySize => &[&[ANY_INTS, IMAGE]],
        ConvertFToU | ConvertFToS => &[&[INTS, FLOAT_LANES]],
        ConvertSToF | ConvertUToF => &[&[FLOAT_LANES, INTS]],
        UConvert | SConvert | SatConvertSToU | SatConvertUToS => &[&[INTS, INT_LANES]],
        FConvert => &[&[MAIN, FLOAT_LANES]],
        ConvertPtrToU => &[&[INT, POINTER]],
        ConvertUToPtr => &[&[POINTER, INT]],
        GenericCastToPtrExplicit => &[&[POINTER, GENERIC_POINTER, WORD]],
        SNegate | Not | BitReverse => &[&[INTS, INTS]],
        BitCount => &[&[INTS, INT_LANES]],
        FNegate => &[&[FLOATS, FLOATS]],
        IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod | BitwiseOr | BitwiseXor | BitwiseAnd => {
            &[&[INTS, INTS, INTS]]
        }
        FAdd | FSub | FMul | FDiv | FRem | FMod => &[&[FLOATS, FLOATS, FLOATS]],
        ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical => &[&[INTS, INTS, INT_LANES]],
        VectorTimesScalar => &[&[FLOATS, FLOATS, LANE]],
        Dot => &[&[LANE, VECTOR, VECTOR]],
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => &[&[PAIR, INTS, INTS]],
        Any | All => &[&[BOOL, BOOLS]],
        IsNan | IsInf | IsFinite | IsNormal | SignBitSet => &[&[BOOL_LANES, FLOATS]],
        LogicalNot => &[&[BOOLS, BOOLS]],
        LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd => &[&[BOOLS, BOOLS, BOOLS]],
        Select => &[&[NUMBERS, BOOL_LANES, NUMBERS, NUMBERS]],
        _ if between(IEqual, SLessThanEqual) => &[&[BOOL_LANES, INTS, INTS]],
        _ if between(FOrdEqual, FUnordGreaterThanEqual) || between(LessOrGreater, Unordered) => {
            &[&[BOOL_LANES, FLOATS, FLOATS]]
        }
        BitFieldInsert => &[&[INTS, INTS, INTS, INT, INT]],
        BitFieldSExtract | BitFieldUExtract => &[&[INTS, INTS, INT, INT]],
        ControlBarrier | ControlBarrierArriveINTEL | ControlBarrierWaitINTEL => &[&[VOID, WORD, WORD, WORD]],
        MemoryBarrier => &[&[VOID, WORD, WORD]],
        // The emitter checks the type of an atomic value.
        AtomicLoad | AtomicIIncrement | AtomicIDecrement => &[&[MAIN, WRITES_MAIN, WORD, WORD]],
        AtomicStore => &[&[VOID, WRITES_MAIN, WORD, WORD, MAIN]],
        AtomicCompareExchange | AtomicCompareExchangeWeak => &[&[MAIN, WRITES_MAIN, WORD, WORD, WORD, MAIN, MAIN]],
        AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => &[&[MAIN, WRITES_MAIN, WORD, WORD, MAIN]],
        _ if between(AtomicExchange, AtomicXor) => &[&[MAIN, WRITES_MAIN, WORD, WORD, MAIN]],
        AtomicFlagTestAndSet => &[&[BOOL, POINTER, WORD, WORD]],
        AtomicFlagClear => &[&[VOID, POINTER, WORD, WORD]],
        GroupAsyncCopy => &[&[EVENT, WORD, POINTER, POINTER, SIZE, SIZE, EVENT]],
        GroupWaitEvents => &[&[VOID, WORD, WORD, POINTER]],
        GenericPtrMemSemantics => &[&[WORD, GENERIC_POINTER]],
        PtrEqual | PtrNotEqual => &[&[BOOL, POINTERS, POINTERS]],
        PtrDiff => &[&[INT, POINTERS, POINTERS]],
        GroupAll | GroupAny | GroupNonUniformAll | GroupNonUniformAny => &[&[BOOL, WORD, BOOL]],
        GroupBroadcast => &[&[NUMBERS, WORD, NUMBERS, ANY_INTS]],
        GroupIAdd | GroupUMin | GroupSMin | GroupUMax | GroupSMax => &[&[INTS, WORD, INT, INTS]],
        GroupIMulKHR | GroupBitwiseAndKHR | GroupBitwiseOrKHR | GroupBitwiseXorKHR => &[&[INTS, WORD, INT, INTS]],
        GroupFAdd | GroupFMin | GroupFMax | GroupFMulKHR => &[&[FLOATS, WORD, INT, FLOATS]],
        GroupLogicalAndKHR | GroupLogicalOrKHR | GroupLogicalXorKHR => &[&[BOOLS, WORD, INT, BOOLS]],
        GroupNonUniformElect => &[&[BOOL, WORD]],
        GroupNonUniformAllEqual => &[&[BOOL, WORD, NUMBERS]],
        GroupNonUniformBroadcastFirst => &[&[NUMBERS, WORD, NUMBERS]],
        GroupNonUniformBroadcast | GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => {
            &[&[NUMBERS, WORD, NUMBERS, INT]]
        }
        _ if between(GroupNonUniformShuffle, GroupNonUniformShuffleDown) => &[&[NUMBERS, WORD, NUMBERS, INT]],
        GroupNonUniformRotateKHR => &[&[NUMBERS, WORD, NUMBERS, INT], &[NUMBERS, WORD, NUMBERS, INT, INT]],
        GroupNonUniformBallot => &[&[BALLOT, WORD, BOOL]],
        GroupNonUniformInverseBallot => &[&[BOOL, WORD, BALLOT]],
        GroupNonUniformBallotBitExtract => &[&[BOOL, WORD, BALLOT, INT]],
        GroupNonUniformBallotBitCount => &[&[INT, WORD, INT, BALLOT]],
        GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => &[&[INT, WORD, BALLOT]],
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => {
            &[&[FLOATS, WORD, INT, FLOATS], &[FLOATS, WORD, INT, FLOATS, INT]]
        }
        _ if between(GroupNonUniformIAdd, GroupNonUniformBitwiseXor) => {
            &[&[INTS, WORD, INT, INTS], &[INTS, WORD, INT, INTS, INT]]
        }
        _ if between(GroupNonUniformLogicalAnd, GroupNonUniformLogicalXor) => {
            &[&[BOOLS, WORD, INT, BOOLS], &[BOOLS, WORD, INT, BOOLS, INT]]
        }
        ReadPipe | WritePipe => &[&[WORD, PIPE, GENERIC_POINTER, WORD, WORD]],
        ReservedReadPipe | ReservedWritePipe => &[&[WORD, PIPE, RESERVATION, WORD, GENERIC_POINTER, WORD, WORD]],
        ReserveReadPipePackets | ReserveWritePipePackets => &[&[RESERVATION, PIPE, WORD, WORD, WORD]],
        GroupReserveReadPipePackets | GroupReserveWritePipePackets => &[&[RESERVATION, WORD, PIPE, WORD, WORD, WORD]],
        CommitReadPipe | CommitWritePipe => &[&[VOID, PIPE, RESERVATION, WORD, WORD]],
        GroupCommitReadPipe | GroupCommitWritePipe => &[&[VOID, WORD, PIPE, RESERVATION, WORD, WORD]],
        IsValidReserveId => &[&[BOOL, RESERVATION]],
        GetNumPipePackets | GetMaxPipePackets => &[&[WORD, PIPE, WORD, WORD]],
        EnqueueMarker => &[&[WORD, QUEUE, WORD, POINTER, POINTER]],
        EnqueueKernel => &[&[WORD, QUEUE, WORD, ANY, WORD, POINTER, POINTER, ANY, POINTER, WORD, WORD, REST]],
        GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize => &[&[WORD, ANY, ANY, POINTER, WORD, WORD]],
        GetKernelWorkGroupSize | GetKernelPreferredWorkGroupSizeMultiple | GetKernelMaxNumSubgroups => {
            &[&[WORD, ANY, POINTER, WORD, WORD]]
        }
        GetKernelLocalSizeForSubgroupCount => &[&[WORD, WORD, ANY, POINTER, WORD, WORD]],
        RetainEvent | ReleaseEvent => &[&[VOID, DEVICE_EVENT]],
        CreateUserEvent => &[&[DEVICE_EVENT]],
        IsValidEvent => &[&[BOOL, DEVICE_EVENT]],
        SetUserEventStatus => &[&[VOID, DEVICE_EVENT, WORD]],
        CaptureEventProfilingInfo => &[&[VOID, DEVICE_EVENT, WORD, GLOBAL_POINTER]],
        GetDefaultQueue => &[&[QUEUE]],
        BuildNDRange => &[&[ANY, MAIN, MAIN, MAIN]],
        SDot | UDot | SUDot => &[&[INT, VECTOR, VECTOR], &[INT, WORD, WORD, INT]],
        SDotAccSat | UDotAccSat | SUDotAccSat => &[&[INT, VECTOR, VECTOR, INT], &[INT, WORD, WORD, INT, INT]],
        ReadClockKHR => &[&[ANY_INTS, WORD]],
        AssumeTrueKHR => &[&[VOID, BOOL]],
        ExpectKHR => &[&[INTS, INTS, INTS], &[BOOLS, BOOLS, BOOLS]],
        ConvertFToBF16INTEL => &[&[INT_LANES, FLOATS]],
        ConvertBF16ToFINTEL => &[&[FLOATS, INT_LANES]],
        SubgroupShuffleINTEL | SubgroupShuffleXorINTEL => &[&[NUMBERS, NUMBERS, WORD]],
        SubgroupShuffleDownINTEL | SubgroupShuffleUpINTEL => &[&[NUMBERS, NUMBERS, NUMBERS, WORD]],
        SubgroupBlockReadINTEL => &[&[NUMBERS, LANE_POINTER]],
        SubgroupBlockWriteINTEL => &[&[VOID, LANE_POINTER, NUMBERS]],
        SubgroupImageBlockReadINTEL => &[&[NUMBERS, IMAGE, ANY_INTS]],
        SubgroupImageBlockWriteINTEL => &[&[VOID, IMAGE, ANY_INTS, NUMBERS]],
        SubgroupImageMediaBlockReadINTEL => &[&[NUMBERS, IMAGE, ANY_INTS, WORD, WORD]],
        SubgroupImageMediaBlockWriteINTEL => &[&[VOID, IMAGE, ANY_INTS, WORD, WORD, NUMBERS]],
        SubgroupBlockPrefetchINTEL => &[&[VOID, GLOBAL_POINTER, WORD, REST]],
        Subgroup2DBlockLoadINTEL | Subgroup2DBlockLoadTransformINTEL | Subgroup2DBlockLoadTransposeINTEL => {
            &[&[VOID, WORD, WORD, WORD, WORD, GLOBAL_POINTER, INT, INT, INT, ANY_INTS, POINTER]]
        }
        Subgroup2DBlockStoreINTEL => {
            &[&[VOID, WORD, WORD, WORD, WORD, POINTER, GLOBAL_POINTER, INT, INT, INT, ANY_INTS]]
        }
        Subgroup2DBlockPrefetchINTEL => &[&[VOID, WORD, WORD, WORD, WORD, GLOBAL_POINTER, INT, INT, INT, ANY_INTS]],
        SubgroupMatrixMultiplyAccumulateINTEL => {
            &[&[NUMBERS, WORD, ANY, ANY, NUMBERS], &[NUMBERS, WORD, ANY, ANY, NUMBERS, WORD]]
        }
        UCountLeadingZerosINTEL | UCountTrailingZerosINTEL => &[&[INTS, INTS]],
        _ if between(AbsISubINTEL, UMul32x16INTEL) => &[&[INTS, INTS, INTS]],
        BitwiseFunctionINTEL => &[&[INTS, INTS, INTS, INTS, WORD]],
        RoundFToTF32INTEL | ArithmeticFenceEXT => &[&[FLOATS, FLOATS]],
        _ => return None,
    })
}
