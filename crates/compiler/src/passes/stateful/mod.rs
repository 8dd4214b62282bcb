//! Turns accesses through a kernel's pointer arguments into a buffer and a 32-bit offset.
//!
//! The buffer's number travels in the address space, as in Intel's graphics compiler. An access
//! stays as it is unless its offset is sure to be right. Buffers must be smaller than 4 GB.

mod kernel;
mod sign;

use std::collections::BTreeSet;

use throughline_ir::analysis::{Cfg, GepStep, Roots};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::*;

use kernel::{Buffer, Facts};

/// The address space of the first writable buffer.
const FIRST_BUFFER_SPACE: u32 = 0x20000;
const MOST_BUFFERS: usize = 32;

/// The intrinsics that access memory through their first argument, after `llvm.genx.GenISA.`.
const ACCESSES: [&str; 5] =
    ["simdBlockRead", "simdBlockWrite", "HDCuncompressedwrite", "LSCLoadCmask", "LSCStoreCmask"];

pub(super) fn run(module: &mut Module) -> Result<()> {
    let facts = Facts::read(module);
    let mut spaces = BTreeSet::new();
    for function in module.defined_functions() {
        if facts.is_kernel(module, function) {
            let buffers = facts.buffers(module, function);
            promote(&mut module.edit(function), &facts, &buffers, &mut spaces);
        }
    }
    spaces.retain(|&space| module.layout.pointer_bits(space) != 32);
    let added = spaces.iter().map(|space| format!("p{space}:32:32:32"));
    let items: Vec<String> =
        Some(module.layout.text().to_owned()).filter(|text| !text.is_empty()).into_iter().chain(added).collect();
    module.layout = DataLayout::parse(&items.join("-")).map_err(Error::internal)?;
    Ok(())
}

/// How a pointer follows from its root by casts and `getelementptr` alone.
#[derive(Clone, Copy)]
struct Path {
    /// The type that the first `getelementptr` steps over, if there is one.
    first_step: Option<Type>,
    goes_forwards: bool,
    moves_by_words: bool,
}

struct Candidate {
    inst: Inst,
    position: usize,
    argument: usize,
    /// Whether the offset is right without the buffer's own.
    is_proven: bool,
}

fn promote(edit: &mut Editor, facts: &Facts, buffers: &[Option<Buffer>], spaces: &mut BTreeSet<Space>) {
    let mut candidates = candidates(edit, facts, buffers);
    let offset_of = |candidate: &Candidate| buffers[candidate.argument].as_ref()?.offset;
    candidates.retain(|candidate| candidate.is_proven || offset_of(candidate).is_some());
    let mut offsets = LocalTable::<Option<Value>>::default();
    let zero = edit.module.i32(0);
    for candidate in candidates.iter().filter(|candidate| !candidate.is_proven && !facts.has_positive_offsets) {
        offsets[Value::param(candidate.argument)] = offset_of(candidate);
    }
    let mut promoted = BTreeSet::new();
    for Candidate { inst, position, argument, .. } in candidates {
        let Some(buffer) =
            buffers[argument].as_ref().filter(|_| promoted.len() < MOST_BUFFERS || promoted.contains(&argument))
        else {
            continue;
        };
        promoted.insert(argument);
        spaces.insert(Space(FIRST_BUFFER_SPACE + buffer.number));
        offsets[Value::param(argument)].get_or_insert(zero);
        let offset = offset_in_buffer(edit, &mut offsets, edit.operand(inst, position));
        rewrite(edit, inst, position, offset, Space(FIRST_BUFFER_SPACE + buffer.number));
    }
}

fn candidates(edit: &Editor, facts: &Facts, buffers: &[Option<Buffer>]) -> Vec<Candidate> {
    let module = &*edit.module;
    let roots = Roots::new(edit.module, edit);
    let mut paths = LocalTable::<Option<Path>>::default();
    let mut found = Vec::new();
    for position in 0..buffers.len() {
        paths[Value::param(position)] = Some(Path { first_step: None, goes_forwards: true, moves_by_words: true });
    }
    let candidate = |paths: &LocalTable<Option<Path>>, inst: Inst| {
        let position = address_position(edit, inst)?;
        let pointer = edit.operand(inst, position);
        let path = paths[pointer]?;
        let argument = roots.of(pointer).first()?.as_param()?;
        let buffer = buffers[argument].as_ref()?;
        let element = path.first_step?;
        let stated = module.attribute(module[edit.function()].attributes, Slot::Param(argument), "align");
        // The element type vouches for a typed pointer. An opaque one needs the access to bear it out.
        let is_borne_out =
            path.moves_by_words && edit[inst].op.access().is_some_and(|access| access.align >= Align::new(4));
        let is_aligned = matches!(stated, Some(AttributeValue::Int(4..)))
            || module.align_of(element) >= 4 && (module.dialect.typed_pointers || is_borne_out);
        let is_proven = buffer.is_implicit || is_aligned && (path.goes_forwards || facts.has_positive_offsets);
        let [space, own] = [pointer, Value::param(argument)].map(|pointer| module.types.space(edit.type_of(pointer)));
        (space == own).then_some(Candidate { inst, position, argument, is_proven })
    };
    for inst in Cfg::new(edit).reverse_postorder().iter().flat_map(|&block| edit.insts(block)) {
        match edit[inst].op {
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => paths[inst.into()] = paths[edit.operand(inst, 0)],
            Op::Gep(source) if module.types.is_pointer(edit[inst].ty) => {
                paths[inst.into()] = paths[edit.operand(inst, 0)].map(|path| {
                    let indexes = &edit.operands(inst)[1..];
                    let is_words = |step| {
                        matches!(step, GepStep::Bytes(bytes) if bytes % 4 == 0)
                            || matches!(step, GepStep::Scaled { stride, .. } if stride % 4 == 0)
                    };
                    let is_on_argument = edit.operand(inst, 0).as_param().is_some();
                    Path {
                        first_step: path.first_step.or(Some(if is_on_argument { source } else { Type::I8 })),
                        goes_forwards: path.goes_forwards
                            && indexes.iter().all(|&index| sign::is_not_negative(module, edit, index)),
                        moves_by_words: path.moves_by_words && module.gep_steps(source, indexes).all(is_words),
                    }
                });
            }
            _ => found.extend(candidate(&paths, inst)),
        }
    }
    found
}

fn address_position(edit: &Editor, inst: Inst) -> Option<usize> {
    if let op @ (Op::Load(_) | Op::Store(_)) = edit[inst].op {
        return op.address_position();
    }
    let name = edit.module.name_of(edit.callee(inst).filter(|_| !edit.arguments(inst).is_empty())?);
    ACCESSES.contains(&name.strip_prefix("llvm.genx.GenISA.")?.split('.').next()?).then_some(1)
}

/// Each `getelementptr` on the way adds to the offset once, where it stands and with its location.
fn offset_in_buffer(edit: &mut Editor, offsets: &mut LocalTable<Option<Value>>, mut pointer: Value) -> Value {
    let mut path = Vec::new();
    let mut offset = loop {
        if let Some(known) = offsets[pointer] {
            break known;
        }
        path.push(pointer.inst());
        pointer = edit.operand(pointer.inst(), 0);
    };
    for inst in path.into_iter().rev() {
        if let Op::Gep(source) = edit[inst].op {
            let steps: Vec<GepStep> = edit.module.gep_steps(source, &edit.operands(inst)[1..]).collect();
            offset = edit.before(inst, Origin::Replaces(inst)).add_steps(offset, steps);
        }
        offsets[inst.into()] = Some(offset);
    }
    offset
}

fn rewrite(edit: &mut Editor, inst: Inst, position: usize, offset: Value, space: Space) {
    let InstData { op, ty, attachments, .. } = edit[inst];
    let mut operands = edit.copy_operands(inst);
    let old = edit.type_of(operands[position]);
    let callee = edit.callee(inst);
    let old_space = edit.module.types.space_of(old);
    let pointee = edit.module.types.pointee(old);
    let mut build = edit.instead_of(inst);
    let pointer = build.types().pointer(space, pointee);
    operands[position] = build.cast(CastOp::IntToPtr, offset, pointer);
    let new = build.like(inst, ty, &operands);
    let module = &mut *edit.module;
    if let (Op::Call { site, bundled }, Some(callee)) = (op, callee) {
        let mut params = module.types.params(module[callee].ty).to_vec();
        params.iter_mut().take(1).for_each(|first| *first = pointer);
        let signature = module.types.function(ty, &params, module.types.is_variadic(module[callee].ty));
        let name = module.name_of(callee).replacen(&format!(".p{old_space}"), &format!(".p{space}"), 1);
        let overload = module.declare_intrinsic(&name, &[], signature);
        module[overload].attributes = module[callee].attributes;
        let site = module.call_sites.intern(CallInfo { signature, ..module.call_sites[site] });
        let address = module[overload].address;
        edit.set_op(new, Op::Call { site, bundled });
        edit.set_operand(new, 0, address);
    } else if matches!(op, Op::Load(_)) && old_space == crate::source::space::CONSTANT {
        let empty = module.metadata.tuple(&[]);
        let attachments = module.with_attachment(attachments, "invariant.load", empty);
        edit.set_attachments(new, attachments);
    }
    edit.replace(inst, new.into());
}
