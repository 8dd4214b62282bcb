//! The calling convention of OpenCL kernels: each argument becomes a resource, or bytes in one.

use std::collections::BTreeMap;

use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::limits::VARIABLE_BYTES;
use throughline_ir::*;

use super::interface::handle;
use super::{Argument, Dimension, Image, Interface, Passing, Platform, Resource, ResourceKind, SHARED_SPACE, ShaderOp};

/// Every Vulkan device has this much room for push constants.
const PUSH_CONSTANT_BYTES: u32 = 128;
/// The specialisation constants below this are the size of the work-group.
const FIRST_LOCAL_CONSTANT: u32 = 3;
/// `CLK_NORMALIZED_COORDS_TRUE`
pub(crate) const NORMALIZED_COORDINATES: u32 = 1;

/// The image whose type is named `image2d_t`, `ocl_image2d_array_ro`, `opencl.image3d_wo_t` or the like.
pub(super) fn image_named(name: &str) -> Option<Image> {
    let (_, form) = name.split_once("image")?;
    let dimension = match form.get(..2)? {
        _ if form.contains("depth") || form.contains("msaa") => return None,
        "1d" if form.contains("buffer") => Dimension::Buffer,
        "1d" => Dimension::One,
        "2d" => Dimension::Two,
        "3d" => Dimension::Three,
        _ => return None,
    };
    Some(opencl_image(dimension, form.contains("array")))
}

fn opencl_image(dimension: Dimension, is_array: bool) -> Image {
    Image { dimension, is_array, format: 0, channel: Type::F32, channels: 4, texel: None }
}

/// What one of the `!kernel_arg_*` lists says of a parameter.
fn stated(module: &Module, kernel: GlobalId, list: &str, position: usize) -> String {
    let list = module.attachment(module[kernel].attachments, list);
    String::from_utf8_lossy(module.md_bytes(module.metadata.element(list, position))).into_owned()
}

/// Empty if the input does not name it.
pub(crate) fn argument_name(module: &Module, kernel: GlobalId, body: &Body, position: usize) -> String {
    let name = Some(stated(module, kernel, "kernel_arg_name", position)).filter(|name| !name.is_empty());
    name.unwrap_or_else(|| module.strings.text(body.params[position].name).into_owned())
}

/// The type and the alignment of an argument that is passed by value.
pub(crate) fn by_value(module: &Module, kernel: GlobalId, position: usize) -> Option<(Type, u64)> {
    let attribute = |name: &str| module.attribute(module[kernel].attributes, Slot::Param(position), name);
    let param = module.types.params(module[kernel].ty)[position];
    let ty = match attribute("byval") {
        Some(AttributeValue::Type(held)) => held,
        Some(_) => module.types.pointee(param)?,
        None => Some(param).filter(|&ty| !module.is_reference(module.types.scalar(ty)))?,
    };
    Some(match attribute("align") {
        Some(AttributeValue::Int(align)) => (ty, align),
        // OpenCL aligns a number or a vector to its size, whatever the data layout says.
        _ if !module.types.is_aggregate(ty) => (ty, module.store_size(ty).next_power_of_two()),
        _ => (ty, module.align_of(ty)),
    })
}

/// The image or sampler that a parameter is, and whether the kernel may write it.
pub(crate) fn opaque_kind(module: &Module, kernel: GlobalId, position: usize) -> Option<(ResourceKind, bool)> {
    let ty = module.types.params(module[kernel].ty)[position];
    let sampler = Some((ResourceKind::Sampler { state: None }, false));
    if let TypeKind::Target { name, ints, .. } = module.types[ty] {
        return match (&module.strings[name], &module.types.ints[ints]) {
            (b"spirv.Sampler", _) => sampler,
            (b"spirv.Image", &[dimension, 0, is_array, 0, _, _, access]) => {
                Some((ResourceKind::Image(opencl_image(Dimension::from_spirv(dimension)?, is_array != 0)), access != 0))
            }
            _ => None,
        };
    }
    module.types.space(ty)?;
    let pointee =
        module.types.pointee(ty).map(|pointee| module.strings.text(module.types.name(pointee))).unwrap_or_default();
    let name = match pointee.strip_prefix("opencl.") {
        Some(name) => name.to_owned(),
        None => ["kernel_arg_base_type", "kernel_arg_type"]
            .map(|list| stated(module, kernel, list, position))
            .into_iter()
            .find(|name| !name.is_empty())?,
    };
    if name == "sampler_t" {
        return sampler;
    }
    let image = image_named(&name).filter(|_| name.starts_with("image") && name.ends_with("_t"))?;
    let is_writable = name.contains("_wo")
        || name.contains("_rw")
        || stated(module, kernel, "kernel_arg_access_qual", position).contains("write");
    Some((ResourceKind::Image(image), is_writable))
}

/// Takes the parameters off every kernel, and settles the operations that depend on how it is launched.
pub(super) fn pass_arguments(
    module: &mut Module,
    interface: &mut Interface,
    platform: Platform,
    has_offset: bool,
) -> Result<()> {
    for entry in 0..interface.entries.len() {
        let function = interface.entries[entry].function;
        let mut convention = Convention { interface, entry, platform, bindings: 0, bytes: 0, locals: 0, block: None };
        let result = convention.run(&mut module.edit(function), has_offset);
        result.map_err(|error| error.in_function(module, function))?;
    }
    Ok(())
}

struct Convention<'a> {
    interface: &'a mut Interface,
    entry: usize,
    platform: Platform,
    /// How many of each have been given out.
    bindings: u32,
    bytes: u32,
    locals: u32,
    /// The resource that holds the by-value arguments.
    block: Option<u32>,
}

impl Convention<'_> {
    fn run(&mut self, edit: &mut Editor, has_offset: bool) -> Result<()> {
        let is_kernel = self.interface.entries[self.entry].is_kernel;
        if !is_kernel && !edit.params.is_empty() {
            return Err(Error::new("the entry point of a shader cannot have parameters"));
        }
        for position in (0..edit.params.len()).collect::<Vec<_>>() {
            let (value, passing) = self.pass(edit, position)?;
            edit.replace_uses(Value::param(position), value);
            let name = argument_name(edit.module, edit.function(), edit, position);
            if let Passing::Resource(number) = passing {
                self.interface.resources[number as usize].name.clone_from(&name);
            }
            self.interface.entries[self.entry].arguments.push(Argument { name, passing, is_hidden: false });
        }
        edit.keep_params(&[]);

        let uses: Vec<(Inst, ShaderOp)> =
            edit.all_insts().filter_map(|inst| Some((inst, ShaderOp::of(edit[inst].op)?))).collect();
        let hides_count =
            is_kernel && self.platform == Platform::Direct3D && uses.iter().any(|used| used.1 == ShaderOp::GroupCount);
        let offset = (is_kernel && has_offset).then(|| self.hide("global_offset"));
        let count = hides_count.then(|| self.hide("group_count"));
        self.close_block();

        let mut samplers = BTreeMap::new();
        for (inst, op) in uses {
            let number = edit.operands(inst).first().and_then(|&first| edit.module.as_u64(first)).unwrap_or(0) as u32;
            let (ty, entry) = (edit[inst].ty, &mut self.interface.entries[self.entry]);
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
                (ShaderOp::ConstantSampler, ..) => {
                    let kind = ResourceKind::Sampler { state: Some(number) };
                    let resource = *samplers.entry(number).or_insert_with(|| self.bind(kind, false));
                    handle(&mut edit.instead_of(inst), resource, ty)
                }
                (ShaderOp::SpecConstant, ..) => {
                    if entry.constants.iter().all(|known| known.id != number) {
                        entry.constants.push(super::SpecConstant { id: number, default: edit.operand(inst, 1) });
                    }
                    continue;
                }
                _ => continue,
            };
            edit.replace(inst, value);
        }
        Ok(())
    }

    fn pass(&mut self, edit: &mut Editor, position: usize) -> Result<(Value, Passing)> {
        let (ty, attributes) = (edit.params[position].ty, edit.module[edit.function()].attributes);
        let attribute = |name: &str| edit.module.attribute(attributes, Slot::Param(position), name);
        let (by_value, is_restrict) =
            (by_value(edit.module, edit.function(), position), attribute("noalias").is_some());
        let is_read_only = attribute("readonly").is_some() || attribute("readnone").is_some();
        let (opaque, space) = (opaque_kind(edit.module, edit.function(), position), edit.module.types.space(ty));
        let refuse = |what: &str| {
            Err(Error::new(format!(
                "argument {position} is {what}, which is not supported on {}",
                self.platform.name()
            )))
        };
        let is_direct3d = self.platform == Platform::Direct3D;
        let mut build = edit.at_entry(Origin::Prologue);
        if let Some((held, align)) = by_value {
            let size = build.module().size_of(held);
            if size > VARIABLE_BYTES {
                return refuse(&format!("a value of more than {VARIABLE_BYTES} bytes"));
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
        let number = match (opaque, space) {
            (Some(_), _) if is_direct3d => return refuse("an image or a sampler"),
            (_, Some(SHARED_SPACE)) if is_direct3d => return refuse("a pointer to local memory"),
            (Some((kind, is_writable)), _) => self.bind(kind, is_writable),
            _ if build.types().lanes(ty).is_some() && space.is_some() => return refuse("a vector of pointers"),
            (None, Some(space @ (1 | 2))) => {
                let number = self.bind(
                    ResourceKind::Buffer { element: Type::I8, stride: 1 },
                    is_direct3d || (space == 1 && !is_read_only),
                );
                self.interface.resources[number as usize].may_alias = space == 1 && !is_restrict;
                number
            }
            (None, Some(SHARED_SPACE)) => return Ok(self.local_array(&mut build, ty)),
            (None, Some(_)) => return refuse("a pointer to private or generic memory"),
            (None, None) => return refuse("a pipe, a queue or a kind of image"),
        };
        Ok((handle(&mut build, number, ty), Passing::Resource(number)))
    }

    /// A resource at the next binding.
    fn bind(&mut self, kind: ResourceKind, is_writable: bool) -> u32 {
        self.bindings += 1;
        let number = self.interface.add(Resource::new(String::new(), kind, self.bindings - 1, is_writable));
        self.interface.entries[self.entry].resources.push(number);
        number
    }

    /// Room for a by-value argument, and its offset.
    fn reserve(&mut self, size: u64, align: u64) -> (Passing, u32) {
        let block = Resource::new("arguments".to_owned(), ResourceKind::PushConstants { bytes: 0 }, 0, false);
        let resource = *self.block.get_or_insert_with(|| self.interface.add(block));
        let (offset, size) = (self.bytes.next_multiple_of(align.clamp(1, 1 << 16) as u32), size.min(1 << 24) as u32);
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
        let (block, bytes) = (&mut self.interface.resources[number as usize], self.bytes.next_multiple_of(4));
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

    fn read(&self, build: &mut Builder, ty: Type, offset: u32) -> Value {
        let pointer = build.module().pointer_to(Type::I8, 2);
        let (block, offset_value) = (handle(build, self.block.unwrap_or(0), pointer), build.i32(offset));
        let address = build.offset(block, offset_value);
        build.load(ty, address, Access::aligned(Align::new(u64::from(offset | 16))))
    }

    fn local_array(&mut self, build: &mut Builder, pointer: Type) -> (Value, Passing) {
        let constant = FIRST_LOCAL_CONSTANT + self.locals;
        self.locals += 1;
        let module = build.module();
        let (name, ty) = (module.strings.add("local"), module.types.array(Type::I8, 0));

        let variable = module.add_global(Global::new(GlobalKind::Variable, name, ty, SHARED_SPACE));
        let address = module[variable].address;
        self.interface.size_constants.insert(variable, constant);
        (build.cast(CastOp::Bitcast, address, pointer), Passing::Local { constant })
    }
}
