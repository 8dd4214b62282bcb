//! A pointer to a function becomes a small number, and a call through one a switch over direct calls.
//!
//! Shaders cannot recurse, so it matters that a call has no more arms than it needs. A call may go to any function
//! of its type whose address is taken, but one that only virtual tables name must be in the right slot of one.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use throughline_ir::edit::{Editor, Operands, Origin};
use throughline_ir::{Body, CastOp, Constant, Flags, GlobalId, Inst, Module, Op, Result, Type, Value, limits};

use super::substitution::{Substitution, is_data};

/// A function whose address is taken.
struct Target {
    function: GlobalId,
    /// Its byte offsets from the first functions of virtual tables. `None` if it is named elsewhere too.
    slots: Option<SmallVec<[u64; 2]>>,
}

/// A function type, with its pointers' pointees left out: an override takes another `this`.
type Shape = SmallVec<[Type; 8]>;

pub(super) fn is_virtual_table(module: &Module, id: GlobalId) -> bool {
    module[id].initializer.is_some() && module.strings[module[id].name].starts_with(b"_ZTV")
}

pub(super) fn run(module: &mut Module) -> Result<()> {
    let targets = find_targets(module);
    let mut substitution = Substitution::default();
    let mut by_shape = FxHashMap::<Shape, Vec<(u32, &Target)>>::default();
    for (target, number) in targets.iter().zip(1..) {
        let address = module[target.function].address;
        let ty = module.constants[address.as_const().expect("a global's address is a constant")].ty;
        let integer = module.types.int(module.bits_of(ty) as u32);
        let integer = module.int(integer, number);
        substitution
            .0
            .insert(address, module.constant_expr(ty, Op::Cast(CastOp::IntToPtr), Flags::empty(), &[integer]));
        // These fill the slots of methods that cannot be called.
        if !matches!(&*module.name_of(target.function), "__cxa_pure_virtual" | "__cxa_deleted_virtual") {
            by_shape.entry(shape_of(module, module[target.function].ty)).or_default().push((number, target));
        }
    }
    substitution.apply_everywhere(module, takes_address);
    let mut room = limits::ADDED_INSTRUCTIONS;
    for function in module.defined_functions() {
        let edit = &mut module.edit(function);
        let bound = edit.inst_bound() + room;
        // Backwards, since splitting a block costs the length of its tail.
        for call in edit.all_insts().collect::<Vec<_>>().into_iter().rev() {
            let Op::Call { site, .. } = edit[call].op else { continue };
            let pointer = edit.operand(call, 0);
            if pointer.is_const() {
                continue;
            }
            let shape = shape_of(edit.module, edit.module.call_sites[site].signature);
            let pointer = uncast(edit, pointer);
            let slot = slot_of(edit, pointer);
            let fits =
                |target: &Target| target.slots.as_ref().zip(slot).is_none_or(|(slots, slot)| slots.contains(&slot));
            let arms = by_shape.get(&shape).into_iter().flatten().filter(|arm| fits(arm.1));
            let arms: SmallVec<[_; 4]> = arms.map(|&(number, target)| (number, target.function)).collect();
            // One without arms stays, for the target to refuse if an entry point reaches it.
            if !arms.is_empty() {
                switch_over(edit, call, pointer, &arms);
                edit.check_growth(edit.terminator(edit.entry()), bound)?;
            }
        }
        room = bound.saturating_sub(edit.inst_bound());
    }
    Ok(())
}

/// A function that is given to a builtin is that builtin's business.
fn takes_address(module: &Module, body: &Body, inst: Inst, position: usize) -> bool {
    let is_call = matches!(body[inst].op, Op::Call { .. });
    !is_call || (position > 0 && module.callee(body, inst).is_none_or(|callee| module[callee].has_body()))
}

/// In the order of the module, so that kernels which are compiled one by one agree on the numbers.
fn find_targets(module: &Module) -> Vec<Target> {
    let mut slots = FxHashMap::<GlobalId, SmallVec<[u64; 2]>>::default();
    let mut pending = Vec::new();
    for &id in module.globals() {
        if let Some(body) = module.body(id) {
            let operands = body.all_insts().flat_map(|inst| (0..body.operands(inst).len()).map(move |at| (inst, at)));
            let operands = operands
                .filter(|&(inst, at)| body.operand(inst, at).is_const() && takes_address(module, body, inst, at));
            pending.extend(operands.map(|(inst, at)| body.operand(inst, at)));
        } else if let Some(first) = module[id].initializer.filter(|_| is_data(module, id)) {
            match is_virtual_table(module, id) {
                true => note_slots(module, first, &mut slots),
                false => pending.push(first),
            }
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if let Some(constant) = value.as_const().filter(|_| seen.insert(value)) {
            pending.extend(module.constant_operands(constant));
        }
    }
    // Clang calls OpenCL's blocks directly, and enqueueing finds them by the addresses in their literals.
    let functions = module
        .globals()
        .iter()
        .filter(|&&id| module[id].is_function() && !module.name_of(id).contains("_block_invoke"));
    let target = |&function: &GlobalId| match seen.contains(&module[function].address) {
        true => Some(Target { function, slots: None }),
        false => Some(Target { function, slots: Some(slots.remove(&function)?) }),
    };
    functions.filter_map(target).collect()
}

/// In the Itanium ABI a group of tables is a struct of arrays, and an object points at an array's first function.
fn note_slots(module: &Module, group: Value, slots: &mut FxHashMap<GlobalId, SmallVec<[u64; 2]>>) {
    let is_group = group.as_const().is_some_and(|group| module.types.fields(module.constants[group].ty).is_some());
    let tables = group
        .as_const()
        .filter(|_| is_group)
        .map_or(std::slice::from_ref(&group), |group| module.constant_operands(group));
    for &table in tables {
        let mut start = None;
        for (offset, address) in module.addresses_in(table) {
            if let Some(Constant::Global(function)) = module.constant(module.constant_base(address).0)
                && module[function].is_function()
            {
                slots.entry(function).or_default().push(offset - *start.get_or_insert(offset));
            }
        }
    }
}

fn shape_of(module: &mut Module, signature: Type) -> Shape {
    let types: Shape = module.types.parts(signature).collect();
    let plain = |ty: Type| match module.types.is_pointer(ty) {
        true => module.types.pointer(module.types.space_of(ty), None),
        false => ty,
    };
    types.into_iter().map(plain).collect()
}

fn uncast(body: &Body, mut pointer: Value) -> Value {
    // Code that cannot be reached may be its own operand.
    for _ in 0..4 {
        if let Some(Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)) = body.op_of(pointer) {
            pointer = body.operand(pointer.inst(), 0);
        }
    }
    pointer
}

/// If the pointer is loaded as a virtual function is, its byte offset from what the object points at.
fn slot_of(edit: &Editor, pointer: Value) -> Option<u64> {
    let source =
        |value: Value| matches!(edit.op_of(value)?, Op::Load(_)).then(|| uncast(edit, edit.operand(value.inst(), 0)));
    let entry = source(pointer)?;
    let (table, offset) = match edit.op_of(entry)? {
        Op::Gep(_) => (uncast(edit, edit.operand(entry.inst(), 0)), edit.module.constant_offset(edit, entry.inst())?),
        _ => (entry, 0),
    };
    // Without optimisation, an address inside a table may also pass through a slot of its own.
    let object = source(table)?;
    (!matches!(edit.op_of(object), Some(Op::Alloca { ty, .. }) if edit.module.types.is_pointer(ty)))
        .then_some(offset.try_into().ok()?)
}

/// Calling anything else is undefined, so the first arm takes what is left.
fn switch_over(edit: &mut Editor, call: Inst, pointer: Value, arms: &[(u32, GlobalId)]) {
    let ty = edit[call].ty;
    let origin = Origin::Replaces(call);
    let arguments = edit.copy_arguments(call);
    let head = edit.block_of(call);
    let tail = edit.split_before(call);
    let mut cases = Vec::new();
    let mut results = Vec::new();
    let mut block = head;
    for &(number, function) in arms {
        block = edit.add_block(block);
        let params = SmallVec::<[Type; 8]>::from_slice(edit.module.types.params(edit.module[function].ty));
        let mut build = edit.at_end(block, origin);
        let mut given = Operands::from_slice(&arguments);
        given.iter_mut().zip(params).for_each(|(argument, param)| *argument = build.bitcast(*argument, param));
        let result = build.call(function, &given);
        results.extend((ty != Type::VOID).then(|| (build.bitcast(result, ty), block)));
        build.br(tail);
        cases.push((build.i32(number), block));
    }
    let mut build = edit.at_end(head, origin);
    if let [(_, only)] = cases[..] {
        build.br(only);
    } else {
        // The high bits are where a device marks the address space of a generic pointer.
        let number = build.cast(CastOp::PtrToInt, pointer, Type::I32);
        build.switch(number, cases[0].1, &cases[1..]);
    }
    match ty {
        Type::VOID => edit.erase(call),
        _ => {
            let result = edit.instead_of(call).phi(ty, &results);
            edit.replace(call, result.into());
        }
    }
}
