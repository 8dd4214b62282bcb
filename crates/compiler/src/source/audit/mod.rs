//! Nothing that a module says beside its code is dropped unseen.
//!
//! Each attribute, kind of metadata, bundle and special variable has a [`Fate`] in a table here. What no table lists
//! gets an error, or a warning if LLVM leaves its meaning to each tool. A stage that starts to act on a name moves it
//! to `Honoured`. Intrinsics need no table: a call that nothing lowers is an error on every target.

mod attributes;
mod metadata;
mod spirv_marks;

use rustc_hash::FxHashMap;
use throughline_ir::metadata::Attachments;
use throughline_ir::{
    AttributeList, AttributeValue, Body, Error, GlobalId, GlobalKind, Inst, Module, Op, Result, Str, ThreadLocal,
};

pub(crate) use self::spirv_marks::{is_hinting_decoration, is_hinting_mode};
use super::space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    /// A promise, or a wish about speed, linking or other tools. The code is right without it.
    Hint,
    /// A stage acts on it, or refuses it with words of its own.
    Honoured,
    /// As `Honoured` on OpenCL. A shader has nothing like it.
    OnlyOnOpenCl,
    Refused,
    /// It is in no table, and may be any tool's own.
    Unknown,
}

/// The places where a name can stand. Each has its own table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Keyword,
    Quoted,
    Bundle,
    Attachment,
    NamedMetadata,
    ModuleFlag,
    Variable,
}

impl Kind {
    fn fate(self, name: &str) -> Fate {
        match self {
            Self::Keyword => attributes::keyword(name),
            Self::Quoted => attributes::quoted(name),
            Self::Bundle => attributes::bundle(name),
            Self::Attachment => metadata::attachment(name),
            Self::NamedMetadata => metadata::named(name),
            Self::ModuleFlag => metadata::flag(name),
            Self::Variable => metadata::special_variable(name),
        }
    }

    fn describe(self, name: &str) -> String {
        let name = name.escape_debug();
        match self {
            Self::Keyword => format!("the attribute `{name}`"),
            Self::Quoted => format!("the attribute `\"{name}\"`"),
            Self::Bundle => format!("the operand bundle `\"{name}\"`"),
            Self::Attachment | Self::NamedMetadata => format!("the metadata `!{name}`"),
            Self::ModuleFlag => format!("the module flag `{name}`"),
            Self::Variable => format!("the special variable `{name}`"),
        }
    }
}

/// Refuses nothing in a global that `is_compiled` leaves out. Returns a warning for each unknown name.
pub(crate) fn audit(module: &Module, is_shader: bool, is_compiled: impl Fn(GlobalId) -> bool) -> Result<Vec<Error>> {
    let mut audit = Audit { module, is_shader, is_settled: FxHashMap::default(), warnings: Vec::new() };
    audit.whole_module()?;
    if is_shader {
        spirv_marks::check_modes_for_shader(module, &is_compiled)?;
    }
    // Attributes and attachments are interned, so their pools show whether any instruction needs a look.
    let needs_search = !audit.are_pools_harmless();
    for &id in module.globals() {
        let is_special = module[id].is_variable() && module.strings[module[id].name].starts_with(b"llvm.");
        if is_special {
            audit.name(Kind::Variable, module[id].name, |error| error)?;
        } else if let Err(refusal) = audit.global(id, needs_search)
            && is_compiled(id)
        {
            return Err(refusal);
        }
    }
    Ok(audit.warnings)
}

struct Audit<'m> {
    module: &'m Module,
    is_shader: bool,
    /// For each name that has been met, whether nothing more is to be said of it.
    is_settled: FxHashMap<(Kind, Str), bool>,
    warnings: Vec<Error>,
}

impl Audit<'_> {
    fn is_harmless(&mut self, kind: Kind, name: Str) -> bool {
        *self.is_settled.entry((kind, name)).or_insert_with(|| match kind.fate(&self.module.strings.text(name)) {
            Fate::Hint | Fate::Honoured => true,
            Fate::OnlyOnOpenCl => !self.is_shader,
            Fate::Refused | Fate::Unknown => false,
        })
    }

    fn are_pools_harmless(&mut self) -> bool {
        let module = self.module;
        module.attribute_sets.items().iter().all(|it| self.is_harmless(kind_of(it.value), it.name))
            && module.bundles.items().iter().all(|bundle| self.is_harmless(Kind::Bundle, bundle.tag))
            && module.metadata.attachments.items().iter().all(|it| self.is_harmless(Kind::Attachment, it.kind))
    }

    fn name(&mut self, kind: Kind, name: Str, locate: impl FnOnce(Error) -> Error) -> Result<()> {
        if self.is_harmless(kind, name) {
            return Ok(());
        }
        let text = self.module.strings.text(name);
        let what = kind.describe(&text);
        let message = match kind.fate(&text) {
            Fate::Unknown => {
                self.is_settled.insert((kind, name), true);
                self.warnings.push(locate(Error::unsupported(format!("{what} is unknown, and has no effect"))));
                return Ok(());
            }
            Fate::OnlyOnOpenCl => format!("{what} is supported only on OpenCL"),
            Fate::Hint | Fate::Honoured | Fate::Refused => format!("{what} is not supported"),
        };
        Err(locate(Error::unsupported(message)))
    }

    fn whole_module(&mut self) -> Result<()> {
        let module = self.module;
        if !module.strings[module.module_asm].trim_ascii().is_empty() {
            return Err(Error::unsupported("`module asm` is not supported"));
        }
        for (name, _) in module.metadata.named.iter().filter(|named| !named.1.is_empty()) {
            self.name(Kind::NamedMetadata, *name, |error| error)?;
        }
        let flags = module.named_metadata("llvm.module.flags").iter();
        for name in flags.filter_map(|&flag| module.metadata.element(flag, 1).as_string()) {
            self.name(Kind::ModuleFlag, name, |error| error)?;
        }
        Ok(())
    }

    fn global(&mut self, id: GlobalId, needs_search: bool) -> Result<()> {
        let module = self.module;
        let global = &module[id];
        let locate = |error: Error| match global.is_function() {
            true => error.in_function(module, id),
            false => error.reworded(|what| format!("{what}, in `{}`", module.name_of(id))),
        };
        // Private memory is each work-item's own already.
        let is_per_thread = global.thread_local != ThreadLocal::None
            && !matches!(global.space, space::PRIVATE | space::STATIC | space::INPUT);
        let refusals = [
            (global.kind == GlobalKind::IFunc, "an `ifunc`"),
            (is_per_thread, "`thread_local` outside private memory"),
            (!global.gc.is_empty(), "a garbage collector"),
            (global.prefix.is_some(), "`prefix` data"),
            (global.prologue.is_some(), "`prologue` data"),
        ];
        if let Some((_, what)) = refusals.into_iter().find(|refusal| refusal.0) {
            return Err(locate(Error::unsupported(format!("{what} is not supported"))));
        }
        if needs_search {
            self.attributes(global.attributes, locate)?;
            self.attachments(global.attachments, locate)?;
            module.body(id).into_iter().try_for_each(|body| self.code(id, body))?;
        }
        Ok(())
    }

    fn code(&mut self, function: GlobalId, body: &Body) -> Result<()> {
        body.all_insts().try_for_each(|inst| self.instruction(function, body, inst))
    }

    fn instruction(&mut self, function: GlobalId, body: &Body, inst: Inst) -> Result<()> {
        let module = self.module;
        let locate = |error: Error| module.error_at(function, body, inst, error);
        if let Op::Call { site, .. } = body[inst].op {
            let call = module.call_sites[site];
            self.attributes(call.attributes, locate)?;
            module.bundles[call.bundles].iter().try_for_each(|bundle| self.name(Kind::Bundle, bundle.tag, locate))?;
        }
        self.attachments(body[inst].attachments, locate)
    }

    fn attributes(&mut self, list: AttributeList, locate: impl Fn(Error) -> Error) -> Result<()> {
        let module = self.module;
        let mut all = module.attribute_lists[list].iter().flat_map(|&set| &module.attribute_sets[set]);
        all.try_for_each(|attribute| self.name(kind_of(attribute.value), attribute.name, &locate))
    }

    fn attachments(&mut self, attachments: Attachments, locate: impl Fn(Error) -> Error) -> Result<()> {
        let module = self.module;
        for attachment in &module.metadata.attachments[attachments] {
            // Most of SPIR-V's own decorations are hints, so they count one by one.
            let lists = match &module.strings[attachment.kind] {
                b"spirv.Decorations" => std::slice::from_ref(&attachment.node),
                b"spirv.ParameterDecorations" => module.metadata.elements(attachment.node),
                _ => {
                    self.name(Kind::Attachment, attachment.kind, &locate)?;
                    continue;
                }
            };
            for &list in lists.iter().filter(|_| self.is_shader) {
                spirv_marks::check_for_shader(module, list).map_err(&locate)?;
            }
        }
        Ok(())
    }
}

fn kind_of(value: AttributeValue) -> Kind {
    if let AttributeValue::Quoted(_) = value { Kind::Quoted } else { Kind::Keyword }
}

/// Whether `name` is one of the words in `list`. A word that ends in `*` stands for all that start so.
fn is_among(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|word| word.strip_suffix('*').map_or(word == name, |start| name.starts_with(start)))
}

/// The fate of the first row that has the name.
fn look_up(table: &[(Fate, &str)], name: &str) -> Option<Fate> {
    table.iter().find(|row| is_among(row.1, name)).map(|row| row.0)
}
