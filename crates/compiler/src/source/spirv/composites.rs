//! Vectors, structs, arrays and matrices. A matrix is an array of its columns.

use spirv::Op as Spirv;
use throughline_ir::{BinaryOp, Error, Op, Result, Type, Value};

use super::Reader;
use super::binary::{Instruction, damaged};
use super::code::{Placement, Values};

/// The most members that are taken apart one by one.
const MOST_MEMBERS: u64 = 1 << 16;

impl<'a> Reader<'a> {
    fn member_type(&self, ty: Type, index: u32) -> Result<Type> {
        let types = &self.module.types;
        let member = types.member(ty, index.into()).filter(|_| types.member_count(ty) > Some(index.into()));
        member.ok_or_else(|| damaged("an index leads outside of its composite"))
    }

    pub(super) fn member(&mut self, whole: Value, index: u32) -> Result<Value> {
        let ty = self.member_type(self.type_of(whole), index)?;
        if self.module.types.is_aggregate(self.type_of(whole)) {
            let path = self.module.paths.intern(&[index]);
            return self.emit(Op::ExtractValue(path), ty, &[whole]);
        }
        let lane = self.module.i32(index);
        self.emit(Op::ExtractElement, ty, &[whole, lane])
    }

    pub(super) fn with_member(&mut self, whole: Value, index: u32, new: Value) -> Result<Value> {
        let ty = self.type_of(whole);
        let wanted = self.member_type(ty, index)?;
        let new = self.fit_pointer(new, wanted)?;
        if self.module.types.is_aggregate(ty) {
            let path = self.module.paths.intern(&[index]);
            return self.emit(Op::InsertValue(path), ty, &[whole, new]);
        }
        let lane = self.module.i32(index);
        self.emit(Op::InsertElement, ty, &[whole, new, lane])
    }

    pub(super) fn members(&mut self, whole: Value) -> Result<Values> {
        match self.module.types.member_count(self.type_of(whole)) {
            Some(count @ ..=MOST_MEMBERS) => (0..count as u32).map(|index| self.member(whole, index)).collect(),
            Some(_) => Err(Error::limit(format!("a composite of more than {MOST_MEMBERS} members is taken apart"))),
            None => Err(damaged("an operand is no composite")),
        }
    }

    pub(super) fn compose(&mut self, ty: Type, members: &[Value]) -> Result<Value> {
        if self.module.types.member_count(ty) != Some(members.len() as u64) {
            return Err(damaged("a composite has the wrong number of members"));
        } else if members.iter().any(|member| !member.is_const()) {
            let empty = self.module.poison(ty);
            return members
                .iter()
                .zip(0..)
                .try_fold(empty, |whole, (&member, index)| self.with_member(whole, index, member));
        }
        let fit = |(&member, index): (&Value, u32)| {
            let wanted = self.member_type(ty, index)?;
            let member = self.placed(Placement::Constant, |reader| reader.fit_pointer(member, wanted))?;
            if self.type_of(member) == wanted {
                Ok(member)
            } else {
                Err(damaged("a member does not fit its composite"))
            }
        };
        let members: Values = members.iter().zip(0..).map(fit).collect::<Result<_>>()?;
        Ok(self.module.aggregate(ty, &members))
    }

    /// `None` in `lanes` leaves that lane undefined.
    pub(super) fn shuffle(&mut self, first: Value, second: Value, lanes: &[Option<u32>]) -> Result<Value> {
        let element = self.module.types.scalar(self.type_of(first));
        if lanes.is_empty() || element == self.type_of(first) {
            return Err(damaged("a shuffle has no lanes"));
        }
        let undefined = self.module.poison(Type::I32);
        let mask: Values = lanes.iter().map(|lane| lane.map_or(undefined, |lane| self.module.i32(lane))).collect();
        let [ty, mask_type] = [element, Type::I32].map(|lane| self.module.types.vector(lane, lanes.len() as u32));
        let mask = self.module.aggregate(mask_type, &mask);
        self.emit(Op::ShuffleVector, ty, &[first, second, mask])
    }

    /// SPIR-V's two vectors may differ in length.
    fn vector_shuffle(&mut self, instruction: Instruction) -> Result<Value> {
        let mut vectors = self.values(&instruction.first::<2>()?)?;
        let lengths = [0, 1].map(|position| self.module.types.lanes(self.type_of(vectors[position])));
        let [Some(first), Some(second)] = lengths else { return Err(instruction.misfit()) };
        let longest = first.max(second);
        for (vector, len) in vectors.iter_mut().zip([first, second]).filter(|it| it.1 < longest) {
            let widened: Vec<_> = (0..longest).map(|lane| (lane < len).then_some(lane)).collect();
            *vector = self.shuffle(*vector, *vector, &widened)?;
        }
        let place = |&lane: &u32| match lane {
            u32::MAX => Ok(None),
            _ if lane < first => Ok(Some(lane)),
            _ if lane - first < second => Ok(Some(lane - first + longest)),
            _ => Err(instruction.misfit()),
        };
        let lanes: smallvec::SmallVec<[_; 16]> = instruction.from(2).iter().map(place).collect::<Result<_>>()?;
        self.shuffle(vectors[0], vectors[1], &lanes)
    }

    fn with_member_at(&mut self, whole: Value, path: &[u32], new: Value) -> Result<Value> {
        match *path {
            [] => Ok(new),
            [index] => self.with_member(whole, index, new),
            // Each step goes into a type, and those have a bounded depth.
            [index, ref rest @ ..] => {
                let inner = self.member(whole, index)?;
                let inner = self.with_member_at(inner, rest, new)?;
                self.with_member(whole, index, inner)
            }
        }
    }

    /// The same members as another type.
    fn copy_logically(&mut self, value: Value, ty: Type) -> Result<Value> {
        if !self.module.types.is_aggregate(ty) || self.type_of(value) == ty {
            return Ok(value);
        }
        let mut members = self.members(value)?;
        for (member, index) in members.iter_mut().zip(0..) {
            *member = self.copy_logically(*member, self.member_type(ty, index)?)?;
        }
        self.compose(ty, &members)
    }

    pub(super) fn composite_operation(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        use Spirv::*;
        Ok(Some(match instruction.op {
            VectorShuffle => self.vector_shuffle(instruction)?,
            CompositeExtract => {
                let whole = self.value(instruction.get(0)?)?;
                if self.is_cooperative_matrix(self.type_of(whole)) {
                    return Ok(None);
                }
                instruction.from(1).iter().try_fold(whole, |part, &index| self.member(part, index))?
            }
            CompositeInsert => {
                let operands = self.values(&instruction.first::<2>()?)?;
                self.with_member_at(operands[1], instruction.from(2), operands[0])?
            }
            CompositeConstruct => {
                let mut members = Values::new();
                for part in self.values(&self.continued(instruction, CompositeConstructContinuedINTEL))? {
                    // A vector may be made of shorter ones.
                    match [ty, self.type_of(part)].map(|each| self.module.types.lanes(each).is_some()) {
                        [true, true] => members.extend(self.members(part)?),
                        _ => members.push(part),
                    }
                }
                self.compose(ty, &members)?
            }
            CopyLogical => self.value(instruction.get(0)?).and_then(|value| self.copy_logically(value, ty))?,
            VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix
            | OuterProduct => {
                let operands = self.values(&instruction.first::<2>()?)?;
                self.product(instruction.op, ty, operands[0], operands[1])?
            }
            Transpose => self.value(instruction.get(0)?).and_then(|matrix| self.transpose(matrix, ty))?,
            _ => return self.address(instruction, ty),
        }))
    }

    fn scaled(&mut self, vector: Value, scalar: Value) -> Result<Value> {
        let ty = self.type_of(vector);
        let len = self.module.types.lanes(ty).ok_or_else(|| damaged("an operand is no vector"))?;
        let empty = self.module.poison(ty);
        let first = self.with_member(empty, 0, scalar)?;
        let all = self.shuffle(first, empty, &vec![Some(0); len as usize])?;
        self.binary(
            if self.module.types.float_kind(ty).is_some() { BinaryOp::FMul } else { BinaryOp::Mul },
            vector,
            all,
        )
    }

    fn sum(&mut self, terms: &[Value]) -> Result<Value> {
        let (&first, rest) = terms.split_first().ok_or_else(|| damaged("a matrix has no columns"))?;
        rest.iter().try_fold(first, |sum, &term| self.binary(BinaryOp::FAdd, sum, term))
    }

    fn matrix_times_vector(&mut self, columns: &[Value], vector: Value) -> Result<Value> {
        let factors = self.members(vector)?;
        if factors.len() != columns.len() {
            return Err(damaged("a vector does not fit its matrix"));
        }
        let terms = columns.iter().zip(factors).map(|(&column, factor)| self.scaled(column, factor));
        terms.collect::<Result<Values>>().and_then(|terms| self.sum(&terms))
    }

    fn product(&mut self, op: Spirv, ty: Type, left: Value, right: Value) -> Result<Value> {
        let (mut parts, columns) = match op {
            Spirv::VectorTimesScalar => return self.scaled(left, right),
            Spirv::MatrixTimesVector => return self.members(left).and_then(|it| self.matrix_times_vector(&it, right)),
            Spirv::MatrixTimesScalar => (self.members(left)?, Values::new()),
            Spirv::MatrixTimesMatrix => (self.members(right)?, self.members(left)?),
            _ => (self.members(right)?, Values::new()),
        };
        for part in &mut parts {
            *part = match op {
                Spirv::MatrixTimesScalar => self.scaled(*part, right)?,
                Spirv::MatrixTimesMatrix => self.matrix_times_vector(&columns, *part)?,
                Spirv::OuterProduct => self.scaled(left, *part)?,
                _ => self
                    .binary(BinaryOp::FMul, left, *part)
                    .and_then(|it| self.members(it))
                    .and_then(|it| self.sum(&it))?,
            };
        }
        self.compose(ty, &parts)
    }

    fn transpose(&mut self, matrix: Value, ty: Type) -> Result<Value> {
        let columns = self.members(matrix)?;
        let row_type = self.member_type(ty, 0)?;
        let mut rows = Values::new();
        for row in 0..self.module.types.member_count(ty).map_or(0, |count| count.min(MOST_MEMBERS) as u32) {
            let lanes: Values = columns.iter().map(|&column| self.member(column, row)).collect::<Result<_>>()?;
            rows.push(self.compose(row_type, &lanes)?);
        }
        self.compose(ty, &rows)
    }
}
