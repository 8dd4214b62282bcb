//! The body of a function: its values, its blocks and its control flow.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{LoopControl, Op as Spirv};
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::Kind;
use throughline_ir::{Block, Draft, Error, Flags, GlobalId, Inst, Md, Op, Result, Source, Type, Value, limits};

use super::binary::{Id, Instruction, damaged};
use super::evaluate::evaluate;
use super::index::Set;
use super::{Entity, Reader};

pub(super) type Values = SmallVec<[Value; 8]>;

/// Where new instructions go.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Placement {
    /// Outside of functions, or between blocks.
    #[default]
    Nowhere,
    Block(Block),
    Prologue,
    /// They are worked out instead.
    Constant,
}

#[derive(Default)]
pub(super) struct Code {
    pub draft: Draft,
    pub placement: Placement,
    /// The words of the function.
    words: Range<u32>,
    /// The first word of the instruction that is being read.
    at: u32,
    /// Whether the constant that is being worked out has used one that the host may set.
    pub met_specialisable: bool,
    pub made_constants: FxHashMap<Id, Value>,
    /// Each phi with its block and its id. They get their edges at the end.
    phis: Vec<(Inst, Block, Id)>,
    has_phis: SideTable<Block, bool>,
    /// The hints of each loop, by its header.
    loops: FxHashMap<Block, Md>,
    stand_ins: usize,
    /// How many instructions the module has so far, without this function's.
    earlier: usize,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.code.draft, value)
    }

    pub(super) fn placed<T>(&mut self, placement: Placement, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.code.placement, placement);
        let result = work(self);
        self.code.placement = outer;
        result
    }

    #[inline]
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Value> {
        self.emit_with(op, ty, Flags::empty(), operands)
    }

    #[inline]
    pub(super) fn emit_with(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Result<Value> {
        let offset = 4 * self.code.at;
        let inst = match self.code.placement {
            Placement::Block(block) => {
                let location = self.location(matches!(op, Op::Call { .. }))?;
                self.code.draft.append(block, op, ty, operands, Source { location, offset })
            }
            Placement::Prologue => {
                self.code.draft.add_to_prologue(op, ty, operands, Source { location: Md::NULL, offset })
            }
            Placement::Constant if !matches!(op, Op::Call { .. }) && operands.iter().all(|it| it.is_const()) => {
                let value = evaluate(&mut self.module, op, ty, flags, operands);
                return if self.type_of(value) == ty {
                    Ok(value)
                } else {
                    Err(damaged("a constant does not fit its type"))
                };
            }
            Placement::Constant => return Err(Error::unsupported("this operation on constants is not supported")),
            Placement::Nowhere => return Err(damaged("an instruction is in no block")),
        };
        // A few words can stand for much code, as with a product of matrices.
        if self.code.earlier + inst.index() > limits::ADDED_INSTRUCTIONS + self.index.words.len() {
            return Err(Error::limit(format!("reading adds more than {} instructions", limits::ADDED_INSTRUCTIONS)));
        }
        if !flags.is_empty() {
            self.code.draft.data_mut(inst).flags = flags;
        }
        Ok(inst.into())
    }

    #[inline(always)]
    pub(super) fn value(&mut self, id: Id) -> Result<Value> {
        let is_local = || self.index.position(id).is_ok_and(|at| self.code.words.contains(&at));
        match self.entities[id] {
            Entity::Value(value) if value.is_const() => Ok(value),
            Entity::Value(value) | Entity::Ahead(value) if is_local() => Ok(value),
            _ => self.unusual_value(id),
        }
    }

    pub(super) fn values(&mut self, ids: &[Id]) -> Result<Values> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    #[cold]
    fn unusual_value(&mut self, id: Id) -> Result<Value> {
        let definition = self.index.definition(id)?;
        let is_local = self.code.words.contains(&definition.at);
        let is_in_code = self.code.placement != Placement::Constant;
        let entity = match self.entities[id] {
            _ if is_local && is_in_code && definition.op == Spirv::SampledImage => {
                return self.sampled_image(definition);
            }
            Entity::Unread if is_local && is_in_code && definition.ty != 0 => return self.stand_in(definition),
            Entity::Unread if is_local || definition.ty == 0 => Entity::Absent,
            _ => self.global(id)?,
        };
        match entity {
            Entity::Value(value) if value.is_const() => Ok(value),
            Entity::Specialisable(default) if !is_in_code => {
                self.code.met_specialisable = true;
                Ok(default)
            }
            Entity::Specialisable(_) => self.constant_as_code(id),
            Entity::Absent if is_in_code && definition.op == Spirv::ConstantSampler => self.constant_as_code(id),
            _ => Err(damaged(format!("%{id} is no value that can be used here"))),
        }
    }

    fn stand_in(&mut self, definition: Instruction) -> Result<Value> {
        let ty = self.value_type(definition.ty)?;
        let stand_in = self.code.draft.stand_in(ty);
        self.entities[definition.id] = Entity::Ahead(stand_in);
        self.code.stand_ins += 1;
        Ok(stand_in)
    }

    /// The value of an id for debug info, which must not add code. `None` if it has none yet, or only through code.
    pub(super) fn shown_value(&mut self, id: Id) -> Result<Option<Value>> {
        let is_local = self.code.words.contains(&self.index.position(id)?);
        Ok(match self.known(id) {
            Entity::Value(value) | Entity::Ahead(value) if value.is_const() || is_local => Some(value),
            Entity::Unread if is_local => {
                let definition = self.index.definition(id)?;
                let is_value = definition.ty != 0 && definition.op != Spirv::SampledImage;
                (is_value && self.ty(definition.ty)? != Type::VOID).then(|| self.stand_in(definition)).transpose()?
            }
            _ => None,
        })
    }

    fn block(&mut self, id: Id) -> Result<Block> {
        let position = self.index.position(id)?;
        let is_local = self.code.words.contains(&position);
        if is_local && let Entity::Block(block) = self.entities[id] {
            return Ok(block);
        } else if !is_local || !self.index.has_opcode(position, Spirv::Label) {
            return Err(damaged(format!("%{id} is no block of this function")));
        }
        let name = self.name_of(id)?;
        let block = self.code.draft.add_block(name);
        self.entities[id] = Entity::Block(block);
        Ok(block)
    }

    pub(super) fn function_body(&mut self, function: Instruction<'a>) -> Result<()> {
        if self.functions.wrappers.contains_key(&function.id) {
            return Ok(());
        }
        let id = self.function(function.id)?;
        let outcome = function.locate(self.read_body(function, id));
        outcome.map_err(|error| error.at(&self.module, id, Source { location: self.debug.last_location(), offset: 0 }))
    }

    #[inline(never)]
    fn read_body(&mut self, function: Instruction<'a>, id: GlobalId) -> Result<()> {
        let lists =
            self.parameters(function).map(|param| self.other_decorations(param.id)).collect::<Result<Vec<Md>>>()?;
        if lists.iter().any(|list| !list.is_null()) {
            let empty = self.module.metadata.tuple(&[]);
            let lists: Vec<Md> = lists.into_iter().map(|list| list.some().unwrap_or(empty)).collect();
            self.attach(id, "spirv.ParameterDecorations", &lists);
        }
        self.module[id].attachments = self.with_other_decorations(self.module[id].attachments, function.id)?;
        if !self.has_body(function) {
            return Ok(());
        }
        let next = self.index.functions.partition_point(|&at| at <= function.at);
        let end = self.index.functions.get(next).copied().unwrap_or(self.index.words.len() as u32);
        self.code.words = function.at + 1..end;
        self.start_debug_function(function.id, id);
        for instruction in self.index.after(function) {
            if instruction.op == Spirv::FunctionEnd {
                break;
            }
            self.code.at = instruction.at;
            instruction.locate(self.instruction(instruction))?;
        }
        let params = self.code.draft.params.iter().map(|param| param.ty);
        if !params.eq(self.module.types.params(self.module[id].ty).iter().copied()) {
            return Err(function.misfit());
        } else if self.code.placement != Placement::Nowhere || self.code.draft.blocks().next().is_none() {
            return Err(damaged("a function ends in the middle of a block"));
        }
        self.connect_phis()?;
        if self.code.stand_ins != 0 || self.code.draft.blocks().count() != self.code.draft.block_bound() {
            return Err(damaged("a function uses a value or a block that it does not define"));
        }
        self.code.earlier += self.code.draft.inst_bound();
        self.code.draft.finish(&mut self.module, id);
        self.code.words = 0..0;
        self.code.made_constants = FxHashMap::default();
        self.code.loops = FxHashMap::default();
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, instruction: Instruction<'a>) -> Result<()> {
        if matches!(instruction.op, Spirv::ExtInst | Spirv::ExtInstWithForwardRefsKHR)
            && let set = self.index.set_of(instruction)?
            && set != Set::Library
        {
            return self.debug_instruction(instruction, set);
        }
        match instruction.op {
            Spirv::Nop | Spirv::SelectionMerge | Spirv::SampledImage | Spirv::CompositeConstructContinuedINTEL => {
                Ok(())
            }
            Spirv::Line | Spirv::NoLine => self.plain_line(instruction),
            Spirv::Label if self.code.placement == Placement::Nowhere => {
                let block = self.block(instruction.id)?;
                self.code.draft.place(block);
                self.code.placement = Placement::Block(block);
                Ok(())
            }
            Spirv::Label => Err(damaged("a block has no end")),
            Spirv::LoopMerge => self.loop_hints(instruction.get(2)?, instruction.from(3)),
            Spirv::LoopControlINTEL => self.loop_hints(instruction.get(0)?, instruction.from(1)),
            Spirv::Branch
            | Spirv::BranchConditional
            | Spirv::Switch
            | Spirv::Return
            | Spirv::ReturnValue
            | Spirv::Unreachable => self.terminator(instruction),
            _ => {
                let first_new = self.code.draft.inst_bound();
                let ty = if instruction.ty == 0 { Type::VOID } else { self.ty(instruction.ty)? };
                let value = self.computation(instruction, ty)?;
                if ty == Type::VOID { Ok(()) } else { self.define(instruction, ty, value, first_new) }
            }
        }
    }

    #[inline]
    fn computation(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Value> {
        match (instruction.op, self.code.placement) {
            (Spirv::FunctionParameter, Placement::Nowhere) if self.code.draft.block_bound() == 0 => {
                let name = self.name_of(instruction.id)?;
                Ok(self.code.draft.add_param(ty, name))
            }
            (Spirv::Phi, Placement::Block(block)) => {
                let phi = self.emit(Op::Phi, ty, &[])?;
                self.code.phis.push((phi.inst(), block, instruction.id));
                self.code.has_phis[block] = true;
                Ok(phi)
            }
            (Spirv::Undef, _) => self.value_type(instruction.ty).map(|ty| self.module.undef(ty)),
            (Spirv::FunctionCall | Spirv::FunctionPointerCallINTEL | Spirv::AsmCallINTEL, _) => {
                self.call_instruction(instruction, ty)
            }
            _ => match self.operation(instruction, ty)? {
                Some(value) => Ok(value),
                None => self.access(instruction, ty)?.map_or_else(|| self.builtin(instruction, ty), Ok),
            },
        }
    }

    #[inline]
    fn define(&mut self, instruction: Instruction, ty: Type, value: Value, first_new: usize) -> Result<()> {
        let id = instruction.id;
        let mut value = if self.type_of(value) == ty { value } else { return Err(instruction.misfit()) };
        if value.as_inst().is_some_and(|inst| !self.code.draft.contains(inst)) {
            // A copy of a stand-in must be an instruction of its own, or two could stand for each other.
            value = self.emit(Op::Freeze, ty, &[value])?;
        }
        if let Some(inst) = value.as_inst().filter(|inst| inst.index() >= first_new) {
            self.code.draft.data_mut(inst).name = self.name_of(id)?;
            if self.index.is_decorated(id) {
                self.decorate_instruction(inst, id)?;
            }
        }
        if let Entity::Ahead(stand_in) = std::mem::replace(&mut self.entities[id], Entity::Value(value)) {
            self.code.draft.resolve(stand_in, value);
            self.code.stand_ins -= 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn terminator(&mut self, instruction: Instruction<'a>) -> Result<()> {
        let mut operands = Values::new();
        let (op, targets) = match instruction.op {
            Spirv::Return => (Op::Ret, 0..0),
            Spirv::Unreachable => (Op::Unreachable, 0..0),
            Spirv::Branch => (Op::Br, 0..1),
            Spirv::ReturnValue => (Op::Ret, 1..1),
            Spirv::BranchConditional => (Op::CondBr, 1..3),
            _ => (Op::Switch, 1..2),
        };
        if targets.start == 1 {
            operands.push(self.value(instruction.get(0)?)?);
        }
        for position in targets {
            operands.push(self.block(instruction.get(position)?)?.into());
        }
        if matches!(op, Op::Switch) {
            let ty = self.type_of(operands[0]);
            let bits = self.module.types.int_bits(ty).ok_or_else(|| instruction.misfit())?;
            for case in instruction.from(2).chunks(bits.div_ceil(32) as usize + 1) {
                let (&target, number) = case.split_last().expect("a chunk is not empty");
                operands.extend([self.literal(ty, number)?, self.block(target)?.into()]);
            }
        }
        let inst = self.emit(op, Type::VOID, &operands)?.inst();
        // A jump to a header that has been read closes its loop.
        if !self.code.loops.is_empty()
            && let Some(&hints) = operands.iter().find_map(|operand| self.code.loops.get(&operand.as_block()?))
        {
            self.code.draft.data_mut(inst).attachments =
                self.module.with_attachment(Default::default(), "llvm.loop", hints);
        }
        self.code.placement = Placement::Nowhere;
        self.debug.end_block();
        Ok(())
    }

    fn loop_hints(&mut self, mask: u32, parameters: &[u32]) -> Result<()> {
        let Placement::Block(header) = self.code.placement else { return Err(damaged("a loop starts in no block")) };
        let control = LoopControl::from_bits_retain(mask);
        // Each bit from that of the length of a dependency on has one parameter.
        let parameter =
            |bit: LoopControl| parameters.get((mask & (bit.bits() - 1) & !7).count_ones() as usize).copied();
        let meanings = [
            (LoopControl::UNROLL, "llvm.loop.unroll.enable", None),
            (LoopControl::DONT_UNROLL, "llvm.loop.unroll.disable", None),
            (LoopControl::DEPENDENCY_INFINITE, "llvm.loop.ivdep.enable", None),
            (LoopControl::DEPENDENCY_LENGTH, "llvm.loop.ivdep.safelen", parameter(LoopControl::DEPENDENCY_LENGTH)),
            (LoopControl::PARTIAL_COUNT, "llvm.loop.unroll.count", parameter(LoopControl::PARTIAL_COUNT)),
        ];
        let mut elements = vec![Md::NULL];
        for (_, name, number) in meanings.into_iter().filter(|meaning| control.contains(meaning.0)) {
            let hint: Vec<Md> =
                [self.module.md_string(name)].into_iter().chain(number.map(|it| self.module.md_i32(it))).collect();
            elements.push(self.module.metadata.tuple(&hint));
        }
        if elements.len() > 1 {
            let identity = self.module.metadata.add(Kind::Tuple, true, &elements);
            self.module.metadata.set_element(identity, 0, identity);
            self.code.loops.insert(header, identity);
        }
        Ok(())
    }

    /// SPIR-V has a value for each predecessor, and LLVM one for each edge.
    #[inline(never)]
    fn connect_phis(&mut self) -> Result<()> {
        if self.code.phis.is_empty() {
            return Ok(());
        }
        let draft = &self.code.draft;
        let mut edges = SmallVec::<[(Block, Block); 16]>::new();
        for from in draft.blocks() {
            let with_phis = draft.successors(from).filter(|&to| self.code.has_phis[to]);
            with_phis.for_each(|to| edges.push((to, from)));
        }
        edges.sort_unstable();
        self.code.has_phis.reset(0);
        let mut incoming = SmallVec::new();
        for (phi, block, id) in std::mem::take(&mut self.code.phis) {
            let definition = self.index.definition(id)?;
            let own =
                &edges[edges.partition_point(|edge| edge.0 < block)..edges.partition_point(|edge| edge.0 <= block)];
            definition.locate(self.connect_phi(phi, definition, own, &mut incoming))?;
        }
        Ok(())
    }

    fn connect_phi(
        &mut self,
        phi: Inst,
        definition: Instruction,
        edges: &[(Block, Block)],
        incoming: &mut SmallVec<[(Block, Value); 8]>,
    ) -> Result<()> {
        incoming.clear();
        for pair in definition.operands.chunks_exact(2) {
            incoming.push((self.block(pair[1])?, self.value(pair[0])?));
        }
        incoming.sort_by_key(|pair| pair.0);
        let mut operands = Values::new();
        for &(_, from) in edges {
            let found = incoming.get(incoming.partition_point(|pair| pair.0 < from)).filter(|pair| pair.0 == from);
            operands.extend([found.ok_or_else(|| damaged("a phi lacks one of its predecessors"))?.1, from.into()]);
        }
        self.code.earlier += edges.len().saturating_sub(incoming.len());
        if self.code.earlier > limits::ADDED_INSTRUCTIONS + self.index.words.len() {
            return Err(Error::limit(format!("reading adds more than {} edges to phis", limits::ADDED_INSTRUCTIONS)));
        }
        self.code.draft.set_operands(phi, &operands);
        Ok(())
    }
}
