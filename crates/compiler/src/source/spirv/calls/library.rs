//! `OpenCL.std`, and the core instructions that OpenCL C has among its math functions.

use spirv::Op as Spirv;
use throughline_ir::{BinaryOp, Error, Result, Type, Value};

use super::friendly::rounding_suffix;
use super::{Argument, Arguments, Callee, Effects, mark_unsigned};
use crate::source::builtins::{Bits, Builtin, Library, Memory, Shading, opencl_name};
use crate::source::space;
use crate::source::spirv::binary::Instruction;
use crate::source::spirv::{Reader, Spelling};

fn is_load(function: Library) -> bool {
    use Library::*;
    matches!(function, vloadn | vload_half | vload_halfn | vloada_halfn)
}

fn is_store(function: Library) -> bool {
    use Library::*;
    matches!(
        function,
        vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r
    )
}

impl<'a> Reader<'a> {
    pub(super) fn library_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Value> {
        let number = instruction.get(1)?;
        let function = Library::from_u32(number)
            .ok_or_else(|| Error::unsupported(format!("the instruction {number} of `OpenCL.std` is not supported")))?;
        let name = rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(number).map_or("", |it| it.opname);
        // A length or a rounding mode may end the operands.
        let has_literal = name.ends_with("_r") && is_store(function) || is_load(function) && name.ends_with('n');
        let ids = instruction.from(2);
        let (ids, literal) = ids.split_at(ids.len().saturating_sub(has_literal.into()));
        let mut arguments = self.arguments(ids)?;
        if arguments.len() < 1 + usize::from(is_load(function)) + 2 * usize::from(is_store(function)) {
            return Err(instruction.too_short());
        } else if function == Library::printf && self.settings.spelling != Spelling::Friendly {
            return self.printf(&arguments, ty);
        }
        self.state_pointees(function, name, &mut arguments, ty);
        let has_pointer = arguments.iter().any(|it| self.module.types.is_pointer(self.type_of(it.value)));
        let effects = if has_pointer { Effects::Memory } else { Effects::None };
        let unsigned: &[usize] = match function {
            _ if name.starts_with("u_") => &[0, 1, 2],
            Library::s_upsample => &[1],
            _ if !self.is_opencl() => &[],
            Library::nan => &[0],
            Library::shuffle | Library::prefetch => &[1],
            Library::shuffle2 => &[2],
            _ if is_load(function) => &[0],
            _ if is_store(function) => &[1],
            _ => &[],
        };
        mark_unsigned(&mut arguments, unsigned.iter().copied());
        if !self.is_opencl() {
            arguments.extend(literal.iter().map(|&number| self.word(number)));
            let result = if is_load(function) { format!("_R{}", self.number_name(ty, false)) } else { String::new() };
            return self.call_builtin(Callee::new(&format!("__spirv_ocl_{name}{result}"), ty, effects), &arguments);
        } else if !is_load(function) && !is_store(function) {
            if function == Library::prefetch {
                arguments[0].qualifiers = "K";
            }
            // Consumers have these two under their names in SPIR-V.
            let is_renamed = !matches!(function, Library::fmin_common | Library::fmax_common);
            let name = opencl_name(Builtin::Library(function)).filter(|_| is_renamed).unwrap_or(name);
            return self.call_builtin(Callee::new(name, ty, effects), &arguments);
        }
        if is_load(function) {
            arguments[1].qualifiers = "K";
        }
        let data = if is_load(function) { ty } else { self.type_of(arguments[0].value) };
        let lanes = self.module.types.lanes(data).map_or(String::new(), |lanes| lanes.to_string());
        let rounding = literal.first().filter(|_| is_store(function)).map(|&mode| rounding_suffix(mode)).transpose()?;
        let name = [name.trim_end_matches("_r").trim_end_matches('n'), &lanes, rounding.unwrap_or_default()].concat();
        self.call_builtin(Callee::new(&name, ty, effects), &arguments)
    }

    /// A pointer may be untyped, or from LLVM's back end of the wrong type.
    fn state_pointees(&mut self, function: Library, name: &str, arguments: &mut [Argument], result: Type) {
        use Library::*;
        let first = self.type_of(arguments[0].value);
        let pointee = match function {
            vloadn => self.module.types.scalar(result),
            vstoren => self.module.types.scalar(first),
            _ if name.contains("_half") => Type::F16,
            fract | modf | sincos => first,
            frexp | lgamma_r | remquo => self.module.types.shaped_like(first, Type::I32),
            _ => return,
        };
        arguments.iter_mut().for_each(|argument| argument.pointee = Some(pointee));
    }

    fn printf(&mut self, arguments: &[Argument], ty: Type) -> Result<Value> {
        let values: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
        let signature = self.module.types.function(ty, &[self.type_of(values[0])], true);
        let name = self.module.strings.add("printf");
        let callee = match self
            .module
            .global_named(name)
            .filter(|&id| self.module[id].is_function() && !self.module[id].has_body())
        {
            // A module's formats may lie in several kinds of memory, and the name can have only one signature.
            Some(_) if !self.calls.declared.contains_key(&(name, signature)) && !self.is_opencl() => {
                let name = self.mangle("__spirv_ocl_printf", &arguments[..1])?;
                self.declare(name, signature, Effects::Memory, None)
            }
            _ => self.declare(name, signature, Effects::Memory, None),
        };
        self.call(callee, &values)
    }

    pub(in crate::source::spirv) fn high_product(
        &mut self,
        left: Value,
        right: Value,
        is_signed: bool,
    ) -> Result<Value> {
        let arguments = [left, right].map(|value| Argument { is_unsigned: !is_signed, ..Argument::new(value) });
        self.call_builtin(Callee::new("mul_hi", self.type_of(left), Effects::None), &arguments)
    }

    /// OpenCL C has no casts between vectors, so some of its consumers have only `convert_*`.
    pub(in crate::source::spirv) fn vector_conversion(
        &mut self,
        op: Spirv,
        value: Value,
        ty: Type,
    ) -> Result<Option<Value>> {
        let types = &self.module.types;
        let from = self.type_of(value);
        let is_named = |vector: Type| {
            let lane = types.scalar(vector);
            matches!(types.lanes(vector), Some(2..=4 | 8 | 16))
                && matches!(lane, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64)
        };
        if !self.is_opencl() || from == ty || !is_named(from) || !is_named(ty) {
            return Ok(None);
        }
        let widens = types.scalar_bits(from) < types.scalar_bits(ty);
        let is_unsigned = op == Spirv::ConvertUToF || op == Spirv::UConvert && widens;
        let name = format!("convert_{}", self.number_name(ty, op == Spirv::ConvertFToU));
        self.call_builtin(Callee::new(&name, ty, Effects::None), &[Argument { is_unsigned, ..Argument::new(value) }])
            .map(Some)
    }

    /// Conversions, tests, dot products, bit fields and the questions about generic pointers.
    pub(super) fn math_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        let mut arguments: Arguments = self.operands_in_order(instruction)?;
        let values: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
        let spelled = Builtin::Instruction { op: instruction.op, rounding: None, saturates: false };
        let (builtin, count) = match spelled.restated(&mut self.module, &values) {
            Some((builtin, operands)) => (builtin, operands.len()),
            None if instruction.op == Spirv::GenericPtrMemSemantics => (Builtin::Memory(Memory::FenceOf), 1),
            None if instruction.op == Spirv::ReadClockKHR => return self.clock(values[0], ty),
            None => return Ok(None),
        };
        arguments.truncate(count);
        let mut result = ty;
        let listed = opencl_name(builtin).unwrap_or_default();
        let name = match builtin {
            Builtin::Convert(conversion) => {
                arguments[0].is_unsigned = conversion.from_unsigned && instruction.op != Spirv::ConvertFToU;
                let is_unsigned = conversion.to_unsigned && instruction.op != Spirv::ConvertUToF;
                let options =
                    if conversion.saturate { "_sat".to_owned() } else { self.conversion_options(instruction)? };
                format!("convert_{}{options}", self.number_name(ty, is_unsigned))
            }
            Builtin::ConvertBfloat { to_bits } => {
                let lanes = self.module.types.lanes(ty).map_or(String::new(), |lanes| lanes.to_string());
                arguments[0].is_unsigned = true;
                match to_bits {
                    true => format!("intel_convert_bfloat16{lanes}_as_ushort{lanes}"),
                    false => format!("intel_convert_as_bfloat16{lanes}_float{lanes}"),
                }
            }
            Builtin::Test(_) => {
                // A vector's answer is as wide as its lanes.
                let tested = self.type_of(values[0]);
                let bits = self.module.types.scalar_bits(tested).filter(|_| ty != Type::I1).unwrap_or(32);
                let lane = self.module.types.int(bits);
                result = self.module.types.shaped_like(tested, lane);
                listed.to_owned()
            }
            Builtin::Shading(which) => {
                arguments[0] = self.truths_as_bytes(values[0])?;
                result = Type::I32;
                if which == Shading::AllSet { "all" } else { "any" }.to_owned()
            }
            // OpenCL C has it only for four bytes.
            Builtin::IntegerDot { signed, is_packed }
                if ty == Type::I32
                    && self.module.store_size(self.type_of(values[0])) == 4
                    && (is_packed || self.module.types.lanes(self.type_of(values[0])) == Some(4)) =>
            {
                for (argument, is_signed) in arguments.iter_mut().zip([signed[0], signed[1], signed[0]]) {
                    argument.is_unsigned = !is_signed;
                }
                mark_unsigned(&mut arguments, 0..if is_packed { 2 } else { 0 });
                let packing = match (is_packed, signed) {
                    (false, _) => "",
                    (true, [true, true]) => "_4x8packed_ss_int",
                    (true, [true, false]) => "_4x8packed_su_int",
                    (true, _) => "_4x8packed_uu_uint",
                };
                format!("dot{}{packing}", if count == 3 { "_acc_sat" } else { "" })
            }
            Builtin::Bits(Bits::Insert | Bits::Extract { .. }) => {
                for argument in &mut arguments[count - 2..] {
                    *argument = Argument::new(self.resize(argument.value, Type::I32, false)?).unsigned();
                }
                arguments[0].is_unsigned = builtin == Builtin::Bits(Bits::Extract { signed: false });
                listed.to_owned()
            }
            Builtin::Library(Library::popcount) => {
                let count =
                    self.call_builtin(Callee::new("popcount", self.type_of(values[0]), Effects::None), &arguments)?;
                return self.resize(count, ty, false).map(Some);
            }
            Builtin::Memory(Memory::Narrow) => {
                let name = match self.module.types.space(ty) {
                    Some(space::SHARED) => "__to_local",
                    Some(space::PRIVATE) => "__to_private",
                    _ => "__to_global",
                };
                return self.call_builtin(Callee::reserved(name, ty), &arguments).map(Some);
            }
            Builtin::Memory(_) => {
                // SPIR-V's bits for the kinds of memory lie eight places above OpenCL's.
                let pointer = Argument { pointee: Some(Type::VOID), ..arguments[0].to_const() };
                let flags = self.call_builtin(Callee::new(listed, ty, Effects::Memory), &[pointer])?;
                return self.like(flags, 8).and_then(|places| self.binary(BinaryOp::Shl, flags, places)).map(Some);
            }
            Builtin::Dot => listed.to_owned(),
            _ => return Ok(None),
        };
        let value = self.call_builtin(Callee::new(&name, result, Effects::None), &arguments)?;
        if result == ty { Ok(Some(value)) } else { self.int_as_truth(value).map(Some) }
    }

    fn clock(&mut self, scope: Value, ty: Type) -> Result<Option<Value>> {
        let scopes = [(1, "device"), (2, "work_group"), (3, "sub_group")];
        let Some((_, scope)) = scopes.into_iter().find(|known| Some(known.0) == self.module.as_u64(scope)) else {
            return Ok(None);
        };
        let name = format!("clock_read_{}{scope}", if ty == Type::I64 { "" } else { "hilo_" });
        self.call_builtin(Callee::new(&name, ty, Effects::Memory), &[]).map(Some)
    }
}
