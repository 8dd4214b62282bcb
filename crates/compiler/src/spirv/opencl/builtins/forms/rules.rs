//! What core instructions need of their operands beyond a form.

use spirv::{GroupOperation, ImageOperands, Op, Scope};
use throughline_ir::{Module, Type, Value};

use crate::source::Handle;
use crate::source::space;

/// The bits of memory semantics that give the order.
const RELAXED: u64 = 0;
const ACQUIRE: u64 = 2;
const RELEASE: u64 = 4;
const ACQUIRE_RELEASE: u64 = 8;
const SEQUENTIAL: u64 = 16;
const ORDERS: u64 = ACQUIRE | RELEASE | ACQUIRE_RELEASE | SEQUENTIAL;

/// `given` has one of the forms of `op`.
pub fn hold(module: &Module, op: Op, given: &[Type], operands: &[Value]) -> bool {
    use Op::*;
    let types = &module.types;
    let lanes = |position: usize| types.lanes(given[position]).unwrap_or(1);
    let bits = |position: usize| types.scalar_bits(given[position]);
    let order = |position: usize| module.as_u64(operands[position]).map(|semantics| semantics & ORDERS);
    match op {
        UConvert | SConvert => bits(0) != bits(1),
        FConvert => bits(0).is_some() && types.int_bits(given[0]).is_none() && given[0] != given[1],
        Any | All | VectorTimesScalar => lanes(1) > 1,
        MatrixTimesScalar => Handle::element_of_matrix(module, given[0]) == Some(given[2]),
        Dot => types.float_kind(given[0]).is_some(),
        Bitcast => bits(0) > Some(1) && bits(1) > Some(1) && module.bits_of(given[0]) == module.bits_of(given[1]),
        CopyMemory => types.space(given[1]) != Some(space::CONSTANT),
        SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => {
            let is_accumulated = op >= SDotAccSat;
            let input_bits = if lanes(1) == 1 { Some(8) } else { types.int_bits(given[1]).filter(|&bits| bits > 1) };
            input_bits.is_some() && bits(0) >= input_bits && (!is_accumulated || given[3] == given[0])
        }
        ConstantSampler => operands.iter().zip([4, 1, 1]).all(|(&field, most)| module.as_u64(field) <= Some(most)),
        AtomicFlagTestAndSet => types.space(given[1]) != Some(space::CONSTANT),
        AtomicFlagClear => {
            types.space(given[1]) != Some(space::CONSTANT) && !matches!(order(2), Some(ACQUIRE | ACQUIRE_RELEASE))
        }
        AtomicLoad => !matches!(order(2), Some(RELEASE | ACQUIRE_RELEASE)),
        AtomicStore => !matches!(order(2), Some(ACQUIRE | ACQUIRE_RELEASE)),
        // The order on failure cannot release, or be stronger than the one on success.
        AtomicCompareExchange | AtomicCompareExchangeWeak => match order(3) {
            Some(ACQUIRE) => !matches!(order(2), Some(RELAXED | RELEASE)),
            Some(SEQUENTIAL) => matches!(order(2), None | Some(SEQUENTIAL)),
            failure => matches!(failure, None | Some(RELAXED)),
        },
        _ if (ReadPipe..=GroupCommitWritePipe).contains(&op) => {
            let writes = matches!(op, WritePipe | ReservedWritePipe | ReserveWritePipePackets | CommitWritePipe)
                || matches!(op, GroupReserveWritePipePackets | GroupCommitWritePipe);
            let is_query = matches!(op, IsValidReserveId | GetNumPipePackets | GetMaxPipePackets);
            is_query || given.iter().any(|&ty| Handle::of(module, ty) == Some(Handle::Pipe(writes.into())))
        }
        GroupBroadcast => lanes(3) <= 3,
        _ if (GroupIAdd..=GroupSMax).contains(&op) || (GroupIMulKHR..=GroupLogicalXorKHR).contains(&op) => {
            module.as_u64(operands[1]) < Some(GroupOperation::ClusteredReduce as u64)
        }
        _ if (GroupNonUniformElect..=GroupNonUniformQuadSwap).contains(&op) || op == GroupNonUniformRotateKHR => {
            subgroup_rules_hold(module, op, operands)
        }
        GroupAsyncCopy => {
            let spaces = [2, 3].map(|position| types.space(given[position]));
            let element = types.pointee(given[2]).filter(|&element| types.scalar_bits(element) > Some(1));
            let sides = [[space::GLOBAL, space::SHARED], [space::SHARED, space::GLOBAL]];
            element.is_some() && element == types.pointee(given[3]) && sides.iter().any(|both| both.map(Some) == spaces)
        }
        ReadClockKHR => module.bits_of(given[0]) == 64 && bits(0) >= Some(32),
        ConvertFToBF16INTEL => (bits(0), bits(1)) == (Some(16), Some(32)),
        ConvertBF16ToFINTEL => (bits(0), bits(1)) == (Some(32), Some(16)),
        CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR => {
            let address = given[1];
            let rest = &operands[1 + usize::from(op == CooperativeMatrixStoreKHR)..];

            let has_stride = rest.len() > 1 && types.int_bits(given[given.len() - rest.len() + 1]) > Some(1);
            let holds_numbers = types.pointee(address).is_some_and(|element| types.scalar_bits(element) > Some(1));
            holds_numbers && module.as_u64(rest[0]).is_some() && has_stride
        }
        CooperativeMatrixMulAddKHR => match [0, 1, 2, 3].map(|position| Handle::of(module, given[position])) {
            [
                Some(Handle::Matrix(_, sum)),
                Some(Handle::Matrix(_, left)),
                Some(Handle::Matrix(_, right)),
                Some(Handle::Matrix(_, added)),
            ] => {
                let [scope, rows, columns, _] = sum;
                let inner = left[2];
                [left, right, added, sum]
                    == [[rows, inner, 0], [inner, columns, 1], [rows, columns, 2], [rows, columns, 2]]
                        .map(|[rows, columns, usage]| [scope, rows, columns, usage])
            }
            _ => false,
        },
        _ if (SampledImage..=ImageQuerySamples).contains(&op) => image_rules_hold(module, op, given, operands),
        _ => true,
    }
}

fn subgroup_rules_hold(module: &Module, op: Op, operands: &[Value]) -> bool {
    let number = |position: usize| module.as_u64(operands[position]);
    let is_arithmetic = (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op);
    let has_clusters = operands.len() == 4;
    let has_operation = match (is_arithmetic || op == Op::GroupNonUniformBallotBitCount, has_clusters) {
        (false, _) => op != Op::GroupNonUniformQuadSwap || matches!(number(2), Some(0..=2)),
        (true, false) => number(1) < Some(GroupOperation::ClusteredReduce as u64),
        (true, true) => number(1) == Some(GroupOperation::ClusteredReduce as u64),
    };
    let is_subgroup = number(0).is_none_or(|scope| scope == Scope::Subgroup as u64);
    is_subgroup && has_operation && (!has_clusters || number(3).is_some_and(u64::is_power_of_two))
}

fn image_rules_hold(module: &Module, op: Op, given: &[Type], operands: &[Value]) -> bool {
    let types = &module.types;
    let Some(Handle::Image(image) | Handle::SampledImage(image)) = Handle::of(module, given[1]) else { return false };
    // A kernel's integers have no sign.
    let image = crate::source::Image { is_signed: false, ..image };
    let lanes = |position: usize| types.lanes(given[position]).unwrap_or(1);
    let numbers = image.dimensions() + u32::from(image.is_arrayed());
    let is_texel = |position: usize| {
        let channel = types.scalar(given[position]);
        channel != Type::I1 && (image.texel == Type::VOID || image.texel == channel)
    };
    let has_coordinates = || {
        let first = if op == Op::ImageWrite { 3 } else { 2 };
        let mask = operands.get(first).map_or(Some(0), |&mask| module.as_u64(mask)).unwrap_or(u64::MAX);
        let hints = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND | ImageOperands::NONTEMPORAL;
        let is_sampled = op == Op::ImageSampleExplicitLod;
        let has_options =
            match (ImageOperands::from_bits_retain(mask as u32) - hints, given.get(first + 2..).unwrap_or(&[])) {
                (ImageOperands::SAMPLE, [Type::I32]) => image.is_multisampled(),
                (ImageOperands::LOD, &[level]) => {
                    image.has_levels() && level == if is_sampled { Type::F32 } else { Type::I32 }
                }
                (ImageOperands::GRAD, &[across, down]) => {
                    is_sampled
                        && across == down
                        && types.scalar(down) == Type::F32
                        && lanes(first + 2) == image.dimensions()
                }
                (mask, []) => mask.is_empty() && !is_sampled && !image.is_multisampled(),
                _ => false,
            };
        has_options && lanes(2) >= numbers && types.scalar_bits(given[2]) == Some(32)
    };
    match op {
        Op::SampledImage => Handle::of(module, given[0]) == Some(Handle::SampledImage(image)) && image.has_levels(),
        Op::Image => Handle::of(module, given[0]) == Some(Handle::Image(image)),
        Op::ImageSampleExplicitLod => is_texel(0) && lanes(0) == 4 && has_coordinates() && image.has_levels(),
        Op::ImageRead => is_texel(0) && has_coordinates(),
        Op::ImageWrite => is_texel(3) && has_coordinates(),
        Op::ImageQuerySize => lanes(0) == numbers,
        Op::ImageQuerySizeLod => lanes(0) == numbers && image.has_levels(),
        Op::ImageQueryLevels => image.has_levels(),
        Op::ImageQuerySamples => image.is_multisampled() && image.dimensions() == 2,
        _ => true,
    }
}
