//! Describes code that has been written, in `OpenCL.DebugInfo.100` or
//! `NonSemantic.Shader.DebugInfo.100`.
//!
//! Nothing here may change the code, the capabilities or the version, and nothing here can fail.
//! What cannot be described truly is left out or shown as unavailable.

mod buffers;
mod code;
mod composites;
mod expressions;
mod files;
mod frames;
mod homes;
mod memory;
mod restate;
mod scopes;
mod states;
mod types;
mod values;
mod variables;

use rustc_hash::FxHashMap;
use spirv::Op;
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::{Field, Metadata, Node};
use throughline_ir::trace::Trace;
use throughline_ir::{Error, Md, Module, Result, Str};

pub(super) use self::buffers::BufferedGlobals;
pub(super) use self::memory::{ShownMemory, flatten_variables};
use super::writer::{LONGEST_STRING, Words};
use super::{Emitter, Id, Version};
use crate::passes::Runner;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    OpenCl,
    NonSemantic,
}

#[derive(Clone, Copy)]
pub(crate) struct DebugSettings {
    /// Without one, the target's usual one.
    pub dialect: Option<Dialect>,
    pub embeds_source: bool,
}

/// The instructions, by the numbers that both dialects give them.
#[derive(Clone, Copy)]
enum Debug {
    InfoNone = 0,
    CompilationUnit = 1,
    TypeBasic = 2,
    TypePointer = 3,
    TypeQualifier = 4,
    TypeArray = 5,
    TypeVector = 6,
    Typedef = 7,
    TypeFunction = 8,
    TypeEnum = 9,
    TypeComposite = 10,
    TypeMember = 11,
    TypeInheritance = 12,
    TypePtrToMember = 13,
    TypeTemplate = 14,
    TypeTemplateParameter = 15,
    GlobalVariable = 18,
    FunctionDeclaration = 19,
    Function = 20,
    LexicalBlock = 21,
    Scope = 23,
    InlinedAt = 25,
    LocalVariable = 26,
    Declare = 28,
    Value = 29,
    Operation = 30,
    Expression = 31,
    Source = 35,
    FunctionDefinition = 101,
    SourceContinued = 102,
    NoLine = 104,
    EntryPoint = 107,
}

/// What both dialects have for a line, a column or a size that is not known.
const UNKNOWN: u32 = 0;

/// Marks a node that has no description.
const UNDESCRIBED: Id = 0;

/// Marks a node whose description has been started but not written.
const IN_PROGRESS: Id = Id::MAX;

struct Describer<'e, 'a> {
    emitter: &'e mut Emitter<'a>,
    module: &'a Module,
    metadata: &'a Metadata,
    /// Whether numbers are given as constants, and nothing may refer forward.
    is_non_semantic: bool,
    /// Whether the module is made for RenderDoc, which needs the source in it.
    is_for_renderdoc: bool,
    set: Id,
    void: Id,
    none: Option<Id>,
    /// The description of each node, or 0.
    ids: SideTable<Node, Id>,
    strings: SideTable<Str, Id>,
    files: files::Files,
    homes: homes::Homes,
    /// The unit for what has no other scope.
    unit: Id,
    /// The `OpFunction` of each subprogram that has one.
    functions: FxHashMap<Md, Id>,
    /// One bit for each argument number whose constant has been written.
    argument_numbers: u64,
    types: types::TypeState,
    expressions: expressions::Expressions,
    /// The global variables that have storage or a value.
    placed_globals: Vec<Md>,
    warnings: Vec<Error>,
}

/// Adds debug info to the module that `emitter` has written, and fills `trace`.
pub(super) fn describe(
    emitter: &mut Emitter,
    settings: DebugSettings,
    runner: &mut Runner,
    mut trace: Option<&mut Trace>,
) -> Result<()> {
    let module = emitter.module;
    let has_functions = || module.globals().iter().any(|&id| module[id].has_body() && !module.subprogram(id).is_null());
    if module.named_metadata("llvm.dbg.cu").is_empty() && !has_functions() {
        if let Some(trace) = trace {
            code::trace_without_debug_info(emitter, trace);
        }
        return Ok(());
    }
    let is_non_semantic = match settings.dialect {
        Some(Dialect::OpenCl) if emitter.is_shader => {
            return Err(Error::unsupported("Vulkan does not allow OpenCL.DebugInfo.100"));
        }
        dialect => emitter.is_shader || dialect == Some(Dialect::NonSemantic),
    };
    if is_non_semantic && emitter.writer.features.version < Version(6) {
        emitter.writer.features.add_extension("SPV_KHR_non_semantic_info");
    }
    let set = emitter.writer.import(if is_non_semantic {
        "NonSemantic.Shader.DebugInfo.100"
    } else {
        "OpenCL.DebugInfo.100"
    });
    let void = emitter.writer.ty(Op::TypeVoid, &[]);
    let mut describer = Describer {
        is_for_renderdoc: emitter.is_shader && settings.embeds_source,
        emitter,
        module,
        metadata: &module.metadata,
        is_non_semantic,
        set,
        void,
        none: None,
        ids: SideTable::with_len(module.metadata.node_count()),
        strings: SideTable::default(),
        files: files::Files::new(module, settings.embeds_source),
        homes: homes::Homes::default(),
        unit: 0,
        functions: FxHashMap::default(),
        argument_numbers: 0,
        types: types::TypeState::default(),
        expressions: expressions::Expressions::default(),
        placed_globals: Vec::new(),
        warnings: Vec::new(),
    };
    describer.units();
    describer.code(trace.as_deref_mut());
    if let Some(trace) = trace {
        trace.globals = describer.placed_globals;
    }
    runner.warnings.append(&mut describer.warnings);
    Ok(())
}

impl Describer<'_, '_> {
    /// Adds an instruction outside of functions.
    fn add(&mut self, instruction: Debug, operands: &[u32]) -> Id {
        let id = self.emitter.writer.new_id();
        self.add_as(id, instruction, operands)
    }

    fn add_as(&mut self, id: Id, instruction: Debug, operands: &[u32]) -> Id {
        self.emitter.writer.debug_info.push_parts(
            Op::ExtInst,
            &[self.void, id, self.set, instruction as u32],
            operands,
        );
        id
    }

    /// An operand that is a literal in one dialect and a constant in the other.
    #[inline]
    fn literal(&mut self, value: u32) -> u32 {
        if self.is_non_semantic { self.emitter.writer.word(value) } else { value }
    }

    /// A size or an offset, which is a constant in both dialects.
    fn word(&mut self, value: u32) -> Id {
        self.emitter.writer.word(value)
    }

    fn none(&mut self) -> Id {
        let none = self.none.unwrap_or_else(|| self.add(Debug::InfoNone, &[]));
        *self.none.insert(none)
    }

    fn string(&mut self, string: Str) -> Id {
        if self.strings[string] == 0 {
            let text = &self.module.strings[string];
            // Bytes that are not UTF-8 grow threefold.
            self.strings[string] = self.emitter.writer.string(&text[..text.len().min(LONGEST_STRING / 3)]);
        }
        self.strings[string]
    }

    fn string_field(&mut self, node: Md, field: Field) -> Id {
        self.string(self.metadata.string(node, field))
    }

    /// The description that `node` has so far: [`UNDESCRIBED`], [`IN_PROGRESS`] or an id.
    #[inline]
    fn known(&self, node: Md) -> Id {
        node.as_node().map_or(UNDESCRIBED, |node| self.ids[node])
    }

    #[inline]
    fn remember(&mut self, node: Md, id: Id) -> Id {
        if let Some(node) = node.as_node() {
            self.ids[node] = id;
        }
        id
    }

    /// `first`, then the source, line and column of `node`.
    fn with_position(&mut self, first: &[u32], node: Md) -> Words {
        let (file, line, column) = self.place(node);
        let mut words = Words::from_slice(first);
        words.push(file.source);
        words.push(self.literal(line));
        words.push(self.literal(column));
        words
    }

    /// The flags of both dialects for a node's `DIFlag*`.
    fn flags(&self, node: Md) -> u32 {
        use throughline_ir::metadata::dwarf::flag;
        let flags = self.metadata.uint(node, Field::Flags);
        if flags == 0 {
            return 0;
        }
        let meanings = [
            (flag::FWD_DECL, flags::FORWARD),
            (flag::ARTIFICIAL, 0x20),
            (flag::EXPLICIT, 0x40),
            (flag::PROTOTYPED, 0x80),
            (flag::OBJECT_POINTER, 0x100),
            (flag::STATIC_MEMBER, 0x200),
            (flag::LVALUE_REFERENCE, flags::LVALUE_REFERENCE),
            (flag::RVALUE_REFERENCE, flags::RVALUE_REFERENCE),
            (flag::ENUM_CLASS, 0x4000),
            (flag::PASS_BY_VALUE, 0x8000),
            (flag::PASS_BY_REFERENCE, 0x10000),
            (flag::BIT_FIELD, if self.emitter.is_shader { 0 } else { flags::BIT_FIELD }),
        ];
        // LLVM has private and protected the other way round.
        let access = [0, 2, 1, 3][(flags & flag::ACCESS) as usize];
        meanings.iter().filter(|meaning| flags & meaning.0 != 0).fold(access, |all, meaning| all | meaning.1)
    }
}

/// The flags that do not simply follow from a `DIFlag*`.
mod flags {
    pub const LOCAL: u32 = 4;
    pub const DEFINITION: u32 = 8;
    pub const FORWARD: u32 = 0x10;
    pub const LVALUE_REFERENCE: u32 = 0x800;
    pub const RVALUE_REFERENCE: u32 = 0x1000;
    pub const OPTIMIZED: u32 = 0x2000;
    /// From version 200 of the non-semantic set. The Khronos translator, and so Intel's runtime, reads it in 100 too.
    pub const BIT_FIELD: u32 = 0x40000;
}
