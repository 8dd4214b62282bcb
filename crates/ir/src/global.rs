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

keywords!(
    /// Who may name a global, and which definition a linker keeps: see the LangRef's "Linkage Types".
    Linkage {
        External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending",
        ExternWeak = "extern_weak",
    }
);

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
    /// Whether other shared objects see a global.
    /// In the order of their numbers in bitcode, as are the enums below.
    Visibility { Default = "default", Hidden = "hidden", Protected = "protected", }
);
keywords!(
    /// Whether a global crosses the border of a Windows DLL.
    DllStorage { None = "", Import = "dllimport", Export = "dllexport", }
);
keywords!(
    /// Whether a global's address means nothing, anywhere or only in this module.
    UnnamedAddr { None = "", Global = "unnamed_addr", Local = "local_unnamed_addr", }
);
keywords!(
    /// How each thread finds its copy of a variable, if it has one.
    ThreadLocal {
        None = "", GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic",
        InitialExec = "initialexec", LocalExec = "localexec",
    }
);
keywords!(
    /// How a linker chooses among groups of globals with one name.
    /// Bitcode numbers these from 1.
    ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
);

/// What a global's name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// Code, here or in another module.
    Function,
    /// Memory, constant or not.
    Variable,
    /// Another name for an address.
    Alias,
    /// A function whose address the loader gets by calling a resolver.
    IFunc,
}

/// A function, a variable or an alias. One type serves all, so some fields mean nothing for some kinds.
#[derive(Clone)]
pub struct Global {
    /// Which of those it is.
    pub kind: GlobalKind,
    /// Empty for a numbered global. [`Module::rename`](crate::Module::rename) changes it.
    pub name: Str,
    /// The type of a variable's content, or a function's signature.
    pub ty: Type,
    /// The address space that it lives in.
    pub space: Space,
    /// The constant that points to this global. The module fills it in.
    pub address: Value,
    /// A variable's first value, or what an alias stands for.
    pub initializer: Option<Value>,
    /// No code writes to the variable.
    pub is_constant: bool,
    /// Who else may name it, and what happens if they define it too.
    pub linkage: Linkage,
    /// What its address is a multiple of.
    pub align: Align,
    /// How a function is called. It is also the usual mark of a kernel.
    pub convention: Convention,
    /// A variable's attributes are in the function's slot.
    pub attributes: AttributeList,
    /// These include `!dbg`.
    pub attachments: Attachments,

    /// No other shared object can replace it at run time.
    pub dso_local: bool,
    /// Whether other shared objects see it.
    pub visibility: Visibility,
    /// Whether it crosses the border of a Windows DLL.
    pub dll_storage: DllStorage,
    /// Whether each thread has a copy of the variable.
    pub thread_local: ThreadLocal,
    /// Whether only its content matters, so that it may share an address.
    pub unnamed_addr: UnnamedAddr,
    /// The host may change the variable before any code runs, so its initializer cannot be relied on.
    pub externally_initialized: bool,
    /// The section of an object file, or empty.
    pub section: Str,
    /// The loadable part of a program that it belongs to, or empty.
    pub partition: Str,
    /// The name of its group in [`Module::comdats`](crate::Module::comdats), or empty.
    pub comdat: Str,
    /// The name of a function's garbage collector, or empty.
    pub gc: Str,
    /// Data that lies just before a function's code.
    pub prefix: Option<Value>,
    /// Bytes that run before a function's code.
    pub prologue: Option<Value>,
    /// The routine that handles a function's exceptions.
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

    /// An alias of a function is none.
    pub fn is_function(&self) -> bool {
        self.kind == GlobalKind::Function
    }

    /// An alias of a variable is none.
    pub fn is_variable(&self) -> bool {
        self.kind == GlobalKind::Variable
    }

    /// Whether this module has the function's code, even while an editor holds it.
    pub fn has_body(&self) -> bool {
        self.has_body
    }

    /// Whether the definition is in another module.
    pub fn is_declaration(&self) -> bool {
        !self.has_body && self.initializer.is_none()
    }
}
