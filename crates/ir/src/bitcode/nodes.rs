//! How the records of debug-info nodes are laid out, in each version of bitcode.

use super::md;
use crate::metadata::dwarf::tag;
use crate::metadata::{Field, Kind};

/// How one operand of a record stands for a field.
#[derive(Clone, Copy)]
pub enum Column {
    /// An id plus one, or 0 for null.
    Id(Field),
    /// As `Id`, but an integer constant stands for its number.
    Bound(Field),
    /// As `Bound`, but unsigned, and 0 is the default.
    Extent(Field),
    /// A number whose default is 0.
    Number(Field),
    /// A number with this default. Where it has none, this is `KEPT`.
    NumberOr(Field, u64),
    /// A signed number whose default is 0.
    Signed(Field),
    /// A number with its sign in the lowest bit, inverted if it is negative.
    Rotated(Field),
    /// A number plus one, or 0 for null.
    Optional(Field),
    Unused,
}

impl Column {
    pub fn field(self) -> Option<Field> {
        use self::Column::*;
        match self {
            Id(field) | Bound(field) | Extent(field) | Number(field) | NumberOr(field, _) => Some(field),
            Signed(field) | Rotated(field) | Optional(field) => Some(field),
            Unused => None,
        }
    }

    pub fn is_id(self) -> bool {
        matches!(self, Self::Id(_))
    }
}

/// Stands for the default of a field that has none.
pub const KEPT: u64 = u64::MAX;

/// The kind of a record's node, and the columns that follow its first operand, which is `flags`.
///
/// Later versions add columns at the end, so a record may have fewer or more than these.
/// `len` counts all of its operands.
#[inline]
#[rustfmt::skip]
pub fn layout(code: u32, flags: u64, len: usize) -> Option<(Kind, &'static [Column])> {
    use self::Column::*;
    use Field::*;

    /// LLVM 21 made sizes and offsets metadata, and says so with a flag.
    macro_rules! sized {
        ($flag:literal, $size:ident, $columns:tt) => {
            if flags & $flag == 0 { use self::Column::Number as $size; &$columns } else { use self::Column::Extent as $size; &$columns }
        };
    }

    Some(match code {
        md::LOCAL_VARIABLE if flags & 2 == 0 && len > 8 => (Kind::LocalVariable, &[
            Number(Tag), Id(Scope), Id(Name), Id(File), Number(Line), Id(Type), Number(Arg), Number(Flags),
        ]),
        md::LOCAL_VARIABLE => (Kind::LocalVariable, &[
            Id(Scope), Id(Name), Id(File), Number(Line), Id(Type), Number(Arg), Number(Flags), Number(Align),
            Id(Annotations),
        ]),
        md::LEXICAL_BLOCK => (Kind::LexicalBlock, &[Id(Scope), Id(File), Number(Line), Number(Field::Column)]),
        md::LEXICAL_BLOCK_FILE => (Kind::LexicalBlockFile, &[Id(Scope), Id(File), Number(Discriminator)]),
        md::SUBPROGRAM if flags & 4 != 0 => (Kind::Subprogram, &[
            Id(Scope), Id(Name), Id(LinkageName), Id(File), Number(Line), Id(Type), Number(ScopeLine),
            Id(ContainingType), NumberOr(SpFlags, KEPT), Number(VirtualIndex), Number(Flags), Id(Unit),
            Id(TemplateParams), Id(Declaration), Id(RetainedNodes), Signed(ThisAdjustment), Id(ThrownTypes),
            Id(Annotations), Id(TargetFuncName), Number(KeyInstructions),
        ]),
        md::SUBPROGRAM => {
            macro_rules! subprogram {
                ($($link:expr,)? ; $variables:ident) => { &[
                    Id(Scope), Id(Name), Id(LinkageName), Id(File), Number(Line), Id(Type), NumberOr(IsLocal, KEPT),
                    NumberOr(IsDefinition, KEPT), Number(ScopeLine), Id(ContainingType), Number(Virtuality),
                    Number(VirtualIndex), Number(Flags), NumberOr(IsOptimized, KEPT), $($link,)? Id(TemplateParams),
                    Id(Declaration), Id($variables), Signed(ThisAdjustment), Id(ThrownTypes),
                ] };
            }
            (Kind::Subprogram, match len {
                _ if flags & 2 != 0 => subprogram!(Id(Unit), ; RetainedNodes),
                ..=18 => subprogram!(; Variables),
                _ => subprogram!(Id(Function), ; Variables),
            })
        }
        md::BASIC_TYPE => (Kind::BasicType, sized!(2, Bits, [
            NumberOr(Tag, tag::BASE_TYPE), Id(Name), Bits(Size), Number(Align), Number(Encoding), Number(Flags),
            Number(NumExtraInhabitants), Number(DataSize), Id(File), Number(Line), Id(Scope),
        ])),
        md::DERIVED_TYPE => (Kind::DerivedType, sized!(2, Bits, [
            Number(Tag), Id(Name), Id(File), Number(Line), Id(Scope), Id(BaseType), Bits(Size), Number(Align),
            Bits(Offset), Number(Flags), Id(ExtraData), Optional(DwarfAddressSpace), Id(Annotations),
        ])),
        md::COMPOSITE_TYPE => (Kind::CompositeType, sized!(4, Bits, [
            Number(Tag), Id(Name), Id(File), Number(Line), Id(Scope), Id(BaseType), Bits(Size), Number(Align),
            Bits(Offset), Number(Flags), Id(Elements), Number(RuntimeLang), Id(VtableHolder), Id(TemplateParams),
            Id(Identifier), Id(Discriminator), Id(DataLocation), Id(Associated), Id(Allocated), Bound(Rank),
            Id(Annotations), Number(NumExtraInhabitants), Id(Specification), NumberOr(EnumKind, 0xFFFF_FFFF),
            Id(BitStride),
        ])),
        md::STRING_TYPE if len <= 8 => (Kind::StringType, &[
            NumberOr(Tag, 0x12), Id(Name), Id(StringLength), Id(StringLengthExpression), Number(Size), Number(Align),
            Number(Encoding),
        ]),
        md::STRING_TYPE => (Kind::StringType, sized!(2, Bits, [
            NumberOr(Tag, 0x12), Id(Name), Id(StringLength), Id(StringLengthExpression), Id(StringLocationExpression),
            Bits(Size), Number(Align), Number(Encoding),
        ])),
        md::SUBRANGE_TYPE => (Kind::SubrangeType, sized!(2, Bits, [
            Id(Name), Id(File), Number(Line), Id(Scope), Bits(Size), Number(Align), Number(Flags), Id(BaseType),
            Id(LowerBound), Id(UpperBound), Id(Stride), Id(Bias),
        ])),
        md::FIXED_POINT_TYPE => (Kind::FixedPointType, sized!(2, Bits, [
            NumberOr(Tag, tag::BASE_TYPE), Id(Name), Bits(Size), Number(Align), Number(Encoding), Number(Flags),
            NumberOr(FixedPointKind, KEPT), Signed(Factor),
        ])),
        md::SUBROUTINE_TYPE => (Kind::SubroutineType, &[Number(Flags), Id(Types), Number(Cc)]),
        md::SUBRANGE => (Kind::Subrange, match flags >> 1 {
            0 => &[Signed(Count), Rotated(LowerBound)],
            1 => &[Bound(Count), Rotated(LowerBound)],
            _ => &[Bound(Count), Bound(LowerBound), Bound(UpperBound), Bound(Stride)],
        }),
        md::GENERIC_SUBRANGE => (Kind::GenericSubrange, &[Id(Count), Id(LowerBound), Id(UpperBound), Id(Stride)]),
        md::ENUMERATOR if flags & 4 == 0 => (Kind::Enumerator, &[Rotated(Value), Id(Name)]),
        md::ENUMERATOR => (Kind::Enumerator, &[Unused, Id(Name)]),
        md::FILE => (Kind::File, &[Id(Filename), Id(Directory), Number(ChecksumKind), Id(Checksum), Id(Source)]),
        md::COMPILE_UNIT => (Kind::CompileUnit, &[
            Number(Language), Id(File), Id(Producer), NumberOr(IsOptimized, KEPT), Id(Flags),
            NumberOr(RuntimeVersion, KEPT), Id(SplitDebugFilename), NumberOr(EmissionKind, KEPT), Id(Enums),
            Id(RetainedTypes), Id(Subprograms), Id(Globals), Id(Imports), Number(DwoId), Id(Macros),
            NumberOr(SplitDebugInlining, 1), Number(DebugInfoForProfiling), Number(NameTableKind),
            Number(RangesBaseAddress), Id(Sysroot), Id(Sdk), Number(SourceLanguageVersion),
        ]),
        md::NAMESPACE if len <= 3 => (Kind::Namespace, &[Id(Scope), Id(Name)]),
        md::NAMESPACE => (Kind::Namespace, &[Id(Scope), Id(File), Id(Name), Number(Line)]),
        md::TEMPLATE_TYPE => (Kind::TemplateTypeParameter, &[Id(Name), Id(Type), Number(Defaulted)]),
        md::TEMPLATE_VALUE if len <= 5 => (Kind::TemplateValueParameter, &[
            NumberOr(Tag, tag::TEMPLATE_VALUE_PARAMETER), Id(Name), Id(Type), Id(Value),
        ]),
        md::TEMPLATE_VALUE => (Kind::TemplateValueParameter, &[
            NumberOr(Tag, tag::TEMPLATE_VALUE_PARAMETER), Id(Name), Id(Type), Number(Defaulted), Id(Value),
        ]),
        md::GLOBAL_VARIABLE if flags >> 1 < 2 => (Kind::GlobalVariable, &[
            Id(Scope), Id(Name), Id(LinkageName), Id(File), Number(Line), Id(Type), NumberOr(IsLocal, KEPT),
            NumberOr(IsDefinition, KEPT), Id(Variable), Id(Declaration), Number(Align),
        ]),
        md::GLOBAL_VARIABLE => (Kind::GlobalVariable, &[
            Id(Scope), Id(Name), Id(LinkageName), Id(File), Number(Line), Id(Type), NumberOr(IsLocal, KEPT),
            NumberOr(IsDefinition, KEPT), Id(Declaration), Id(TemplateParams), Number(Align), Id(Annotations),
        ]),
        md::GLOBAL_VARIABLE_EXPRESSION => (Kind::GlobalVariableExpression, &[Id(Var), Id(Expr)]),
        md::IMPORTED_ENTITY => (Kind::ImportedEntity, &[
            Number(Tag), Id(Scope), Id(Entity), Number(Line), Id(Name), Id(File), Id(Elements),
        ]),
        md::LABEL => (Kind::Label, &[
            Id(Scope), Id(Name), Id(File), Number(Line), Number(Field::Column), NumberOr(CoroSuspendIdx, u64::MAX),
        ]),
        md::MODULE if len < 8 => (Kind::Module, &[Id(Scope), Id(Name), Id(ConfigMacros), Id(IncludePath)]),
        md::MODULE => (Kind::Module, &[
            Id(File), Id(Scope), Id(Name), Id(ConfigMacros), Id(IncludePath), Id(ApiNotes), Number(Line), Number(IsDecl),
        ]),
        md::MACRO => (Kind::Macro, &[Number(Type), Number(Line), Id(Name), Id(Value)]),
        md::MACRO_FILE => (Kind::MacroFile, &[NumberOr(Type, 3), Number(Line), Id(File), Id(Nodes)]),
        md::COMMON_BLOCK => (Kind::CommonBlock, &[Id(Scope), Id(Declaration), Id(Name), Id(File), Number(Line)]),
        md::OBJC_PROPERTY => (Kind::ObjCProperty, &[
            Id(Name), Id(File), Number(Line), Id(Setter), Id(Getter), Number(Attributes), Id(Type),
        ]),
        md::GENERIC => (Kind::Generic, &[Number(Tag), Unused, Id(Header)]),
        md::ASSIGN_ID => (Kind::AssignId, &[]),
        _ => return None,
    })
}

/// The code, the flags and the columns of a node's record in LLVM 16. `None` as for [`layout_3_7`].
pub fn layout_16(kind: Kind) -> Option<(u32, u64, &'static [Column])> {
    let (code, flags, columns) = match kind {
        Kind::LocalVariable => (md::LOCAL_VARIABLE, 2, 9),
        Kind::LexicalBlock => (md::LEXICAL_BLOCK, 0, 4),
        Kind::LexicalBlockFile => (md::LEXICAL_BLOCK_FILE, 0, 3),
        Kind::Subprogram => (md::SUBPROGRAM, 2 | 4, 19),
        Kind::BasicType => (md::BASIC_TYPE, 0, 6),
        Kind::DerivedType => (md::DERIVED_TYPE, 0, 13),
        Kind::CompositeType => (md::COMPOSITE_TYPE, 2, 21),
        Kind::StringType => (md::STRING_TYPE, 0, 8),
        Kind::SubroutineType => (md::SUBROUTINE_TYPE, 2, 3),
        Kind::Subrange => (md::SUBRANGE, 2 << 1, 4),
        Kind::GenericSubrange => (md::GENERIC_SUBRANGE, 0, 4),
        Kind::File => (md::FILE, 0, 5),
        Kind::CompileUnit => (md::COMPILE_UNIT, 0, 21),
        Kind::Namespace => (md::NAMESPACE, 0, 2),
        Kind::TemplateTypeParameter => (md::TEMPLATE_TYPE, 0, 3),
        Kind::TemplateValueParameter => (md::TEMPLATE_VALUE, 0, 5),
        Kind::GlobalVariable => (md::GLOBAL_VARIABLE, 2 << 1, 12),
        Kind::GlobalVariableExpression => (md::GLOBAL_VARIABLE_EXPRESSION, 0, 2),
        Kind::ImportedEntity => (md::IMPORTED_ENTITY, 0, 7),
        Kind::Label => (md::LABEL, 0, 4),
        Kind::Module => (md::MODULE, 0, 8),
        Kind::Macro => (md::MACRO, 0, 4),
        Kind::MacroFile => (md::MACRO_FILE, 0, 4),
        Kind::CommonBlock => (md::COMMON_BLOCK, 0, 5),
        Kind::ObjCProperty => (md::OBJC_PROPERTY, 0, 7),
        Kind::AssignId => (md::ASSIGN_ID, 0, 0),
        _ => return None,
    };
    Some((code, flags, &layout(code, flags, columns + 1)?.1[..columns]))
}

/// The code and the columns of a node's record in LLVM 3.7, which checks its length. `None` for a
/// kind that it lacks, or whose record has no columns.
pub fn layout_3_7(kind: Kind) -> Option<(u32, &'static [Column])> {
    let (code, columns) = match kind {
        Kind::Subrange => (md::SUBRANGE, 2),
        Kind::Enumerator => (md::ENUMERATOR, 2),
        Kind::BasicType => (md::BASIC_TYPE, 5),
        Kind::File => (md::FILE, 2),
        Kind::DerivedType => (md::DERIVED_TYPE, 11),
        Kind::CompositeType => (md::COMPOSITE_TYPE, 15),
        Kind::SubroutineType => (md::SUBROUTINE_TYPE, 2),
        Kind::CompileUnit => (md::COMPILE_UNIT, 14),
        Kind::Subprogram => (md::SUBPROGRAM, 18),
        Kind::LexicalBlock => (md::LEXICAL_BLOCK, 4),
        Kind::LexicalBlockFile => (md::LEXICAL_BLOCK_FILE, 3),
        Kind::Namespace => (md::NAMESPACE, 4),
        Kind::TemplateTypeParameter => (md::TEMPLATE_TYPE, 2),
        Kind::TemplateValueParameter => (md::TEMPLATE_VALUE, 4),
        Kind::GlobalVariable => (md::GLOBAL_VARIABLE, 10),
        Kind::LocalVariable => (md::LOCAL_VARIABLE, 8),
        Kind::ImportedEntity => (md::IMPORTED_ENTITY, 5),
        _ => return None,
    };
    Some((code, &layout(code, 0, columns + 1)?.1[..columns]))
}
