//! Functions, variables and aliases: the things that a module names with `@`.

use crate::attributes::AttributeList;
use crate::body::Body;
use crate::entity;
use crate::instruction::{Align, Convention, keywords};
use crate::intern::Str;
use crate::metadata::Attachments;
use crate::types::{Space, Type};
use crate::value::Value;

entity!(
    /// A function, a variable or an alias.
    pub GlobalId
);

keywords!(Linkage {
    External = "external", Private = "private", Internal = "internal",
    AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
    Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending",
    ExternWeak = "extern_weak",
});

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether a linker may put another definition, with another meaning, in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

keywords!(
    /// In the order of their numbers in bitcode, as are the enums below.
    Visibility { Default = "default", Hidden = "hidden", Protected = "protected", }
);
keywords!(DllStorage { None = "", Import = "dllimport", Export = "dllexport", });
keywords!(UnnamedAddr { None = "", Global = "unnamed_addr", Local = "local_unnamed_addr", });
keywords!(ThreadLocal {
    None = "", GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic",
    InitialExec = "initialexec", LocalExec = "localexec",
});
keywords!(
    /// Bitcode numbers these from 1.
    ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Function,
    Variable,
    Alias,
    IFunc,
}

#[derive(Clone)]
pub struct Global {
    pub kind: GlobalKind,
    /// Empty for a numbered global. [`Module::rename`](crate::Module::rename) changes it.
    pub name: Str,
    /// The type of a variable's content, or a function's signature.
    pub ty: Type,
    pub space: Space,
    /// The constant that points to this global. The module fills it in.
    pub address: Value,
    /// A variable's first value, or what an alias stands for.
    pub initializer: Option<Value>,
    pub is_constant: bool,
    pub linkage: Linkage,
    pub align: Align,
    pub convention: Convention,
    /// A variable's attributes are in the function's slot.
    pub attributes: AttributeList,
    /// These include `!dbg`.
    pub attachments: Attachments,

    pub dso_local: bool,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    pub thread_local: ThreadLocal,
    pub unnamed_addr: UnnamedAddr,
    pub externally_initialized: bool,
    pub section: Str,
    pub partition: Str,
    pub comdat: Str,
    pub gc: Str,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
    pub personality: Option<Value>,

    /// An editor borrows the body, and `has_body` stays true meanwhile.
    pub(crate) body: Option<Box<Body>>,
    pub(crate) has_body: bool,
}

impl Global {
    /// An external declaration.
    pub fn new(kind: GlobalKind, name: Str, ty: Type, space: Space) -> Self {
        Self {
            kind,
            name,
            ty,
            space,
            address: Value::VACANT,
            initializer: None,
            is_constant: false,
            linkage: Linkage::External,
            align: Align::UNSTATED,
            convention: Convention::default(),
            attributes: AttributeList::EMPTY,
            attachments: Attachments::EMPTY,
            dso_local: false,
            visibility: Visibility::Default,
            dll_storage: DllStorage::None,
            thread_local: ThreadLocal::None,
            unnamed_addr: UnnamedAddr::None,
            externally_initialized: false,
            section: Str::EMPTY,
            partition: Str::EMPTY,
            comdat: Str::EMPTY,
            gc: Str::EMPTY,
            prefix: None,
            prologue: None,
            personality: None,
            body: None,
            has_body: false,
        }
    }

    pub fn is_function(&self) -> bool {
        self.kind == GlobalKind::Function
    }

    pub fn is_variable(&self) -> bool {
        self.kind == GlobalKind::Variable
    }

    pub fn has_body(&self) -> bool {
        self.has_body
    }

    /// Whether the definition is in another module.
    pub fn is_declaration(&self) -> bool {
        !self.has_body && self.initializer.is_none()
    }
}
