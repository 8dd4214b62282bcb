//! RenderDoc shows memory by its SPIR-V type, which has no signs and has padding for members, and ignores the
//! debug type. Debug info must not change the code's types. So a variable stays declared only where the two
//! types agree. Any other is described by the values that are stored to it, or says in its name that it is raw.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op as SpirvOp;
use throughline_ir::edit::Editor;
use throughline_ir::metadata::dwarf::{encoding, flag, tag};
use throughline_ir::metadata::{Field, is_identity, split_fragment};
use throughline_ir::{GlobalId, Md, Module, Op, RecordKind, Type, TypeKind, Value};

use crate::spirv::Emitter;

const RAW: &str = " (raw bits)";

/// Each record costs as much as its variable has pieces.
const MOST_PIECES: usize = 256;

/// The structs that a debugger will show as they are in memory.
#[derive(Default)]
pub(in crate::spirv) struct ShownMemory {
    /// The debug type that names the members of each, or null.
    structs: BTreeMap<usize, Md>,
    agreements: FxHashMap<(Type, Md), bool>,
    raw_variables: FxHashMap<Md, Md>,
}

fn held_type(edit: &Editor, address: Value) -> Option<Type> {
    match (edit.module.as_global(address), edit.op_of(address)) {
        (Some(global), _) => Some(edit.module[global].ty).filter(|_| edit.module[global].is_variable()),
        (_, Some(Op::Alloca { ty, .. })) => Some(ty),
        _ => None,
    }
}

impl ShownMemory {
    /// Changes no code.
    pub fn describe(&mut self, module: &mut Module, function: GlobalId) {
        if module.subprogram(function).is_null() {
            return;
        }
        let edit = &mut module.edit(function);
        let touches = edit.touches();
        // RenderDoc lists a global under its symbol, and without its sign.
        let mut globals: Vec<GlobalId> = touches.keys().filter_map(|&root| edit.module.as_global(root)).collect();
        globals.sort_unstable();
        for global in globals {
            let metadata = &edit.module.metadata;
            let binding = edit.module.subprogram(global);
            let words = metadata.operations(metadata.get(binding, Field::Expr));
            if let Some(node) = metadata.get(binding, Field::Var).some().filter(|_| is_whole(words)) {
                edit.declare_as_local(edit.module[global].address, node, "");
            }
        }

        let records: Vec<_> = edit.records().collect();
        let crowded = edit.crowded_slots();
        let mut replaced = FxHashSet::default();
        let mut raw_pointers = FxHashSet::default();
        for &id in &records {
            let record = edit[id];
            let &[address] = edit.record_values(id) else { continue };
            let Some(memory) = held_type(edit, address) else { continue };
            let metadata = &edit.module.metadata;
            let words = metadata.operations(record.expression);
            let mut shown = metadata.get(record.variable, Field::Type);
            if record.kind != RecordKind::Declare && is_identity(words) {
                shown = metadata.get(metadata.underlying_type(shown), Field::BaseType);
            }
            let is_piece = split_fragment(words).1.is_some();
            let is_true = match is_piece {
                true => !edit.module.types.is_aggregate(memory),
                false => self.shows_truly(edit.module, memory, shown),
            };
            if is_true && (record.kind != RecordKind::Declare || is_identity(words)) {
                continue;
            }
            if record.kind != RecordKind::Declare {
                raw_pointers.insert(record.variable);
            } else if !address.is_const()
                && !crowded.contains(&address)
                && edit.describe_by_touches(id, touches.get(&address).map_or(&[], Vec::as_slice))
            {
                replaced.insert(id);
                continue;
            } else {
                let raw = self.raw_variable(edit.module, record.variable);
                edit.show_as(id, raw);
            }
            self.note_structs(edit.module, memory, Md::NULL);
        }
        for &id in &records {
            if raw_pointers.contains(&edit[id].variable) {
                let variable = edit[id].variable;
                let raw = self.raw_variable(edit.module, variable);
                edit.show_as(id, raw);
            }
        }
        edit.remove_declares(&replaced);
    }

    fn raw_variable(&mut self, module: &mut Module, variable: Md) -> Md {
        *self.raw_variables.entry(variable).or_insert_with(|| module.view_of_variable(variable, "", RAW))
    }

    /// Whether RenderDoc shows memory of this type as a variable of the debug type `ty`.
    fn shows_truly(&mut self, module: &Module, memory: Type, ty: Md) -> bool {
        let metadata = &module.metadata;
        let plain = metadata.underlying_type(ty);
        // Only here does it read the bits as the debug type says.
        if !module.types.is_aggregate(memory) {
            let is_vector = metadata.uint(plain, Field::Flags) & flag::VECTOR != 0;
            let lane = if is_vector { metadata.get(plain, Field::BaseType) } else { plain };
            let lane_bits = module.bits_of(module.types.scalar(memory));
            return is_vector == module.types.lanes(memory).is_some()
                && !metadata.is_pointer_type(lane)
                && !matches!(metadata.uint(lane, Field::Tag), tag::CLASS | tag::STRUCTURE | tag::UNION | tag::ARRAY)
                && metadata.type_bits(lane).is_none_or(|bits| bits == lane_bits || (!is_vector && bits < lane_bits));
        }
        self.agrees(module, memory, plain) && self.note_structs(module, memory, plain)
    }

    /// It recurses as deep as `memory` nests, which is limited.
    fn agrees(&mut self, module: &Module, memory: Type, ty: Md) -> bool {
        let metadata = &module.metadata;
        let ty = metadata.underlying_type(ty);
        if let Some(&known) = self.agreements.get(&(memory, ty)) {
            return known;
        }
        let agrees = match (module.types.fields(memory), metadata.uint(ty, Field::Tag)) {
            (Some(fields), tag::CLASS | tag::STRUCTURE) => {
                metadata.placed_members(ty).count() == fields.len()
                    && metadata.placed_members(ty).zip(fields).zip(0..).all(|((member, &field), index)| {
                        metadata.uint(member, Field::Offset) == 8 * module.member_offset(memory, index)
                            && metadata.uint(member, Field::Flags) & flag::BIT_FIELD == 0
                            && self.agrees(module, field, member)
                    })
            }
            (None, tag::ARRAY) => element_of(module, memory, ty)
                .is_some_and(|element| self.agrees(module, element, metadata.get(ty, Field::BaseType))),
            _ => {
                let is_alike = match module.types[memory] {
                    TypeKind::Float(_) => metadata.type_encoding(ty) == encoding::FLOAT,
                    TypeKind::Int(_) => matches!(
                        metadata.type_encoding(ty),
                        encoding::UNSIGNED | encoding::UNSIGNED_CHAR | encoding::BOOLEAN | encoding::UTF
                    ),
                    _ => false,
                };
                is_alike && metadata.type_bits(ty) == Some(module.bits_of(memory))
            }
        };
        self.agreements.insert((memory, ty), agrees);
        agrees
    }

    /// Lets `ty`, which agrees with `memory` or is null, name its members. Fails if another type already does.
    fn note_structs(&mut self, module: &Module, memory: Type, ty: Md) -> bool {
        let metadata = &module.metadata;
        let ty = metadata.underlying_type(ty);
        let Some(fields) = module.types.fields(memory) else {
            let element = element_of(module, memory, ty).filter(|_| !ty.is_null()).or(module.types.member(memory, 0));
            return element.is_none_or(|element| self.note_structs(module, element, metadata.get(ty, Field::BaseType)));
        };
        match self.structs.get(&memory.index()) {
            Some(&known) if known == ty || ty.is_null() => return true,
            Some(known) if !known.is_null() => return false,
            _ => {}
        }
        let members = metadata.placed_members(ty).chain(std::iter::repeat(Md::NULL));
        let are_named = fields.iter().zip(members).all(|(&field, member)| self.note_structs(module, field, member));
        self.structs.insert(memory.index(), if are_named { ty } else { Md::NULL });
        are_named
    }

    /// Writes `OpMemberName` for the structs that the code has. A raw one's members go by their offsets.
    pub fn name_members(&self, emitter: &mut Emitter) {
        let module = emitter.module;
        let metadata = &module.metadata;
        for (&memory, &ty) in &self.structs {
            let memory = Type::new(memory);
            let id = emitter.types[memory];
            let members = metadata.placed_members(ty).chain(std::iter::repeat(Md::NULL));
            let count = module.types.member_count(memory).filter(|_| id != 0);
            for (index, member) in (0..count.unwrap_or_default()).zip(members) {
                let is_base = metadata.uint(member, Field::Tag) == tag::INHERITANCE;
                let named = if is_base { metadata.get(member, Field::BaseType) } else { member };
                let name = match module.strings.text(metadata.string(named, Field::Name)) {
                    name if name.is_empty() => format!("at{}", module.member_offset(memory, index)).into(),
                    name => name,
                };
                let name = &name.as_bytes()[..name.len().min(crate::spirv::writer::LONGEST_STRING / 4)];
                emitter.writer.names.push_string(SpirvOp::MemberName, &[id, index as u32], name, &[]);
            }
        }
    }
}

/// RenderDoc 1.24 reads the indexes of a `DebugValue` from the last to the first, and later versions the other way.
/// With one index, both are right.
pub(in crate::spirv) fn flatten_variables(module: &mut Module) {
    let mut pieces = BTreeMap::<Md, FxHashSet<_>>::new();
    for body in module.globals().iter().filter_map(|&id| module.body(id)) {
        for id in body.records() {
            if let Some(piece) = split_fragment(module.metadata.operations(body[id].expression)).1 {
                pieces.entry(body[id].variable).or_default().extend((!module.ends_range(body, id)).then_some(piece));
            }
        }
    }
    pieces.iter().for_each(|(&variable, pieces)| module.flatten_variable(variable, pieces));
    pieces.retain(|_, pieces| pieces.len() > MOST_PIECES);
    for function in module.defined_functions().into_iter().filter(|_| !pieces.is_empty()) {
        let edit = &mut module.edit(function);
        for id in edit.records().filter(|&id| pieces.contains_key(&edit[id].variable)).collect::<Vec<_>>() {
            edit.lose_record(id, "it is in too many pieces; copy the member that matters to a variable");
        }
    }
}

pub(super) fn is_whole(words: &[u64]) -> bool {
    is_identity(words) && split_fragment(words).1.is_none()
}

/// What is left of `memory` inside the dimensions of the debug type `array`, if it has just those.
fn element_of(module: &Module, memory: Type, array: Md) -> Option<Type> {
    module.metadata.dimensions(array)?.into_iter().try_fold(memory, |ty, length| {
        let is_alike = module.types.fields(ty).is_none() && module.types.member_count(ty) == Some(length);
        module.types.member(ty, 0).filter(|_| is_alike)
    })
}
