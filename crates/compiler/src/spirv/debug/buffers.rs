//! A shader keeps the variables of global memory in a buffer, where RenderDoc does not look for them. So a local
//! variable stands for each, with what this thread has last loaded or stored.

use rustc_hash::FxHashSet;
use throughline_ir::edit::{Editor, Movement, Touch};
use throughline_ir::metadata::Field;
use throughline_ir::{GlobalId, Inst, Machine, Md, Module, Type};

use crate::shader::{Interface, Purpose, ShaderOp};

/// A store at a run-time index ends the range of each, so their number must have a bound.
const MOST_VARIABLES: usize = 64;

/// Each `DIGlobalVariable` in the buffer with its offset in bits, in order.
pub(in crate::spirv) struct BufferedGlobals(Vec<(u64, Md)>);

impl BufferedGlobals {
    /// It must be made before passes remove the globals.
    pub fn new(module: &Module, interface: &Interface) -> Self {
        let metadata = &module.metadata;
        let describe = |(&global, &offset): (&GlobalId, &u32)| {
            let binding = module.subprogram(global);
            let is_whole = super::memory::is_whole(metadata.operations(metadata.get(binding, Field::Expr)));
            Some((8 * u64::from(offset), metadata.get(binding, Field::Var).some().filter(|_| is_whole)?))
        };
        let mut variables: Vec<_> = interface.globals.offsets.iter().filter_map(describe).collect();
        variables.sort_unstable();
        Self(variables)
    }

    /// Returns the variables that it has listed. Code does not change.
    pub fn describe(&self, module: &mut Module, interface: &Interface, function: GlobalId) -> Vec<Md> {
        if self.0.is_empty() || module.subprogram(function).is_null() {
            return Vec::new();
        }
        let edit = &mut module.edit(function);
        let mut own = vec![Vec::new(); self.0.len()];
        let mut anywhere = Vec::new();
        for touch in edit.all_insts().filter_map(|inst| touch(edit, interface, inst)) {
            let Some(offset) = touch.offset else {
                anywhere.extend((!matches!(touch.movement, Movement::Load)).then_some(touch));
                continue;
            };
            if let Some(position) = self.0.partition_point(|variable| variable.0 <= offset).checked_sub(1) {
                own[position].push(Touch { offset: Some(offset - self.0[position].0), ..touch });
            }
        }
        let nowhere = edit.module.poison(Type::I32);
        let mut declares = FxHashSet::default();
        let mut listed = Vec::new();
        for (&(_, node), own) in self.0.iter().zip(own).filter(|each| !each.1.is_empty()).take(MOST_VARIABLES) {
            if let Some(declare) = edit.declare_as_local(nowhere, node, " (last seen)") {
                edit.describe_shared_by_touches(declare, &[&own[..], &anywhere].concat());
                declares.insert(declare);
                listed.push(node);
            }
        }
        edit.remove_declares(&declares);
        listed
    }
}

/// What an instruction does to the buffer. A barrier lets the stores of other threads in.
fn touch(edit: &Editor, interface: &Interface, inst: Inst) -> Option<Touch> {
    let (movement, moved) = match ShaderOp::of(edit[inst].op)? {
        ShaderOp::Barrier => return Some(Touch { inst, offset: None, movement: Movement::Unknown }),
        ShaderOp::BufferLoad | ShaderOp::AtomicLoad => (Movement::Load, inst.into()),
        ShaderOp::BufferStore => (Movement::Store(edit.operand(inst, 2)), edit.operand(inst, 2)),
        ShaderOp::Atomic | ShaderOp::CompareExchange => (Movement::Unknown, inst.into()),
        _ => return None,
    };
    let number = edit.module.as_u64(edit.operand(edit.operand(inst, 0).as_inst()?, 0))?;
    let is_of_globals = matches!(interface.resources[number as usize].purpose, Some(Purpose::Globals));
    // Vulkan's buffer operations count in values of their own type.
    let bits = 8 * edit.module.store_size(edit.type_of(moved));
    let offset = edit.module.as_u64(edit.operand(inst, 1)).and_then(|index| index.checked_mul(bits));
    is_of_globals.then_some(Touch { inst, offset, movement })
}
