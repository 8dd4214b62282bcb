//! The one table of debug-info nodes and their fields, which drives every reader and writer.

use super::dwarf::{self, Names};

/// How a field is written in text.
#[derive(Clone, Copy, Debug)]
pub enum FieldType {
    /// Any metadata operand, or a plain number.
    Operand,
    /// `"text"`
    String,
    /// A plain number.
    Int,
    /// `true` or `false`.
    Bool,
    /// One name of this family, or a number.
    Enum(&'static Names),
    /// Names joined by `|`.
    Flags(&'static Names),
}

macro_rules! fields {
    ($($field:ident = $name:literal: $ty:expr,)*) => {
        /// A field of a debug-info node. Kinds that share a name share the field.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field { $(#[doc = concat!("`", $name, ":`")] $field,)* }

        impl Field {
            const COUNT: usize = [$($name,)*].len();

            /// The word before the colon.
            pub fn name(self) -> &'static str {
                match self { $(Self::$field => $name,)* }
            }

            fn usual_type(self) -> FieldType {
                use FieldType::*;
                match self { $(Self::$field => $ty,)* }
            }
        }
    };
}

fields! {
    Align = "align": Int,
    Allocated = "allocated": Operand,
    Annotations = "annotations": Operand,
    ApiNotes = "apinotes": String,
    Arg = "arg": Int,
    Associated = "associated": Operand,
    AtomGroup = "atomGroup": Int,
    AtomRank = "atomRank": Int,
    Attributes = "attributes": Int,
    BaseType = "baseType": Operand,
    Bias = "bias": Operand,
    BitStride = "bitStride": Operand,
    Cc = "cc": Enum(dwarf::CONVENTIONS),
    Checksum = "checksum": String,
    ChecksumKind = "checksumkind": Enum(dwarf::CHECKSUM_KINDS),
    Column = "column": Int,
    ConfigMacros = "configMacros": String,
    ContainingType = "containingType": Operand,
    CoroSuspendIdx = "coroSuspendIdx": Int,
    Count = "count": Operand,
    DataLocation = "dataLocation": Operand,
    DataSize = "dataSize": Int,
    DebugInfoForProfiling = "debugInfoForProfiling": Bool,
    Declaration = "declaration": Operand,
    Defaulted = "defaulted": Bool,
    Denominator = "denominator": Int,
    Directory = "directory": String,
    Discriminator = "discriminator": Operand,
    DwarfAddressSpace = "dwarfAddressSpace": Int,
    DwoId = "dwoId": Int,
    Elements = "elements": Operand,
    EmissionKind = "emissionKind": Enum(dwarf::EMISSION_KINDS),
    Encoding = "encoding": Enum(dwarf::ENCODINGS),
    Entity = "entity": Operand,
    EnumKind = "enumKind": Enum(dwarf::ENUM_KINDS),
    Enums = "enums": Operand,
    ExportSymbols = "exportSymbols": Bool,
    Expr = "expr": Operand,
    ExtraData = "extraData": Operand,
    Factor = "factor": Int,
    File = "file": Operand,
    Filename = "filename": String,
    FixedPointKind = "kind": Enum(dwarf::FIXED_POINT_KINDS),
    Flags = "flags": Flags(dwarf::FLAGS),
    Function = "function": Operand,
    Getter = "getter": String,
    Globals = "globals": Operand,
    Header = "header": String,
    Identifier = "identifier": String,
    Imports = "imports": Operand,
    IncludePath = "includePath": String,
    InlinedAt = "inlinedAt": Operand,
    IsArtificial = "isArtificial": Bool,
    IsDecl = "isDecl": Bool,
    IsDefinition = "isDefinition": Bool,
    IsImplicitCode = "isImplicitCode": Bool,
    IsLocal = "isLocal": Bool,
    IsOptimized = "isOptimized": Bool,
    IsUnsigned = "isUnsigned": Bool,
    KeyInstructions = "keyInstructions": Bool,
    Language = "language": Enum(dwarf::LANGUAGES),
    Line = "line": Int,
    LinkageName = "linkageName": String,
    LowerBound = "lowerBound": Operand,
    Macros = "macros": Operand,
    Name = "name": String,
    NameTableKind = "nameTableKind": Enum(dwarf::NAME_TABLE_KINDS),
    Nodes = "nodes": Operand,
    NumExtraInhabitants = "num_extra_inhabitants": Int,
    Numerator = "numerator": Int,
    Offset = "offset": Operand,
    Operands = "operands": Operand,
    Producer = "producer": String,
    RangesBaseAddress = "rangesBaseAddress": Bool,
    Rank = "rank": Operand,
    RetainedNodes = "retainedNodes": Operand,
    RetainedTypes = "retainedTypes": Operand,
    RuntimeLang = "runtimeLang": Enum(dwarf::LANGUAGES),
    RuntimeVersion = "runtimeVersion": Int,
    Scope = "scope": Operand,
    ScopeLine = "scopeLine": Int,
    Sdk = "sdk": String,
    Setter = "setter": String,
    Size = "size": Operand,
    Source = "source": String,
    SourceLanguageName = "sourceLanguageName": Enum(dwarf::LANGUAGE_NAMES),
    SourceLanguageVersion = "sourceLanguageVersion": Int,
    SpFlags = "spFlags": Flags(dwarf::SUBPROGRAM_FLAGS),
    Specification = "specification": Operand,
    SplitDebugFilename = "splitDebugFilename": String,
    SplitDebugInlining = "splitDebugInlining": Bool,
    Stride = "stride": Operand,
    StringLength = "stringLength": Operand,
    StringLengthExpression = "stringLengthExpression": Operand,
    StringLocationExpression = "stringLocationExpression": Operand,
    Subprograms = "subprograms": Operand,
    Sysroot = "sysroot": String,
    Tag = "tag": Enum(dwarf::TAGS),
    TargetFuncName = "targetFuncName": String,
    TemplateParams = "templateParams": Operand,
    ThisAdjustment = "thisAdjustment": Int,
    ThrownTypes = "thrownTypes": Operand,
    Type = "type": Operand,
    Types = "types": Operand,
    Unit = "unit": Operand,
    UpperBound = "upperBound": Operand,
    Value = "value": Operand,
    Var = "var": Operand,
    Variable = "variable": Operand,
    Variables = "variables": Operand,
    VirtualIndex = "virtualIndex": Int,
    Virtuality = "virtuality": Enum(dwarf::VIRTUALITIES),
    VtableHolder = "vtableHolder": Operand,
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal { $($field:ident $($required:literal)?),* })*) => {
        /// The kind of a node, which decides its fields.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind { $(#[doc = concat!("`!", $name, "`")] $(#[$doc])* $kind,)* }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$kind,)*];

            /// The word after `!`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            /// In the order in which they are stored and printed.
            #[inline]
            pub const fn fields(self) -> &'static [Field] {
                match self { $(Self::$kind => &[$(Field::$field,)*],)* }
            }

            /// What to print for `field` when it is null, if LLVM does not let it be left out.
            pub fn required(self, field: Field) -> Option<&'static str> {
                match (self, field) {
                    $($($((Self::$kind, Field::$field) => Some($required),)?)*)*
                    _ => None,
                }
            }
        }
    };
}

// In each kind, the fields that only LLVM 3.7 and its near successors have come last.
kinds! {
    /// `!{…}`
    Tuple = "" {}
    /// A kind that this table lacks. Its first operand is its name, and named fields follow.
    Unknown = "?" {}
    /// Its words are in [`Metadata::operations`](super::Metadata::operations).
    Expression = "DIExpression" {}
    Location = "DILocation" { Line, Column, Scope "null", InlinedAt, IsImplicitCode, AtomGroup, AtomRank }
    LocalVariable = "DILocalVariable" { Name, Arg, Scope "null", File, Line, Type, Flags, Align, Annotations, Tag }
    LexicalBlock = "DILexicalBlock" { Scope "null", File, Line, Column }
    DerivedType = "DIDerivedType" {
        Tag "0", Name, Scope, File, Line, BaseType "null", Size, Align, Offset, Flags, ExtraData,
        DwarfAddressSpace, Annotations
    }
    Subprogram = "DISubprogram" {
        Name, LinkageName, Scope "null", File, Line, Type, ScopeLine, ContainingType, VirtualIndex,
        ThisAdjustment, Flags, SpFlags, Unit, TemplateParams, Declaration, RetainedNodes, ThrownTypes,
        Annotations, TargetFuncName, KeyInstructions,
        IsLocal, IsDefinition, IsOptimized, Virtuality, Function, Variables
    }
    SubroutineType = "DISubroutineType" { Flags, Cc, Types "null" }
    BasicType = "DIBasicType" {
        Tag, Name, Size, Align, DataSize, Encoding, NumExtraInhabitants, Flags, Scope, File, Line
    }
    CompositeType = "DICompositeType" {
        Tag "0", Name, Scope, File, Line, BaseType, Size, Align, Offset, NumExtraInhabitants, Flags,
        Elements, RuntimeLang, VtableHolder, TemplateParams, Identifier, Discriminator, DataLocation,
        Associated, Allocated, Rank, Annotations, Specification, EnumKind, BitStride
    }
    Subrange = "DISubrange" { Count, LowerBound, UpperBound, Stride }
    Enumerator = "DIEnumerator" { Name "\"\"", Value "0", IsUnsigned }
    File = "DIFile" { Filename "\"\"", Directory "\"\"", ChecksumKind, Checksum, Source }
    CompileUnit = "DICompileUnit" {
        Language, SourceLanguageName, SourceLanguageVersion, File "null", Producer, IsOptimized, Flags,
        RuntimeVersion, SplitDebugFilename, EmissionKind, Enums, RetainedTypes, Globals, Imports, Macros,
        DwoId, SplitDebugInlining, DebugInfoForProfiling, NameTableKind, RangesBaseAddress, Sysroot, Sdk,
        Subprograms
    }
    LexicalBlockFile = "DILexicalBlockFile" { Scope "null", File, Discriminator "0" }
    Namespace = "DINamespace" { Name, Scope "null", ExportSymbols, File, Line }
    GlobalVariable = "DIGlobalVariable" {
        Name, LinkageName, Scope, File, Line, Type, IsLocal, IsDefinition, Declaration, TemplateParams,
        Align, Annotations, Variable
    }
    GlobalVariableExpression = "DIGlobalVariableExpression" { Var "null", Expr "null" }
    TemplateTypeParameter = "DITemplateTypeParameter" { Name, Type "null", Defaulted }
    TemplateValueParameter = "DITemplateValueParameter" { Tag, Name, Type, Defaulted, Value "null" }
    ImportedEntity = "DIImportedEntity" { Tag "0", Name, Scope "null", Entity, File, Line, Elements }
    Label = "DILabel" { Scope "null", Name "\"\"", File "null", Line "0", Column, IsArtificial, CoroSuspendIdx }
    AssignId = "DIAssignID" {}
    Module = "DIModule" { Scope "null", Name "\"\"", ConfigMacros, IncludePath, ApiNotes, File, Line, IsDecl }
    Macro = "DIMacro" { Type "0", Line, Name "\"\"", Value }
    MacroFile = "DIMacroFile" { Type, Line, File "null", Nodes }
    StringType = "DIStringType" {
        Tag, Name, StringLength, StringLengthExpression, StringLocationExpression, Size, Align, Encoding
    }
    GenericSubrange = "DIGenericSubrange" { Count, LowerBound, UpperBound, Stride }
    SubrangeType = "DISubrangeType" {
        Name, Scope, File, Line, Size, Align, Flags, BaseType, LowerBound, UpperBound, Stride, Bias
    }
    FixedPointType = "DIFixedPointType" {
        Tag, Name, Size, Align, Encoding, Flags, FixedPointKind, Factor, Numerator, Denominator
    }
    CommonBlock = "DICommonBlock" { Scope "null", Declaration, Name, File, Line }
    ObjCProperty = "DIObjCProperty" { Name, File, Line, Setter, Getter, Attributes, Type }
    /// Its `Operands` is a tuple, which text writes as `{…}`.
    Generic = "GenericDINode" { Tag "0", Header, Operands }
}

/// For each kind and field, the field's position plus one, or 0.
static POSITIONS: [[u8; Field::COUNT]; Kind::ALL.len()] = {
    let mut positions = [[0; Field::COUNT]; Kind::ALL.len()];
    let mut kind = 0;
    while kind < Kind::ALL.len() {
        let fields = Kind::ALL[kind].fields();
        let mut position = 0;
        while position < fields.len() {
            positions[kind][fields[position] as usize] = position as u8 + 1;
            position += 1;
        }
        kind += 1;
    }
    positions
};

impl Kind {
    /// The kind with this word after `!`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL[2..].iter().copied().find(|kind| kind.name() == name)
    }

    /// Where a node of this kind stores `field`, if it has such a field.
    #[inline]
    pub fn position(self, field: Field) -> Option<usize> {
        usize::from(POSITIONS[self as usize][field as usize]).checked_sub(1)
    }

    /// How `field` is written. A few names mean something else in one kind than in the others.
    pub fn field_type(self, field: Field) -> FieldType {
        match (self, field) {
            (Self::CompileUnit, Field::Flags) | (Self::Macro, Field::Value) => FieldType::String,
            (Self::Macro | Self::MacroFile, Field::Type) => FieldType::Enum(dwarf::MACRO_KINDS),
            _ => field.usual_type(),
        }
    }

    /// Whether code can be located in a node of this kind.
    pub fn is_local_scope(self) -> bool {
        matches!(self, Self::Subprogram | Self::LexicalBlock | Self::LexicalBlockFile)
    }

    /// Whether a variable can have a node of this kind as its type.
    pub fn is_type(self) -> bool {
        use Kind::*;
        matches!(
            self,
            BasicType | DerivedType | CompositeType | SubroutineType | StringType | SubrangeType | FixedPointType
        )
    }
}
