//! Finds the flat pointers that can lead into only one address space.
//!
//! Each pointer is a node, as are each function's result and the content of each slot that holds one pointer. What a
//! node may lead to flows along the edges, through calls too, and changes at most twice.

use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{Body, CastOp, Constant, GlobalId, Inst, Module, Op, Slot, Space, Type, Value, ValueKind};

use super::graph;
use crate::source::{is_kernel, space};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// It is null or undefined, as far as is known yet.
    Nowhere,
    In(Space),
    Anywhere,
}

#[derive(Clone, Copy)]
pub(super) enum Node {
    Value(Value),
    /// Of the `alloca`.
    Content(Inst),
    Result,
}

/// Where a function's nodes lie: its result, its parameters, and then two for each instruction.
#[derive(Clone, Copy, Default)]
struct Rows {
    first: usize,
    params: usize,
    insts: usize,
}

pub(super) struct Inference {
    flat: Type,
    rows: SideTable<GlobalId, Rows>,
    places: Vec<Place>,
    edges: Vec<(u32, u32)>,
}

impl Inference {
    /// `is_closed` picks the functions whose calls are all in sight.
    pub fn new(module: &Module, flat: Type, is_closed: impl Fn(GlobalId) -> bool) -> Self {
        let mut inference = Self { flat, rows: SideTable::default(), places: Vec::new(), edges: Vec::new() };
        for (function, body) in graph::bodies(module) {
            let rows = Rows { first: inference.places.len(), params: body.params.len(), insts: body.inst_bound() };
            inference.places.resize(rows.first + 1 + rows.params + 2 * rows.insts, Place::Nowhere);
            inference.rows[function] = rows;
        }
        let is_closed =
            |function: GlobalId| module[function].has_body() && !is_kernel(module, function) && is_closed(function);
        for (function, body) in graph::bodies(module) {
            inference.add_signature(module, function, body, is_closed(function));
            inference.add_code(module, function, body, &is_closed);
        }
        inference.spread();
        inference
    }

    /// The one space of a flat pointer of the input.
    pub fn space(&self, function: GlobalId, node: Node) -> Option<Space> {
        if let Place::In(space) = self.places[self.index(function, node)?] { Some(space) } else { None }
    }

    fn index(&self, function: GlobalId, node: Node) -> Option<usize> {
        let Rows { first, params, insts } = self.rows[function];
        let of_inst = |inst: Inst| (inst.index() < insts).then(|| first + 1 + params + 2 * inst.index());
        match node {
            Node::Result => Some(first),
            Node::Content(slot) => Some(of_inst(slot)? + 1),
            Node::Value(value) => match value.kind() {
                ValueKind::Param(position) => Some(first + 1 + position),
                ValueKind::Inst(inst) => of_inst(inst),
                ValueKind::Const(_) | ValueKind::Block(_) => None,
            },
        }
    }

    fn node(&self, function: GlobalId, node: Node) -> usize {
        self.index(function, node).expect("all but constants have a node")
    }

    /// Says whether that was news.
    fn admit(&mut self, node: usize, place: Place) -> bool {
        let old = self.places[node];
        self.places[node] = match (old, place) {
            (Place::Nowhere, only) | (only, Place::Nowhere) => only,
            _ if old == place => old,
            _ => Place::Anywhere,
        };
        self.places[node] != old
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.edges.push((from as u32, to as u32));
    }

    /// Lets a pointer of `function`, in any space, flow to a node.
    fn feed(&mut self, module: &Module, function: GlobalId, body: &Body, pointer: Value, to: usize) {
        let ty = module.type_of(body, pointer);
        let place = match module.constant(pointer) {
            Some(Constant::Zero | Constant::Undef | Constant::Poison) => Place::Nowhere,
            _ if ty != self.flat => place_in(module.types.space_of(ty)),
            Some(_) => constant_space(module, pointer).map_or(Place::Anywhere, Place::In),
            None => return self.connect(self.node(function, Node::Value(pointer)), to),
        };
        self.admit(to, place);
    }

    fn add_signature(&mut self, module: &Module, function: GlobalId, body: &Body, is_closed: bool) {
        if is_closed {
            return;
        }
        self.admit(self.node(function, Node::Result), Place::Anywhere);
        let flat = self.flat;
        for position in (0..body.params.len()).filter(|&position| body.params[position].ty == flat) {
            // All that a host can pass is a copy or a buffer.
            let place = match module.has_attribute(module[function].attributes, Slot::Param(position), "byval") {
                _ if !is_kernel(module, function) => Place::Anywhere,
                true => Place::In(space::PRIVATE),
                false => Place::In(space::GLOBAL),
            };
            self.admit(self.node(function, Node::Value(Value::param(position))), place);
        }
    }

    fn add_code(&mut self, module: &Module, function: GlobalId, body: &Body, is_closed: &impl Fn(GlobalId) -> bool) {
        for (inst, data) in body.scan() {
            let operands = body.operands(inst);
            let flat = self.flat;
            let is_flat = |value: Value| module.type_of(body, value) == flat;
            let callee = module.callee(body, inst).filter(|&callee| is_closed(callee));
            match (data.op, callee) {
                (Op::Ret, _) if operands.first().is_some_and(|&result| is_flat(result)) => {
                    self.feed(module, function, body, operands[0], self.node(function, Node::Result));
                }
                (_, Some(callee)) => {
                    let fixed = body.arguments(inst).iter().take(self.rows[callee].params).enumerate();
                    for (position, &argument) in fixed.filter(|&(_, &argument)| is_flat(argument)) {
                        let param = self.node(callee, Node::Value(Value::param(position)));
                        self.feed(module, function, body, argument, param);
                    }
                }
                _ => {}
            }
            self.add_slot_uses(module, function, body, inst);
            if data.ty != flat {
                continue;
            }
            let own = self.node(function, Node::Value(inst.into()));
            let loaded_slot = matches!(data.op, Op::Load(_)).then(|| slot_at(body, operands[0], flat)).flatten();
            match (data.op, callee, loaded_slot) {
                (Op::Alloca { .. }, ..) => drop(self.admit(own, Place::In(space::PRIVATE))),
                (Op::Gep(_) | Op::Freeze | Op::Cast(CastOp::AddrSpaceCast), ..) => {
                    self.feed(module, function, body, operands[0], own);
                }
                (Op::Phi | Op::Select, ..) => {
                    for &operand in operands.iter().filter(|&&operand| is_flat(operand)) {
                        self.feed(module, function, body, operand, own);
                    }
                }
                (_, Some(callee), _) => self.connect(self.node(callee, Node::Result), own),
                (.., Some(slot)) => self.connect(self.node(function, Node::Content(slot)), own),
                _ => drop(self.admit(own, Place::Anywhere)),
            }
        }
    }

    /// A slot that is used for anything but loading and storing its pointer may come to hold any.
    fn add_slot_uses(&mut self, module: &Module, function: GlobalId, body: &Body, inst: Inst) {
        let data = &body[inst];
        for (position, &operand) in body.operands(inst).iter().enumerate() {
            let Some(slot) = slot_at(body, operand, self.flat) else { continue };
            let content = self.node(function, Node::Content(slot));
            let is_hint =
                || module.callee(body, inst).and_then(|id| Intrinsic::of(module, id)).is_some_and(Intrinsic::is_hint);
            match data.op {
                Op::Load(_) if data.ty == self.flat => {}
                Op::Store(_) if position == 1 && module.type_of(body, body.operand(inst, 0)) == self.flat => {
                    self.feed(module, function, body, body.operand(inst, 0), content);
                }
                Op::Cast(CastOp::AddrSpaceCast) if operand == slot.into() => {}
                _ if is_hint() => {}
                _ => drop(self.admit(content, Place::Anywhere)),
            }
        }
    }

    fn spread(&mut self) {
        let mut edges = std::mem::take(&mut self.edges);
        edges.sort_unstable();
        let mut pending: Vec<u32> = edges.chunk_by(|a, b| a.0 == b.0).map(|run| run[0].0).collect();
        while let Some(from) = pending.pop() {
            let place = self.places[from as usize];
            let first = edges.partition_point(|edge| edge.0 < from);
            for &(_, to) in edges[first..].iter().take_while(|edge| edge.0 == from) {
                pending.extend(self.admit(to as usize, place).then_some(to));
            }
        }
    }
}

fn place_in(space: Space) -> Place {
    if matches!(space, space::PRIVATE | space::GLOBAL | space::SHARED) { Place::In(space) } else { Place::Anywhere }
}

/// The space of the variable that a constant points into.
pub(super) fn constant_space(module: &Module, pointer: Value) -> Option<Space> {
    let global = &module[module.as_global(module.constant_base(pointer).0)?];
    Some(global.space).filter(|&space| global.is_variable() && place_in(space) != Place::Anywhere)
}

/// The slot for one value of type `held` that this is the address of. AMD reaches each slot through a cast.
pub(super) fn slot_at(body: &Body, address: Value, held: Type) -> Option<Inst> {
    let inst = match body.op_of(address)? {
        Op::Cast(CastOp::AddrSpaceCast) => body.operand(address.inst(), 0).as_inst()?,
        _ => address.inst(),
    };
    matches!(body[inst].op, Op::Alloca { ty, .. } if ty == held).then_some(inst)
}
