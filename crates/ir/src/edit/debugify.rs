//! Makes up debug info, to see what passes do with it: a line for each instruction, and a variable
//! for each value and each slot.

use rustc_hash::FxHashMap;

use crate::metadata::dwarf::{encoding, subprogram_flag, tag};
use crate::metadata::{Field, Kind};
use crate::*;

const LANGUAGE_C: u32 = 2;
const FULL_DEBUG: u32 = 1;

struct Debugifier {
    file: Md,
    unit: Md,
    signature: Md,
    types: FxHashMap<u64, Md>,
    lines: u32,
    variables: u32,
}

impl Module {
    /// Leaves a module that has debug info alone. `!llvm.debugify` counts the lines and the variables.
    pub fn debugify(&mut self) {
        if !self.named_metadata("llvm.dbg.cu").is_empty() {
            return;
        }
        self.strip_debug_info();
        let [name, directory, producer] = ["debugify.ll", "/", "debugify"].map(|text| self.md_string(text));
        let metadata = &mut self.metadata;
        let file = metadata.build(Kind::File, false, &[(Field::Filename, name), (Field::Directory, directory)]);
        let language = metadata.int(LANGUAGE_C);
        let full = metadata.int(FULL_DEBUG);
        let no_types = metadata.tuple(&[Md::NULL]);
        let unit = [
            (Field::Language, language),
            (Field::File, file),
            (Field::Producer, producer),
            (Field::EmissionKind, full),
        ];
        let unit = metadata.build(Kind::CompileUnit, true, &unit);
        let signature = metadata.build(Kind::SubroutineType, false, &[(Field::Types, no_types)]);
        let mut debugifier = Debugifier { file, unit, signature, types: FxHashMap::default(), lines: 0, variables: 0 };
        self.defined_functions().into_iter().for_each(|function| debugifier.function(self, function));

        self.named_metadata_mut("llvm.dbg.cu").push(unit);
        for count in [debugifier.lines, debugifier.variables] {
            let count = self.md_i32(count);
            let count = self.metadata.tuple(&[count]);
            self.named_metadata_mut("llvm.debugify").push(count);
        }
        self.set_debug_info_version();
        self.dialect.debug_intrinsics |= self.dialect.typed_pointers;
    }
}

impl Debugifier {
    fn function(&mut self, module: &mut Module, function: GlobalId) {
        let name = Md::string(module[function].name);
        let metadata = &mut module.metadata;
        let line = metadata.int(self.lines + 1);
        let flags = metadata.int(subprogram_flag::DEFINITION | subprogram_flag::OPTIMIZED);
        let fields = [
            (Field::Name, name),
            (Field::Scope, self.file),
            (Field::File, self.file),
            (Field::Line, line),
            (Field::Type, self.signature),
            (Field::ScopeLine, line),
            (Field::SpFlags, flags),
            (Field::Unit, self.unit),
        ];
        let scope = metadata.build(Kind::Subprogram, true, &fields);
        module[function].attachments = module.with_attachment(module[function].attachments, "dbg", scope);

        let mut edit = module.edit(function);
        let (module, body) = edit.parts();
        let expression = module.metadata.expression(&[]);
        let mut variables = Vec::new();
        for block in body.blocks().collect::<Vec<_>>() {
            let after_phis = body.first_after_phis(block);
            for inst in body.insts(block).collect::<Vec<_>>() {
                self.lines += 1;
                let location = module.metadata.location(self.lines, 1, scope, Md::NULL);
                body.insts[inst].source.location = location;
                let (kind, ty, next) = match body[inst].op {
                    Op::Alloca { ty, .. } => (RecordKind::Declare, ty, body.next(inst)),
                    Op::Phi => (RecordKind::Value, body[inst].ty, after_phis),
                    _ => (RecordKind::Value, body[inst].ty, body.next(inst)),
                };
                let bits = module.size_of(ty).saturating_mul(8);
                if let Some(next) = next.filter(|_| bits != 0) {
                    let variable = self.variable(module, scope, bits);
                    let record = Record::new(&mut module.ledger, kind, variable, expression, location);
                    body.add_record(next, false, record, &[inst.into()]);
                    variables.push(variable);
                }
            }
        }
        let variables = module.metadata.tuple(&variables);
        module.metadata.set(scope, Field::RetainedNodes, variables);
    }

    fn variable(&mut self, module: &mut Module, scope: Md, bits: u64) -> Md {
        let ty = *self.types.entry(bits).or_insert_with(|| {
            let name = module.md_string(&format!("ty{bits}"));
            let [tag, size, encoding] =
                [tag::BASE_TYPE, bits, encoding::UNSIGNED].map(|number| module.metadata.int(number));
            let fields = [(Field::Tag, tag), (Field::Name, name), (Field::Size, size), (Field::Encoding, encoding)];
            module.metadata.build(Kind::BasicType, false, &fields)
        });
        self.variables += 1;
        let name = module.md_string(&self.variables.to_string());
        let line = module.metadata.int(self.lines);
        let fields = [
            (Field::Name, name),
            (Field::Scope, scope),
            (Field::File, self.file),
            (Field::Line, line),
            (Field::Type, ty),
        ];
        module.metadata.build(Kind::LocalVariable, false, &fields)
    }
}
