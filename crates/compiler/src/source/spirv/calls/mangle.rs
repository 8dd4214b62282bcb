//! Writes Itanium names for builtins, and OpenCL C's names for types.

use std::ops::Range;

use smallvec::SmallVec;
use spirv::{Dim, Op as Spirv};
use throughline_ir::{FloatKind, Result, Space, Str, Type, TypeKind};

use super::Argument;
use crate::source::spirv::Reader;
use crate::source::spirv::binary::{Id, Instruction};
use crate::source::spirv::types::space_of_handle;

/// Past this many, what a pointer points to is `void`.
const MOST_POINTERS: usize = 8;

/// A type is a chain of layers, such as `P`, `U3AS1K`, `Dv4_` and `f`. Each of its tails can be referred to later,
/// except a plain number. The buffers are reused, so that a name costs no allocation.
#[derive(Default)]
pub(super) struct Mangler {
    name: String,
    /// All the parameters so far, without substitutions.
    spelled: String,
    /// Where each layer of the current parameter starts in that.
    layers: SmallVec<[usize; 8]>,
    candidates: Vec<Range<usize>>,
}

impl Mangler {
    fn layer(&mut self, text: &str) {
        self.layers.push(self.spelled.len());
        self.spelled += text;
    }

    fn numbered_layer(&mut self, before: &str, number: usize, after: &str) {
        self.layer(before);
        self.spelled.extend([itoa::Buffer::new().format(number), after]);
    }

    fn identifier(&mut self, name: &str) {
        self.numbered_layer("", name.len(), name);
    }

    fn pointer(&mut self, space: Space, qualifiers: &str) {
        self.layer("P");
        match space {
            Space::DEFAULT if qualifiers.is_empty() => {}
            Space::DEFAULT => self.layer(qualifiers),
            Space(number) => {
                self.numbered_layer("U", 3 + number.ilog10() as usize, "AS");
                self.spelled.extend([itoa::Buffer::new().format(number), qualifiers]);
            }
        }
    }

    fn end_parameter(&mut self) {
        let end = self.spelled.len();
        let known =
            |&start: &usize| self.candidates.iter().position(|it| self.spelled[it.clone()] == self.spelled[start..]);
        let found = self.layers.iter().enumerate().find_map(|(layer, start)| Some((layer, known(start)?)));
        let new = found.map_or(self.layers.len(), |found| found.0);
        self.name += &self.spelled[self.layers[0]..self.layers.get(new).copied().unwrap_or(end)];
        match found.map(|found| found.1.checked_sub(1)) {
            Some(Some(number)) => self.name.extend(['S', b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number].into(), '_']),
            Some(None) => self.name += "S_",
            None => {}
        }
        for &start in self.layers[..new].iter().rev() {
            let is_builtin = self.spelled[start..].starts_with(|it: char| it.is_ascii_lowercase() && it != 'u')
                || matches!(&self.spelled[start..], "Dh");
            // No builtin has enough types to need a second digit.
            if !is_builtin && self.candidates.len() <= 36 {
                self.candidates.push(start..end);
            }
        }
        self.layers.clear();
    }
}

impl<'a> Reader<'a> {
    pub(super) fn mangle(&mut self, name: &str, arguments: &[Argument]) -> Result<Str> {
        let mangler = &mut self.calls.mangler;
        mangler.name.clear();
        mangler.spelled.clear();
        mangler.candidates.clear();
        mangler.name.extend([
            "_Z",
            itoa::Buffer::new().format(name.len()),
            name,
            if arguments.is_empty() { "v" } else { "" },
        ]);
        for &argument in arguments {
            self.mangle_argument(argument)?;
            self.calls.mangler.end_parameter();
        }
        Ok(self.module.strings.add(&self.calls.mangler.name))
    }

    fn mangle_argument(&mut self, argument: Argument) -> Result<()> {
        let ty = self.type_of(argument.value);
        let source = (argument.source != 0).then(|| self.index.definition(argument.source)).transpose()?;
        let is_pointer = source.is_none_or(|it| matches!(it.op, Spirv::TypePointer | Spirv::TypeUntypedPointerKHR));
        if let Some(name) = argument.name {
            self.calls.mangler.identifier(name);
        } else if let Some(space) = self.module.types.space(ty).filter(|_| is_pointer) {
            self.calls.mangler.pointer(space, argument.qualifiers);
            if argument.is_atomic {
                self.calls.mangler.layer("U7_Atomic");
            }
            match (argument.pointee, source.map(|it| self.pointee_id(it.id)).transpose()?.flatten()) {
                (None, Some(pointee)) => self.mangle_source_type(pointee, argument.is_unsigned)?,
                (pointee, _) => self.mangle_type(pointee.unwrap_or(Type::I8), argument.is_unsigned),
            }
        } else if self.module.is_reference(ty) && source.is_some() {
            self.mangle_source_type(argument.source, argument.is_unsigned)?;
        } else {
            self.mangle_type(ty, argument.is_unsigned);
        }
        Ok(())
    }

    fn mangle_source_type(&mut self, mut id: Id, is_unsigned: bool) -> Result<()> {
        for _ in 0..MOST_POINTERS {
            let definition = self.index.definition(id)?;
            let ty = self.ty(id)?;
            match definition.op {
                Spirv::TypePointer => self.calls.mangler.pointer(self.module.types.space_of(ty), ""),
                Spirv::TypeArray | Spirv::TypeRuntimeArray => self.calls.mangler.pointer(Space::DEFAULT, ""),
                op if op != Spirv::TypeUntypedPointerKHR && op != Spirv::TypeVector && self.module.is_reference(ty) => {
                    return self.mangle_handle(definition);
                }
                _ => {
                    self.mangle_type(ty, is_unsigned);
                    return Ok(());
                }
            }
            id = definition.get(usize::from(definition.op == Spirv::TypePointer))?;
        }
        self.calls.mangler.layer("v");
        Ok(())
    }

    fn mangle_type(&mut self, ty: Type, is_unsigned: bool) {
        let mangler = &mut self.calls.mangler;
        let types = &self.module.types;
        if let Some(lanes) = types.lanes(ty) {
            mangler.numbered_layer("Dv", lanes as usize, "_");
        }
        let signs = |both: [&'static str; 2]| both[usize::from(is_unsigned)];
        match types[types.scalar(ty)] {
            TypeKind::Int(1) => mangler.layer("b"),
            TypeKind::Int(..=8) => mangler.layer(signs(["c", "h"])),
            TypeKind::Int(..=16) => mangler.layer(signs(["s", "t"])),
            TypeKind::Int(..=32) => mangler.layer(signs(["i", "j"])),
            TypeKind::Int(_) => mangler.layer(signs(["l", "m"])),
            TypeKind::Float(FloatKind::Half) => mangler.layer("Dh"),
            TypeKind::Float(FloatKind::BFloat) => mangler.layer("u6__bf16"),
            TypeKind::Float(FloatKind::Single) => mangler.layer("f"),
            TypeKind::Float(_) => mangler.layer("d"),
            TypeKind::Pointer { space, .. } => {
                mangler.pointer(space, "");
                mangler.layer("c");
            }
            TypeKind::Named(_) => {
                let name = self.module.strings.text(types.name(ty));
                mangler
                    .identifier(["struct.", "class."].iter().find_map(|tag| name.strip_prefix(tag)).unwrap_or(&name));
            }
            _ => mangler.layer("v"),
        }
    }

    fn mangle_handle(&mut self, handle: Instruction<'a>) -> Result<()> {
        let (part, numbers) = self.handle_parameters(handle)?;
        let in_opencl = match handle.op {
            _ if self.calls.mangler.name.contains("__spirv_") => None,
            Spirv::TypeImage => {
                let access = ["ro", "wo", "rw"].get(numbers[6] as usize).unwrap_or(&"ro");
                Some(format!("ocl_{}_{access}", self.image_name(handle)?))
            }
            Spirv::TypeDeviceEvent => Some("ocl_clkevent".to_owned()),
            Spirv::TypeSampler | Spirv::TypeEvent | Spirv::TypeQueue | Spirv::TypeReserveId | Spirv::TypePipe => {
                Some(handle.name().replacen("Type", "ocl_", 1).to_lowercase())
            }
            _ => None,
        };
        let name = in_opencl.unwrap_or_else(|| {
            self.calls.mangler.pointer(space_of_handle(handle.op), "");
            let is_unsigned = handle.op == Spirv::TypeCooperativeMatrixKHR;
            let parts =
                part.map(|ty| self.number_name(ty, is_unsigned)).into_iter().chain(numbers.iter().map(u32::to_string));
            let parts: String = parts.map(|part| format!("_{part}")).collect();
            format!(
                "{}{}{parts}",
                handle.name().replacen("Type", "__spirv_", 1),
                if parts.is_empty() { "" } else { "_" }
            )
        });
        self.calls.mangler.identifier(&name);
        Ok(())
    }

    /// Such as `image2d_array_depth`.
    pub(in crate::source::spirv) fn image_name(&mut self, image: Instruction<'a>) -> Result<String> {
        let [_, dimension, depth, arrayed, multisampled] = image.first()?;
        let stem = match Dim::from_u32(dimension) {
            Some(Dim::Dim1D) => "image1d",
            Some(Dim::DimBuffer) => "image1d_buffer",
            Some(Dim::Dim3D) => "image3d",
            _ => "image2d",
        };
        let marks = [(1, stem), (arrayed, "_array"), (multisampled, "_msaa"), (depth, "_depth")];
        Ok(marks.into_iter().filter(|mark| mark.0 == 1).map(|mark| mark.1).collect())
    }

    /// Such as `uchar4`.
    pub(in crate::source::spirv) fn number_name(&self, ty: Type, is_unsigned: bool) -> String {
        let types = &self.module.types;
        let sign = if is_unsigned && types.int_bits(ty) > Some(1) { "u" } else { "" };
        let stem = match types[types.scalar(ty)] {
            TypeKind::Int(1) => "bool",
            TypeKind::Int(..=8) => "char",
            TypeKind::Int(..=16) => "short",
            TypeKind::Int(..=32) => "int",
            TypeKind::Int(_) => "long",
            TypeKind::Float(kind) => kind.name(),
            _ => "void",
        };
        format!("{sign}{stem}{}", types.lanes(ty).map_or(String::new(), |lanes| lanes.to_string()))
    }
}
