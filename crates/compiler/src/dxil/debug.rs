//! The module that debuggers read, the source text that goes beside it, and what the debug report hears of it.

use rustc_hash::FxHashSet;
use throughline_ir::edit::{Editor, Movement, Touch};
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::trace::{Event, Fate, Trace};
use throughline_ir::{self as ir, GlobalId, Md, Module, Printer, legacy};

use crate::passes::Runner;
use crate::source::files::{self, Embedder};
use crate::source::space;

/// The bitcode of the `ILDB` part.
pub(super) fn bitcode(mut module: Module, function: GlobalId) -> ir::Result<Vec<u8>> {
    let mut edit = module.edit(function);
    list_shared_variables(&mut edit);
    edit.describe_for_pix();
    drop(edit);
    ir::write::bitcode_with_debug_info(module)
}

/// PIX lists only local variables. So one stands for each shared variable, with what this thread has last stored or
/// loaded. A barrier lets the stores of other threads in, and ends that.
fn list_shared_variables(edit: &mut Editor) {
    let is_barrier = |&inst: &ir::Inst| edit.callee(inst).is_some_and(|id| edit.module.name_of(id) == "dx.op.barrier");
    let barriers: Vec<Touch> = edit
        .all_insts()
        .filter(is_barrier)
        .map(|inst| Touch { inst, offset: None, movement: Movement::Unknown })
        .collect();
    let touches = edit.touches();
    let mut declares = FxHashSet::default();
    for global in edit.module.globals().to_vec() {
        let address = edit.module[global].address;
        if let Some(own) = touches.get(&address).filter(|_| edit.module[global].space == space::SHARED)
            && let Some(node) = edit.module.metadata.get(edit.module.subprogram(global), Field::Var).some()
            && let Some(declare) = edit.declare_as_local(address, node, "")
        {
            edit.describe_shared_by_touches(declare, &[&own[..], &barriers].concat());
            declares.insert(declare);
        }
    }
    edit.remove_declares(&declares);
}

/// The name and the text of each source file, the main one first.
pub(super) fn sources(module: &mut Module, runner: &mut Runner) -> Vec<(Md, Md)> {
    let metadata = &module.metadata;
    if let contents @ [_, ..] = module.named_metadata("dx.source.contents") {
        return contents.iter().map(|&file| (metadata.element(file, 0), metadata.element(file, 1))).collect();
    }
    let units = module.named_metadata("llvm.dbg.cu").iter().map(|&unit| metadata.file_of(unit));
    let files: Vec<Md> =
        units.chain(metadata.nodes().map(Md::from).filter(|&node| metadata.is(node, Kind::File))).collect();
    let embedder = Embedder::new(module);
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    for file in files {
        let path = files::path(module, file);
        if let Some(text) =
            seen.insert(path.clone()).then(|| embedder.text(module, file, &mut runner.warnings)).flatten()
        {
            found.push((module.md_string(&path), module.md_string(&text)));
        }
    }
    found
}

/// Tells the debug report what the `ILDB` part holds.
pub(crate) fn record(module: &Module, function: GlobalId, trace: &mut Trace) {
    let Some(body) = module.body(function) else { return };
    let mut printer = Printer::new(module);
    printer.enter(body);
    let variable = |&global: &GlobalId| module.metadata.get(module.subprogram(global), Field::Var).some();
    trace.globals = module.globals().iter().filter_map(variable).collect();
    trace.events.push(Event::Function(function));
    for block in body.blocks() {
        trace.events.push(Event::Block(block, printer.value_text(block.into())));
        for inst in body.insts(block) {
            for id in body.records_before(inst) {
                let fate = match legacy::obstacle(module, body, id) {
                    _ if body[id].kind != ir::RecordKind::Label && module.ends_range(body, id) => Fate::Ended,
                    Some(reason) => Fate::Lost(reason),
                    None => Fate::Shown(printer.value_text(body.record_values(id)[0])),
                };
                trace.events.push(Event::Record(id, fate));
            }
            trace.events.push(Event::Code { location: body[inst].source.location, text: printer.inst_text(inst) });
        }
    }
}
