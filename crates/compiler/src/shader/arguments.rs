//! The calling convention of OpenCL kernels: each argument becomes a resource, or bytes in one.

use rustc_hash::FxHashSet;
use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::limits::VARIABLE_BYTES;
use throughline_ir::*;

use super::interface::handle;
use super::{
    Argument, Image, Interface, Passing, Platform, Resource, ResourceKind, Settings, ShaderOp, SpecConstant, immediate,
};
use crate::source::{Handle, Parameter, ParameterKind, space};

/// Every Vulkan device has this much room for push constants.
const PUSH_CONSTANT_BYTES: u32 = 128;
/// The specialisation constants below this are the size of the work-group, unless the source has taken them.
const FIRST_LOCAL_CONSTANT: u32 = 3;

/// The bytes in a local array whose size the host does not set.
pub(crate) const DEFAULT_LOCAL_BYTES: u32 = 4;

/// Takes the parameters off every kernel, and settles the operations that depend on how it is launched.
pub(super) fn pass_arguments(
    module: &mut Module,
    interface: &mut Interface,
    platform: Platform,
    settings: Settings,
) -> Result<()> {
    if settings.has_buffer_addresses && platform == Platform::Vulkan {
        let memory = Resource::new("device memory".to_owned(), ResourceKind::RAW_BUFFER, 0, true);
        interface.device_memory = Some(interface.add(memory));
    }
    for entry in 0..interface.entries.len() {
        let function = interface.entries[entry].function;
        let mut convention = Convention {
            interface,
            entry,
            platform,
            settings,
            bindings: 0,
            textures: 0,
            samplers: 0,
            bytes: 0,
            locals: 0,
            next_id: FIRST_LOCAL_CONSTANT,
            declared_ids: FxHashSet::default(),
            block: None,
        };
        let result = convention.run(&mut module.edit(function));
        result.map_err(|error| error.in_function(module, function))?;
    }
    Ok(())
}

pub(super) struct Convention<'a> {
    pub interface: &'a mut Interface,
    pub entry: usize,
    pub platform: Platform,
    settings: Settings<'a>,
    /// How many of each have been given out.
    bindings: u32,
    /// Direct3D's `t` and `s` registers. There the bindings are its `u` registers.
    textures: u32,
    samplers: u32,
    bytes: u32,
    locals: u32,
    next_id: u32,
    /// Those of the source's own specialisation constants.
    declared_ids: FxHashSet<u32>,
    /// The resource that holds the by-value arguments.
    block: Option<u32>,
}

impl Convention<'_> {
    fn run(&mut self, edit: &mut Editor) -> Result<()> {
        let is_kernel = self.interface.entries[self.entry].is_kernel;
        if !is_kernel && !edit.params.is_empty() {
            return Err(Error::unsupported("the entry point of a shader cannot have parameters"));
        }
        let is_constant = |&inst: &Inst| ShaderOp::of(edit[inst].op) == Some(ShaderOp::SpecConstant);
        self.declared_ids =
            edit.all_insts().filter(is_constant).map(|inst| immediate(edit.module, edit.operand(inst, 0))).collect();
        for position in (0..edit.params.len()).collect::<Vec<_>>() {
            if let Some(subject) = self.interface.entries[self.entry].subject_of_size(position, edit.params.len()) {
                self.pass_size(edit, position, subject);
                continue;
            }
            let Parameter { name, kind } = Parameter::of(edit.module, edit.function(), edit, position);
            let (value, passing) = self.pass(edit, position, kind)?;
            edit.replace_uses(Value::param(position), value);

            if let Passing::Resource(number) = passing {
                self.interface.resources[number as usize].name.clone_from(&name);
            }
            let entry = &mut self.interface.entries[self.entry];
            entry.arguments.push(Argument { name, passing, is_hidden: position >= entry.declared_parameters });
        }
        edit.keep_params(&[]);

        let uses: Vec<(Inst, ShaderOp)> =
            edit.all_insts().filter_map(|inst| Some((inst, ShaderOp::of(edit[inst].op)?))).collect();
        let hides_count =
            is_kernel && self.platform == Platform::Direct3D && uses.iter().any(|used| used.1 == ShaderOp::GroupCount);
        let offset = (is_kernel && self.settings.has_global_offset).then(|| self.hide("global_offset"));
        let count = hides_count.then(|| self.hide("group_count"));
        self.describe_handles(edit, &uses)?;
        self.close_block();
        self.bind_samplers(edit, &uses)?;
        let size_ids =
            [0, 1, 2].map(|axis| if self.declared_ids.contains(&axis) { self.next_constant() } else { axis });
        self.interface.entries[self.entry].size_ids = size_ids;
        for (inst, op) in uses {
            use ShaderOp::{GlobalOffset, GroupCount, GroupSize};
            if !matches!(op, GlobalOffset | GroupCount | GroupSize | ShaderOp::SpecConstant) {
                continue;
            }
            let number = immediate(edit.module, edit.operand(inst, 0));
            let ty = edit[inst].ty;
            let entry = &mut self.interface.entries[self.entry];
            let value = match (op, offset, count, entry.workgroup_size) {
                (ShaderOp::GlobalOffset, None, ..) => {
                    // The global id is the sum of two, and now of one.
                    for used in edit.uses(inst).collect::<Vec<_>>() {
                        if edit[used.user].op == Op::Binary(BinaryOp::Add) && used.position == 1 {
                            edit.replace(used.user, edit.operand(used.user, 0));
                        }
                    }
                    edit.module.i32(0)
                }
                (ShaderOp::GlobalOffset, Some(start), ..) | (ShaderOp::GroupCount, _, Some(start), _) => {
                    self.read(&mut edit.instead_of(inst), Type::I32, start + 4 * number)
                }
                (ShaderOp::GroupSize, .., Some(size)) => edit.module.i32(size[number as usize]),
                (ShaderOp::GroupSize, ..) if self.platform == Platform::Vulkan => {
                    let operands = [size_ids[number as usize], 1].map(|number| edit.module.i32(number));
                    ShaderOp::SpecConstant.build(&mut edit.instead_of(inst), Type::I32, &operands)
                }
                (ShaderOp::SpecConstant, ..) => {
                    if self.declared_ids.contains(&number) && entry.constants.iter().all(|known| known.id != number) {
                        let default = edit.module.as_bits(edit.operand(inst, 1));
                        let default =
                            default.ok_or_else(|| edit.invalid(inst, "a specialisation constant has no default"))?;
                        let size = if ty == Type::I1 { 4 } else { edit.module.store_size(ty) };
                        entry.constants.push(SpecConstant { id: number, size, default_bits: default as u64 });
                    }
                    continue;
                }
                _ => continue,
            };
            edit.replace(inst, value);
        }
        Ok(())
    }

    fn pass(&mut self, edit: &mut Editor, position: usize, kind: ParameterKind) -> Result<(Value, Passing)> {
        let ty = edit.params[position].ty;
        let attributes = edit.module[edit.function()].attributes;
        let attribute = |name: &str| edit.module.attribute(attributes, Slot::Param(position), name);
        let is_restrict = attribute("noalias").is_some();
        let is_read_only = attribute("readonly").is_some() || attribute("readnone").is_some();

        let refuse = |what: &str| {
            Err(Error::unsupported(format!(
                "argument {position} is {what}, which is not supported on {}",
                self.platform.name()
            )))
        };
        let is_direct3d = self.platform == Platform::Direct3D;
        let mut build = edit.at_entry(Origin::Prologue);
        if let ParameterKind::Value { ty: held, align } = kind {
            let size = build.module().size_of(held);
            if size > VARIABLE_BYTES {
                let refusal = refuse(&format!("a value of more than {VARIABLE_BYTES} bytes"));
                return refusal.map_err(|error: Error| error.of_kind(ErrorKind::Limit));
            }
            let size = size.next_multiple_of(if held == ty { align.max(1) } else { 1 });
            let (passing, offset) = self.reserve(size, align);
            let value = self.read(&mut build, held, offset);
            if held == ty {
                return Ok((value, passing));
            }
            // A kernel may change a struct that it is given, or index it with anything, so it gets a copy.
            let slot = build.alloca(held, Align::new(align));
            build.store(value, slot, Access::aligned(Align::new(align)));
            return Ok((build.bitcast(slot, ty), passing));
        }
        let number = match kind {
            ParameterKind::Pointer(space::SHARED) if is_direct3d => return self.fixed_array(&mut build, position),
            ParameterKind::Pointer(space)
                if self.interface.device_memory.is_some() && (space::is_global(space) || space == space::CONSTANT) =>
            {
                return self.device_address(&mut build, ty);
            }
            ParameterKind::Handle(Handle::Plain(spirv::Op::TypeSampler)) => {
                self.bind(ResourceKind::Sampler { state: None, compares: false }, false)
            }
            ParameterKind::Handle(Handle::Image(image)) => match Image::of_kernel(image) {
                Some(plain) => {
                    let number = self.bind(ResourceKind::Image(plain), !image.is_read_only());
                    // An image has no `restrict`, and one of a buffer may be that of another argument.
                    self.interface.resources[number as usize].may_alias = is_direct3d && !image.is_read_only();
                    number
                }
                None => return refuse("an image of a kind that OpenCL does not have"),
            },
            ParameterKind::Pointer(space) if space::is_global(space) || space == space::CONSTANT => {
                let is_global = space != space::CONSTANT;
                let number = self.bind(ResourceKind::RAW_BUFFER, is_direct3d || (is_global && !is_read_only));
                self.interface.resources[number as usize].may_alias = is_global && !is_restrict;
                number
            }
            ParameterKind::Pointer(space::SHARED) => return Ok(self.local_array(&mut build, ty)),
            ParameterKind::Pointer(_) => return refuse("a pointer to private or generic memory"),
            _ if build.types().lanes(ty).is_some() => return refuse("a vector of pointers"),
            _ => return refuse("a pipe, a queue or another opaque object"),
        };
        Ok((handle(&mut build, number, ty), Passing::Resource(number)))
    }

    /// A shader needs no argument for the size of the memory that the one at `subject` leads to.
    fn pass_size(&self, edit: &mut Editor, position: usize, subject: usize) {
        let pointer = edit.params[subject].ty;
        let mut build = edit.at_entry(Origin::Prologue);
        let size = match self.interface.entries[self.entry].arguments[subject].passing {
            Passing::Resource(number) => {
                let buffer = handle(&mut build, number, pointer);
                ShaderOp::BufferSize.build(&mut build, Type::I32, &[buffer])
            }
            Passing::Local { constant } => {
                let operands = [build.i32(constant), build.i32(DEFAULT_LOCAL_BYTES)];
                ShaderOp::SpecConstant.build(&mut build, Type::I32, &operands)
            }
            Passing::FixedLocal { bytes } => build.i32(bytes),
            Passing::Value { .. } | Passing::Address { .. } => unreachable!("such an argument is given no size"),
        };
        edit.replace_uses(Value::param(position), size);
    }

    /// A resource at the next binding.
    pub fn bind(&mut self, kind: ResourceKind, is_writable: bool) -> u32 {
        let given_out = match kind {
            _ if self.platform == Platform::Vulkan || is_writable => &mut self.bindings,
            ResourceKind::Sampler { .. } => &mut self.samplers,
            _ => &mut self.textures,
        };
        *given_out += 1;
        let number = self.interface.add(Resource::new(String::new(), kind, *given_out - 1, is_writable));
        self.interface.entries[self.entry].resources.push(number);
        number
    }

    /// Room for a by-value argument, and its offset.
    pub fn reserve(&mut self, size: u64, align: u64) -> (Passing, u32) {
        let block = Resource::new("arguments".to_owned(), ResourceKind::PushConstants { bytes: 0 }, 0, false);
        let resource = *self.block.get_or_insert_with(|| self.interface.add(block));
        let offset = self.bytes.next_multiple_of(align.clamp(1, 1 << 16) as u32);
        let size = size.min(1 << 24) as u32;
        self.bytes = offset.saturating_add(size).min(1 << 30);
        (Passing::Value { resource, offset, size }, offset)
    }

    /// Adds an argument of three `uint`s, and returns its offset.
    fn hide(&mut self, name: &str) -> u32 {
        let (passing, offset) = self.reserve(12, 16);
        self.interface.entries[self.entry].arguments.push(Argument { name: name.to_owned(), passing, is_hidden: true });
        offset
    }

    /// Settles where the by-value arguments go, now that their size is known.
    fn close_block(&mut self) {
        let Some(number) = self.block else { return };
        let block = &mut self.interface.resources[number as usize];
        let bytes = self.bytes.next_multiple_of(4);
        block.kind = match self.platform {
            Platform::Vulkan if bytes <= PUSH_CONSTANT_BYTES => ResourceKind::PushConstants { bytes },
            Platform::Vulkan => {
                block.binding = self.bindings;
                self.bindings += 1;
                ResourceKind::Uniform { bytes }
            }
            Platform::Direct3D => ResourceKind::Uniform { bytes },
        };
        self.interface.entries[self.entry].resources.push(number);
    }

    pub fn read(&self, build: &mut Builder, ty: Type, offset: u32) -> Value {
        let pointer = build.module().pointer_to(Type::I8, space::CONSTANT);
        let block = handle(build, self.block.expect("room has been reserved for the value"), pointer);
        let offset_value = build.i32(offset);
        let address = build.offset(block, offset_value);
        build.load(ty, address, Access::aligned(Align::new(u64::from(offset | 16))))
    }

    /// The id for a specialisation constant that the source does not declare.
    pub fn next_constant(&mut self) -> u32 {
        while self.declared_ids.contains(&self.next_id) {
            self.next_id += 1;
        }
        self.next_id += 1;
        self.next_id - 1
    }

    fn device_address(&mut self, build: &mut Builder, pointer: Type) -> Result<(Value, Passing)> {
        if build.module().bits_of(pointer) != 64 {
            return Err(Error::unsupported("--buffer-addresses needs 64-bit pointers, as `spir64` has"));
        }
        let (_, offset) = self.reserve(8, 8);
        let address = self.read(build, Type::I64, offset);
        let resource = self.block.expect("room has been reserved for the address");
        Ok((build.cast(CastOp::IntToPtr, address, pointer), Passing::Address { resource, offset }))
    }

    fn local_array(&mut self, build: &mut Builder, pointer: Type) -> (Value, Passing) {
        let constant = self.next_constant();
        let (variable, address) = shared_bytes(build, 0, pointer);
        self.interface.size_constants.insert(variable, constant);
        (address, Passing::Local { constant })
    }

    /// Direct3D has no specialisation constants, so the size must be known now.
    fn fixed_array(&mut self, build: &mut Builder, position: usize) -> Result<(Value, Passing)> {
        self.locals += 1;
        let bytes = match self.settings.local_bytes.get(self.locals as usize - 1) {
            Some(&bytes) => bytes,
            None if !build.edit.is_used(Value::param(position)) => 0,
            None => {
                let what = match position < self.interface.entries[self.entry].declared_parameters {
                    true => format!("argument {position}, a pointer to local memory"),
                    false => "the shared array that is sized at launch".to_owned(),
                };
                let message =
                    format!("DXIL needs the size of {what}: give it as number {} of --local-bytes", self.locals);
                return Err(Error::unsupported(message));
            }
        };
        let pointer = build.edit.params[position].ty;
        Ok((shared_bytes(build, bytes.max(1), pointer).1, Passing::FixedLocal { bytes }))
    }
}

/// A new array in shared memory, and its address as a `pointer`.
fn shared_bytes(build: &mut Builder, bytes: u32, pointer: Type) -> (GlobalId, Value) {
    let module = build.module();
    let name = module.strings.add("local");
    let ty = module.types.array(Type::I8, bytes.into());
    let variable = module.add_global(Global::new(GlobalKind::Variable, name, ty, space::SHARED));
    let address = module[variable].address;
    (variable, build.cast(CastOp::Bitcast, address, pointer))
}
