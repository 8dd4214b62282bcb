//! The resources that a shader binds itself, and their bindings.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{Break, Continue};

use rustc_hash::FxHashMap;
use throughline_ir::edit::Editor;
use throughline_ir::limits::VARIABLE_BYTES;
use throughline_ir::{Constant, Error, Inst, Machine, Module, Result, Type, Value};

use super::{ConstantBuffer, Image, Interface, Platform, Resource, ResourceKind, ShaderOp, immediate};
use crate::source::builtins::{Builtin, Builtins, ResourceFunction};
use crate::source::{Handle, Texel, constant_buffer_offsets, space};

/// SPIR-V's numbers, as the types of handles have them.
const ONE_CHANNEL_FORMATS: [u32; 14] = [3, 9, 14, 15, 19, 20, 24, 28, 29, 33, 38, 39, 40, 41];
const TWO_CHANNEL_FORMATS: [u32; 12] = [6, 7, 12, 13, 17, 18, 25, 26, 27, 35, 36, 37];

/// What tells one declaration of a resource from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Declaration {
    /// The explicit ones sort first, and the others in the order of their `slot`.
    is_implicit: bool,
    slot: u32,
    set: u32,
    ty: Type,
}

/// Turns each call that makes a handle into a [`ShaderOp::Handle`], and fills in the resources.
pub(super) fn bind_resources(
    module: &mut Module,
    builtins: &Builtins,
    interface: &mut Interface,
    platform: Platform,
) -> Result<()> {
    let mut declared = BTreeMap::<Declaration, u32>::new();
    for entry in 0..interface.entries.len() {
        if interface.entries[entry].is_kernel {
            continue;
        }
        let mut edit = module.edit(interface.entries[entry].function);

        let mut used = Vec::new();
        let mut is_non_uniform = false;
        for inst in edit.all_insts().collect::<Vec<_>>() {
            let called = edit.callee(inst).and_then(|callee| builtins.get(callee));
            let Some(Builtin::Resource(function)) = called.map(|called| called.builtin) else { continue };
            is_non_uniform |= function == ResourceFunction::NonUniformIndex;
            if let ResourceFunction::Bind { .. } | ResourceFunction::BindCounter { .. } = function {
                used.push(bind(&mut edit, inst, function, interface, &mut declared, platform)?);
            }
        }
        used.sort_unstable();
        used.dedup();
        for &number in &used {
            let resource = &mut interface.resources[number as usize];
            resource.is_non_uniform |= is_non_uniform && resource.count != 1;
        }
        interface.entries[entry].resources = used;
    }
    assign_implicit(&declared, interface, platform);
    find_members(module, &declared, interface);
    // `-res-may-alias`. Otherwise HLSL takes it that no two resources are the same memory.
    if module.md_u64(module.module_flag("dx.resmayalias")).is_some_and(|flag| flag != 0) {
        let is_memory =
            |resource: &&mut Resource| resource.is_writable || matches!(resource.kind, ResourceKind::Buffer { .. });
        interface.resources.iter_mut().filter(is_memory).for_each(|resource| resource.may_alias = true);
    }
    add_push_constants(module, interface)
}

fn bind(
    edit: &mut Editor,
    call: Inst,
    function: ResourceFunction,
    interface: &mut Interface,
    declared: &mut BTreeMap<Declaration, u32>,
    platform: Platform,
) -> Result<u32> {
    use ResourceFunction::{Bind, BindCounter};
    let arguments = edit.copy_arguments(call);
    let ty = edit[call].ty;
    let is_implicit = matches!(function, Bind { is_implicit: true } | BindCounter { is_implicit: true });
    let is_counter = matches!(function, BindCounter { .. });
    let number_at =
        |position: usize| arguments.get(position).and_then(|&value| edit.module.as_u64(value)).map(|n| n as u32);
    let first = usize::from(is_counter);
    let Some((a, b)) = number_at(first).zip(number_at(first + 1)) else {
        return Err(edit.unsupported(call, "the binding of a resource is not constant"));
    };
    let (set, slot) = if is_implicit { (b, a) } else { (a, b) };
    let (resource, index) = if is_counter {
        let buffer = arguments[0].as_inst().filter(|&inst| ShaderOp::of(edit[inst].op) == Some(ShaderOp::Handle));
        let buffer = buffer.ok_or_else(|| edit.unsupported(call, "the buffer of a counter is not known"))?;
        let number = immediate(edit.module, edit.operand(buffer, 0));
        let of = &interface.resources[number as usize];
        let counter =
            Resource::new(format!("{}.counter", of.name), ResourceKind::Counter { buffer: number }, slot, true);
        (Resource { set, count: of.count, ..counter }, edit.operand(buffer, 1))
    } else {
        let Some((kind, is_writable)) = kind_of(edit.module, ty) else {
            let ty = edit.module.display_type(ty);
            let platform = platform.name();
            return Err(edit.unsupported(call, format!("a resource of type `{ty}` is not supported on {platform}")));
        };
        let name = arguments.last().and_then(|&name| text_at(edit.module, name)).unwrap_or_default();
        let count = match number_at(2) {
            Some(u32::MAX) => 0,
            Some(count) => count,
            None => return Err(edit.unsupported(call, "the length of an array of resources is not constant")),
        };
        (Resource { set, count, ..Resource::new(name, kind, slot, is_writable) }, arguments[3])
    };
    let number = *declared.entry(Declaration { is_implicit, slot, set, ty }).or_insert_with(|| interface.add(resource));
    if edit.type_of(index) != Type::I32 || !edit.module.is_reference(ty) {
        return Err(edit.invalid(call, "this call that makes a handle has the wrong types"));
    }
    let mut build = edit.instead_of(call);
    let operands = [build.i32(number), index];
    let handle = ShaderOp::Handle.build(&mut build, ty, &operands);
    edit.replace(call, handle);
    Ok(number)
}

fn text_at(module: &Module, pointer: Value) -> Option<String> {
    let global = module.as_global(module.constant_base(pointer).0)?;
    let Constant::Bytes(text) = module.constant(module[global].initializer?)? else { return None };
    Some(module.strings.text(text).trim_end_matches('\0').to_owned())
}

/// The kind of resource that has handles of this type, and whether it can be written.
pub(super) fn kind_of(module: &Module, ty: Type) -> Option<(ResourceKind, bool)> {
    let texel = |channel: Type, signed: bool| match module.types.float_kind(channel) {
        Some(_) => Some(Texel::Float),
        None => Some(if signed { Texel::Signed } else { Texel::Unsigned }),
    };
    Some(match Handle::of(module, ty)? {
        Handle::Constants { bytes, .. } => (ResourceKind::Uniform { bytes: bytes.try_into().ok()? }, false),
        Handle::Buffer { element, is_writable } => {
            (ResourceKind::Buffer { element, stride: module.size_of(element).try_into().ok()? }, is_writable)
        }
        Handle::Texels { element, image: stated } => {
            let channel = module.types.scalar(element);
            let channels = module.types.lanes(element).unwrap_or(1);
            let image = Image::new(stated, channel, channels, texel(channel, stated.is_signed))?;
            (ResourceKind::Image(image), stated.is_storage())
        }
        Handle::Image(stated) => {
            let channel = stated.texel;
            matches!(channel, Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64).then_some(())?;
            let channels = match stated.format {
                format if ONE_CHANNEL_FORMATS.contains(&format) => 1,
                format if TWO_CHANNEL_FORMATS.contains(&format) => 2,
                _ => 4,
            };
            let image = Image::new(stated, channel, channels, texel(channel, stated.is_signed))?;
            (ResourceKind::Image(image), stated.is_storage())
        }
        Handle::Plain(spirv::Op::TypeSampler) => (ResourceKind::Sampler { state: None, compares: false }, false),
        _ => return None,
    })
}

/// Gives each resource without a binding the lowest that is free, in the order of their declarations.
fn assign_implicit(declared: &BTreeMap<Declaration, u32>, interface: &mut Interface, platform: Platform) {
    // The runs of bindings that are taken, from their starts to their ends. Runs that touch are one.
    let mut taken = FxHashMap::<(u32, u8), BTreeMap<u64, u64>>::default();
    for (declaration, &number) in declared {
        let resource = &mut interface.resources[number as usize];
        // Direct3D numbers each class of register apart, and an array takes one for each member.
        let (class, length) = match (platform, resource.kind) {
            (Platform::Vulkan, _) => (0, 1),
            (_, ResourceKind::Uniform { .. }) => (2, resource.count),
            (_, ResourceKind::Sampler { .. }) => (3, resource.count),
            _ => (u8::from(resource.is_writable), resource.count),
        };
        let ranges = taken.entry((resource.set, class)).or_default();
        let length = u64::from(length.wrapping_sub(1)) + 1;
        if declaration.is_implicit {
            let pass = |free: u64, (&start, &end): (&u64, &u64)| {
                if free + length <= start { Break(free) } else { Continue(free.max(end)) }
            };
            let (Break(free) | Continue(free)) = ranges.iter().try_fold(0, pass);
            resource.binding = free as u32;
        }
        let mut start = u64::from(resource.binding);
        let mut end = u64::from(resource.binding) + length;
        while let Some((&other, &other_end)) = ranges.range(..=end).next_back().filter(|run| *run.1 >= start) {
            ranges.remove(&other);
            start = start.min(other);
            end = end.max(other_end);
        }
        ranges.insert(start, end);
    }
}

/// Finds the globals that stand for the members of constant buffers.
fn find_members(module: &Module, declared: &BTreeMap<Declaration, u32>, interface: &mut Interface) {
    let global_in = |node: &throughline_ir::Md| module.as_global(node.as_value()?);
    let by_type: FxHashMap<Type, u32> =
        declared.iter().rev().map(|(declaration, &number)| (declaration.ty, number)).collect();
    for (declaration, &number) in declared {
        if let Some(Handle::Constants { layout, .. }) = Handle::of(module, declaration.ty) {
            interface.constant_buffers.insert(number, ConstantBuffer { layout, names: Vec::new() });
        }
    }
    for &node in module.named_metadata("hlsl.cbs") {
        let Some((buffer, members)) = module.metadata.elements(node).split_first() else { continue };
        let Some(ty) = global_in(buffer).map(|buffer| module[buffer].ty) else { continue };
        let Some(&number) = by_type.get(&ty) else { continue };
        let Some(Handle::Constants { layout, .. }) = Handle::of(module, ty) else { continue };
        let offsets = constant_buffer_offsets(module, layout);
        let mut names = Vec::new();
        for (member, offset) in members.iter().zip(offsets) {
            let Some(member) = global_in(member) else { continue };
            interface.members.insert(member, (number, offset));
            names.push((offset, module.name_of(member).into_owned()));
        }
        names.sort_unstable();
        interface.constant_buffers.insert(number, ConstantBuffer { layout, names });
    }
}

fn add_push_constants(module: &Module, interface: &mut Interface) -> Result<()> {
    for &global in module.globals().iter().filter(|&&global| module[global].space == space::PUSH_CONSTANT) {
        let name = module.name_of(global);
        let bytes = module.size_of(module[global].ty);
        if bytes > VARIABLE_BYTES {
            return Err(Error::limit(format!("the push constants `{name}` have more than {VARIABLE_BYTES} bytes")));
        }
        let kind = ResourceKind::PushConstants { bytes: bytes.next_multiple_of(4) as u32 };
        let number = interface.add(Resource::new(name.into_owned(), kind, 0, false));
        interface.members.insert(global, (number, 0));
        interface.entries.iter_mut().for_each(|entry| entry.resources.push(number));
    }
    Ok(())
}
