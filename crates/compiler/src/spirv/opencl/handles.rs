//! Images, samplers, events and the other types that OpenCL keeps opaque.
//!
//! Front ends spell one in four ways: as a target type, as a pointer to a named struct, or as a plain
//! `ptr` that only a mangled name or a kernel's metadata explains.

use rustc_hash::FxHashMap;
use spirv::{AccessQualifier, Capability, Dim, ImageFormat, Op, Scope};
use throughline_ir::{Error, FloatKind, Module, Result, Type, TypeKind};

use crate::spirv::{Emitter, Id};

/// The `Sampled` operand of an image that is never used with a sampler.
const STORAGE_ONLY: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Image {
    pub texel: Type,
    /// The operands of `OpTypeImage`: dimensions, depth, arrayed, multisampled, sampled, format, access.
    pub operands: [u32; 7],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handle {
    Image(Image),
    SampledImage(Image),
    /// The access qualifier.
    Pipe(u32),
    /// The element type, then the scope, rows, columns and use.
    Matrix(Type, [u32; 4]),
    /// A type without operands.
    Plain(Op),
}

impl Image {
    /// From `image2d_array_depth_ro` and the like, in any of their spellings.
    fn from_opencl_name(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("image")?;
        let dimensions = match rest.get(..2)? {
            "1d" if rest.contains("buffer") => Dim::DimBuffer,
            "1d" => Dim::Dim1D,
            "2d" => Dim::Dim2D,
            "3d" => Dim::Dim3D,
            _ => return None,
        };
        let [depth, arrayed, multisampled] = ["depth", "array", "msaa"].map(|word| u32::from(rest.contains(word)));
        Some(Self {
            texel: Type::VOID,
            operands: [dimensions as u32, depth, arrayed, multisampled, 0, 0, access(rest)],
        })
    }

    /// From `void_1_0_0_0_0_0_0`, or from an OpenCL name.
    fn from_spirv_name(name: &str) -> Option<Self> {
        let mut parts = name.split('_');
        let texel = match parts.next()? {
            "void" => Type::VOID,
            "half" => Type::F16,
            "float" => Type::F32,
            "int" | "uint" => Type::I32,
            "long" | "ulong" => Type::I64,
            _ => return Self::from_opencl_name(name),
        };
        let operands = parts.map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>()?;
        Some(Self { texel, operands: operands.try_into().ok()? })
    }

    /// How many coordinates a texel has, without the layer.
    pub fn dimensions(self) -> u32 {
        match Dim::from_u32(self.operands[0]) {
            Some(Dim::Dim1D | Dim::DimBuffer) => 1,
            Some(Dim::Dim3D) => 3,
            _ => 2,
        }
    }

    pub fn is_arrayed(self) -> bool {
        self.operands[2] != 0
    }

    pub fn is_multisampled(self) -> bool {
        self.operands[3] != 0
    }

    pub fn is_read_only(self) -> bool {
        self.operands[6] == AccessQualifier::ReadOnly as u32
    }

    pub fn has_levels(self) -> bool {
        self.operands[0] != Dim::DimBuffer as u32 && !self.is_multisampled()
    }

    fn takes_sampler(self) -> bool {
        self.operands[0] != Dim::DimBuffer as u32 && self.operands[4] != STORAGE_ONLY
    }

    fn declare(self, emitter: &mut Emitter) -> Result<Id> {
        let [dimensions, depth, arrayed, multisampled, sampled, format, access] = self.operands;
        let is_scalar =
            self.texel == Type::VOID || emitter.module.types.scalar_bits(self.texel).is_some_and(|bits| bits >= 16);
        let known = (Dim::from_u32(dimensions), ImageFormat::from_u32(format), AccessQualifier::from_u32(access));
        let (Some(dimensions), Some(format), Some(access)) = known else { return Err(malformed("an image")) };
        if !is_scalar
            || emitter.module.types.lanes(self.texel).is_some()
            || depth > 2
            || arrayed > 1
            || multisampled > 1
            || sampled > 2
            || (sampled == STORAGE_ONLY && multisampled == 1)
            || !matches!(dimensions, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimBuffer)
        {
            return Err(malformed("an image"));
        }
        let features = &mut emitter.writer.features;
        features.require(if access == AccessQualifier::ReadWrite {
            Capability::ImageReadWrite
        } else {
            Capability::ImageBasic
        })?;
        features.require_operand(&dimensions.into())?;
        if self.texel == Type::I64 {
            features.require(Capability::Int64ImageEXT)?;
        }
        features.require_operand(&format.into())?;
        let texel = emitter.value_type(self.texel)?;
        Ok(emitter.writer.ty(Op::TypeImage, &[&[texel], &self.operands[..]].concat()))
    }
}

fn malformed(what: &str) -> Error {
    Error::new(format!("the type of {what} has parameters that SPIR-V does not allow"))
}

fn access(name: &str) -> u32 {
    name.split('_').find_map(|part| ["ro", "wo", "rw"].iter().position(|&access| access == part)).unwrap_or(0) as u32
}

impl Handle {
    pub fn of(module: &Module, ty: Type) -> Option<Self> {
        let types = &module.types;
        match types[ty] {
            TypeKind::Target { name, types: parts, ints } => Self::from_target_type(
                module.strings.text(name).strip_prefix("spirv.")?,
                &types.lists[parts],
                &types.ints[ints],
            ),
            TypeKind::Pointer { pointee: Some(pointee), .. }
                if matches!(types[pointee], TypeKind::Named(_)) && types.fields(pointee).is_none() =>
            {
                Self::from_name(&module.strings.text(types.name(pointee)))
            }
            _ => None,
        }
    }

    /// What a cooperative matrix holds.
    pub fn element_of_matrix(module: &Module, ty: Type) -> Option<Type> {
        if let Self::Matrix(element, _) = Self::of(module, ty)? { Some(element) } else { None }
    }

    fn from_target_type(name: &str, types: &[Type], ints: &[u32]) -> Option<Self> {
        let image = || {
            let mut operands = [0; 7];
            operands.get_mut(..ints.len())?.copy_from_slice(ints);
            Some(Image { texel: *types.first()?, operands })
        };
        match name {
            "Image" | "SignedImage" => image().map(Self::Image),
            "SampledImage" => image().map(Self::SampledImage),
            "Pipe" => ints.first().copied().map(Self::Pipe),
            "CooperativeMatrixKHR" => Some(Self::Matrix(*types.first()?, ints.try_into().ok()?)),
            _ => Self::plain(name),
        }
    }

    fn plain(name: &str) -> Option<Self> {
        Some(Self::Plain(match name {
            "Sampler" | "sampler" => Op::TypeSampler,
            "Event" | "event" => Op::TypeEvent,
            "DeviceEvent" | "clk_event" | "clkevent" => Op::TypeDeviceEvent,
            "Queue" | "queue" => Op::TypeQueue,
            "PipeStorage" => Op::TypePipeStorage,
            "NamedBarrier" => Op::TypeNamedBarrier,
            "ReserveId" | "reserve_id" | "reserveid" => Op::TypeReserveId,
            _ => return None,
        }))
    }

    /// From the name of a struct, such as `opencl.image2d_ro_t` or `spirv.Sampler`, or from a mangled
    /// name, such as `ocl_event`.
    pub fn from_name(name: &str) -> Option<Self> {
        let stem = ["opencl.", "ocl_", "spirv.", "__spirv_"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
        // LLVM adds a number to a name that is taken.
        let stem = stem.rsplit_once('.').filter(|parts| parts.1.parse::<u32>().is_ok()).map_or(stem, |parts| parts.0);
        let stem = stem.strip_suffix("_t").unwrap_or(stem);
        let parameters = |kind: &str| Some(stem.strip_prefix(kind)?.trim_start_matches(['.', '_']));
        if let Some(parameters) = parameters("Image") {
            Image::from_spirv_name(parameters).map(Self::Image)
        } else if let Some(parameters) = parameters("SampledImage") {
            Image::from_spirv_name(parameters).map(Self::SampledImage)
        } else if let Some(parameters) = parameters("Pipe").or(parameters("pipe")) {
            Some(Self::Pipe(parameters.parse().unwrap_or(access(parameters)))).filter(|_| parameters.len() <= 2)
        } else {
            Image::from_opencl_name(stem).map(Self::Image).or_else(|| Self::plain(stem))
        }
    }

    pub fn declare(self, emitter: &mut Emitter) -> Result<Id> {
        let (id, has_null) = match self {
            Self::Image(image) => (image.declare(emitter)?, false),
            Self::SampledImage(image) if !image.takes_sampler() => return Err(malformed("a sampled image")),
            Self::SampledImage(image) => {
                let image = image.declare(emitter)?;
                (emitter.writer.ty(Op::TypeSampledImage, &[image]), false)
            }
            Self::Pipe(access @ 0..=2) => {
                emitter.writer.features.require(Capability::Pipes)?;
                (emitter.writer.ty(Op::TypePipe, &[access]), false)
            }
            Self::Pipe(_) => return Err(malformed("a pipe")),
            Self::Matrix(element, shape) => {
                emitter.writer.features.require(Capability::CooperativeMatrixKHR)?;
                let types = &emitter.module.types;
                if types.scalar_bits(element) <= Some(1)
                    || types.lanes(element).is_some()
                    || shape[0] != Scope::Subgroup as u32
                    || shape[3] > 2
                {
                    return Err(malformed("a cooperative matrix"));
                } else if types.float_kind(element) == Some(FloatKind::BFloat) {
                    emitter.writer.features.require(Capability::BFloat16CooperativeMatrixKHR)?;
                }
                let [scope, rows, columns, usage] = shape.map(|number| emitter.writer.word(number));
                let element = emitter.value_type(element)?;
                (emitter.writer.ty(Op::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, usage]), true)
            }
            Self::Plain(op) => {
                let needs = rspirv::grammar::INSTRUCTION_TABLE.get(op).capabilities;
                emitter.writer.features.require_any(needs)?;
                (
                    emitter.writer.ty(op, &[]),
                    !matches!(op, Op::TypeSampler | Op::TypePipeStorage | Op::TypeNamedBarrier),
                )
            }
        };
        emitter.handles.insert(id);
        emitter.nullable.insert(id, has_null);
        Ok(id)
    }
}

/// The named structs that mark a pointer as a handle, one for each name.
#[derive(Default)]
pub(super) struct HandleTypes(FxHashMap<String, Option<Type>>);

impl HandleTypes {
    /// The pointee that makes a pointer the handle with this name, if there is such a handle.
    pub fn marker(&mut self, module: &mut Module, name: &str) -> Option<Type> {
        if let Some(&known) = self.0.get(name) {
            return known;
        }
        let marker = Handle::from_name(name).map(|_| {
            let name = module.strings.add(name);
            module.types.named_struct(name)
        });
        self.0.insert(name.to_owned(), marker);
        marker
    }
}
