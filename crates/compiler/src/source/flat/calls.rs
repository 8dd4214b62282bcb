//! Replaces the calls of a vendor's intrinsics and libraries, and its inline assembly.

use throughline_ir::edit::Editor;
use throughline_ir::entity::SideTable;
use throughline_ir::{Constant, Error, Flags, GlobalId, Inst, Module, Op, Result, Type};

use super::graph::{self, Reach};
use super::printing;
use crate::formula::{Site, Term};
use crate::source::builtins::Signature;
use crate::source::device::{Call, Chip, Gpu, Meaning};
use crate::source::{EntryPoint, Family, SubgroupSize, amdgpu, nvptx, ptx};

/// What is refused for a reason that users should know, by parts of its name.
const MISSING: &[(&[&str], &str)] = &[
    (
        &[".tex.", ".tld4.", ".txq.", ".suld.", ".sust.", ".suq.", ".texsurf.", ".image.", "_image_", "__nv_tex"],
        "textures and surfaces",
    ),
    (
        &[".wmma.", ".mma.", ".wgmma.", ".tcgen05.", ".ldmatrix.", ".stmatrix.", ".mfma.", ".smfmac.", ".swmmac."],
        "tensor cores",
    ),
    (&["cudaLaunchDevice", "cudaGetParameterBuffer", "__cudaCDP"], "launches from the device"),
    (&["cudaCG", "%envreg", ".envreg", "__ockl_grid_", "__ockl_multi_grid_", ".gws."], "barriers for the whole grid"),
    (&["__ockl_dm_"], "allocations on the device"),
];

/// `name` is that of a function or of an instruction of PTX.
fn missing_feature(name: &str) -> Option<&'static str> {
    let dotted = format!(".{name}.");
    let is_allocator = matches!(name, "malloc" | "free" | "_Znwm" | "_Znam");
    let row = MISSING.iter().find(|(parts, _)| parts.iter().any(|part| dotted.contains(part)));
    row.map(|row| row.1).or(is_allocator.then_some("allocations on the device"))
}

fn refusal(what: &str, name: &str) -> Error {
    Error::unsupported(match missing_feature(name) {
        Some(feature) => format!("{what} `{name}` is not supported: {feature} are not"),
        None => format!("{what} `{name}` is not supported"),
    })
}

fn meaning(name: &str, family: Family) -> Option<Meaning> {
    match family {
        // Zig's debug builds ask. LangRef allows a null for an address that cannot be told.
        _ if name.starts_with("llvm.returnaddress") || name.starts_with("llvm.frameaddress") => {
            Some(Meaning::Formula(|call| Some(call.gpu.code.zero(call.ty))))
        }
        Family::Nvptx => nvptx::meaning(name),
        _ => amdgpu::meaning(name),
    }
}

/// A library's function means what its name says. Its body is written for the vendor's own instructions.
pub(super) fn drop_library_bodies(module: &mut Module, family: Family) {
    for function in module.defined_functions() {
        let name = module.name_of(function);
        if meaning(&name, family).is_some() || printing::prints(&name) {
            module.remove_body(function, "its function is one of a vendor's library, which is built in");
        }
    }
}

#[derive(Clone, Default)]
enum Callee {
    #[default]
    Other,
    /// One of OpenCL's builtins for sub-groups, which are what HIP for SPIR-V makes of warps.
    OfSubgroup,
    Known(Meaning),
    Refused,
}

pub(super) fn lower(
    module: &mut Module,
    family: Family,
    lanes: u32,
    kernels: &mut [EntryPoint],
    reach: &Reach,
) -> Result<()> {
    let mut callees = SideTable::<GlobalId, Callee>::default();
    for &id in module.globals().iter().filter(|&&id| module[id].is_function() && !module[id].has_body()) {
        let name = module.name_of(id);
        let is_vendors =
            ["llvm.nvvm.", "llvm.amdgcn.", "__nv_", "__ocml_", "__ockl_"].iter().any(|prefix| name.starts_with(prefix));
        callees[id] = match meaning(&name, family) {
            Some(meaning) => Callee::Known(meaning),
            None if (is_vendors && !printing::prints(&name) && !amdgpu::is_packet(&name))
                || missing_feature(&name).is_some() =>
            {
                Callee::Refused
            }
            None if family == Family::HipSpirv && Signature::parse(&name).name.contains("sub_group") => {
                Callee::OfSubgroup
            }
            None => Callee::Other,
        };
    }

    // With OpenCL's builtins, a kernel may choose its own size.
    let yields = family == Family::HipSpirv;
    let mut warp_users = Vec::new();
    for function in module.defined_functions() {
        let chip = Chip::new(lanes);
        let edit = &mut module.edit(function);
        amdgpu::lower_packets(edit, &chip)?;
        let calls: Vec<Inst> = edit.all_insts().filter(|&inst| matches!(edit[inst].op, Op::Call { .. })).collect();
        // Backwards, since a formula with a branch splits its block, at the cost of the block's tail.
        for &call in calls.iter().rev() {
            lower_call(edit, call, family, &callees, &chip).map_err(|error| edit.locate(call, error))?;
        }
        warp_users.extend(chip.uses_warps().then_some(function));
    }
    let uses_warps = leading_to(module, warp_users, reach);
    for kernel in kernels.iter_mut().filter(|kernel| uses_warps[kernel.function]) {
        if *kernel.subgroup_size.get_or_insert(SubgroupSize::Exactly(lanes)) != SubgroupSize::Exactly(lanes) && !yields
        {
            let message =
                format!("the kernel is written for warps of {lanes}, and asks for sub-groups of another size");
            return Err(Error::invalid(message).in_function(module, kernel.function));
        }
    }
    Ok(())
}

fn lower_call(
    edit: &mut Editor,
    inst: Inst,
    family: Family,
    callees: &SideTable<GlobalId, Callee>,
    chip: &Chip,
) -> Result<()> {
    if let Some(Constant::InlineAsm { text, constraints, .. }) = edit.module.constant(edit.operand(inst, 0)) {
        let [text, constraints] = [text, constraints].map(|text| edit.module.strings.text(text).into_owned());
        return match family {
            _ if text.trim().is_empty() => Ok(()),
            Family::Nvptx => replace(edit, inst, chip, "this inline PTX", |call| {
                ptx::run_assembly(call, &text, &constraints).map_err(|fault| match fault {
                    ptx::Fault::Instruction(name) => refusal("the PTX instruction", &name),
                    ptx::Fault::Register(name) => refusal("the PTX register", &name),
                    ptx::Fault::Syntax(what) => Error::unsupported(format!("inline PTX with {what} is not supported")),
                })
            }),
            _ => Err(refusal("the inline assembly", text.trim())),
        };
    }
    let Some(callee) = edit.callee(inst) else { return Ok(()) };
    let name = |module: &Module| module.name_of(callee).into_owned();
    match &callees[callee] {
        Callee::Other => Ok(()),
        Callee::OfSubgroup => {
            chip.note_warps();
            Ok(())
        }
        Callee::Refused => Err(refusal("the function", &name(edit.module))),
        Callee::Known(meaning) => replace(edit, inst, chip, "this call", |call| {
            meaning.apply(call).ok_or_else(|| refusal("this form of", &call.gpu.code.ask(|build| name(build.module()))))
        }),
    }
}

fn replace(
    edit: &mut Editor,
    inst: Inst,
    chip: &Chip,
    what: &str,
    formula: impl for<'c> FnOnce(&Call<'c>) -> Result<Term<'c>>,
) -> Result<()> {
    let ty = edit[inst].ty;
    let site = Site::new(edit, inst, Flags::empty());
    let code = site.call().code;
    let result = formula(&Call { gpu: Gpu { code, chip }, arguments: site.call().arguments, ty })?;
    let value = result.value;
    if site.is_misfit() || (ty != Type::VOID && result.ty() != ty) {
        return Err(Error::invalid(format!("{what} has the wrong types")));
    }
    if ty == Type::VOID {
        edit.erase(inst)
    } else {
        edit.replace(inst, value)
    }
    Ok(())
}

/// These functions, and all that may call one of them.
fn leading_to(module: &Module, mut users: Vec<GlobalId>, reach: &Reach) -> SideTable<GlobalId, bool> {
    if users.is_empty() {
        return SideTable::default();
    }
    let callers = graph::callers(module);
    let mut indirect_callers: Vec<GlobalId> = graph::bodies(module)
        .filter(|(_, body)| {
            reach.has_indirect_calls && body.scan().any(|(inst, _)| graph::is_indirect_call(module, body, inst))
        })
        .map(|(function, _)| function)
        .collect();
    let mut leads = SideTable::<GlobalId, bool>::default();
    while let Some(function) = users.pop() {
        if !std::mem::replace(&mut leads[function], true) {
            users.extend(callers[function].iter().map(|call| call.0));
            if reach.is_taken(function) {
                users.append(&mut indirect_callers);
            }
        }
    }
    leads
}
