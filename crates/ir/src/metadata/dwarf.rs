//! The numbers of DWARF and of LLVM's debug-info flags, with their names in text.

/// A family of named numbers, such as `DW_TAG_*`. A number without a name is written as a number.
#[derive(Debug)]
pub struct Names {
    /// What every name starts with.
    pub prefix: &'static str,
    /// Each run is a first number, and the names from there on, separated by spaces. `-` skips one.
    runs: &'static [(u64, &'static str)],
}

impl Names {
    /// Each number with its name, without the prefix.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &'static str)> {
        let all = self.runs.iter().flat_map(|&(first, names)| (first..).zip(names.split(' ')));
        all.filter(|entry| entry.1 != "-")
    }

    /// The number of a name, which includes the prefix.
    pub fn number(&self, name: &str) -> Option<u64> {
        let name = name.strip_prefix(self.prefix)?;
        self.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    /// The name without the prefix. `None` too if versions of LLVM disagree on it.
    pub fn name(&self, number: u64) -> Option<&'static str> {
        let mut names = self.iter().filter(|entry| entry.0 == number);
        names.next().filter(|_| names.next().is_none()).map(|entry| entry.1)
    }
}

macro_rules! names {
    ($($table:ident = $prefix:literal { $($first:expr => $names:literal,)* })*) => {
        $(#[doc = concat!("The names and numbers of `", stringify!($table), "`, which start with \"", $prefix, "\".")]
        pub const $table: &Names = &Names { prefix: $prefix, runs: &[$(($first, $names),)*] };)*
    };
}

names! {
    TAGS = "DW_TAG_" {
        0x01 => "array_type class_type entry_point enumeration_type formal_parameter - - imported_declaration",
        0x0A => "label lexical_block - member - pointer_type reference_type compile_unit string_type",
        0x13 => "structure_type - subroutine_type typedef union_type unspecified_parameters variant",
        0x1A => "common_block common_inclusion inheritance inlined_subroutine module ptr_to_member_type",
        0x20 => "set_type subrange_type with_stmt access_declaration base_type catch_block const_type",
        0x27 => "constant enumerator file_type friend namelist namelist_item packed_type subprogram",
        0x2F => "template_type_parameter template_value_parameter thrown_type try_block variant_part",
        0x34 => "variable volatile_type dwarf_procedure restrict_type interface_type namespace",
        0x3A => "imported_module unspecified_type partial_unit imported_unit - condition shared_type",
        0x41 => "type_unit rvalue_reference_type template_alias coarray_type generic_subrange",
        0x46 => "dynamic_type atomic_type call_site call_site_parameter skeleton_unit immutable_type",
        0x100 => "auto_variable arg_variable",
        0x4106 => "GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack",
        0x4200 => "APPLE_property",
        0x4300 => "LLVM_ptrauth_type",
        0x6000 => "LLVM_annotation",
    }
    ENCODINGS = "DW_ATE_" {
        0x01 => "address boolean complex_float float signed signed_char unsigned unsigned_char",
        0x09 => "imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed",
        0x0F => "decimal_float UTF UCS ASCII",
    }
    LANGUAGES = "DW_LANG_" {
        0x01 => "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99",
        0x0D => "Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell",
        0x19 => "C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14",
        0x22 => "Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal - C_plus_plus_17",
        0x2B => "C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES",
        0x36 => "HLSL OpenCL_CPP CPP_for_OpenCL SYCL - - - Metal - - Ruby Move Hylo",
        0x8001 => "Mips_Assembler",
    }
    LANGUAGE_NAMES = "DW_LNAME_" {
        0x01 => "Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin",
        0x0F => "Modula2 Modula3 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust",
        0x1A => "Swift UPC Zig Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL",
        0x26 => "Ruby Move Hylo - - - Metal",
    }
    CONVENTIONS = "DW_CC_" {
        0x01 => "normal program nocall pass_by_reference pass_by_value",
        0xB0 => "BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn",
        0xB5 => "BORLAND_thiscall BORLAND_fastcall",
        0xC0 => "LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc",
        0xC6 => "LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll",
        0xC7 => "LLVM_OpenCLKernel",
    }
    OPERATIONS = "DW_OP_" {
        0x06 => "deref",
        0x10 => "constu consts dup drop over pick swap rot xderef abs and div minus mod mul neg not or",
        0x22 => "plus plus_uconst shl shr shra xor bra eq ge gt le lt ne skip",
        0x30 => "lit0 lit1 lit2 lit3 lit4 lit5 lit6 lit7 lit8 lit9 lit10 lit11 lit12 lit13 lit14 lit15",
        0x40 => "lit16 lit17 lit18 lit19 lit20 lit21 lit22 lit23 lit24 lit25 lit26 lit27 lit28 lit29",
        0x4E => "lit30 lit31",
        0x9F => "stack_value implicit_pointer addrx constx entry_value const_type regval_type deref_type",
        0x1000 => "LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer",
        0x1005 => "LLVM_arg LLVM_extract_bits_sext LLVM_extract_bits_zext",
        0x03 => "addr",
        0x08 => "const1u const1s const2u const2s const4u const4s const8u const8s",
        0x50 => "reg0 reg1 reg2 reg3 reg4 reg5 reg6 reg7 reg8 reg9 reg10 reg11 reg12 reg13 reg14 reg15",
        0x60 => "reg16 reg17 reg18 reg19 reg20 reg21 reg22 reg23 reg24 reg25 reg26 reg27 reg28 reg29",
        0x6E => "reg30 reg31 breg0 breg1 breg2 breg3 breg4 breg5 breg6 breg7 breg8 breg9 breg10 breg11",
        0x7C => "breg12 breg13 breg14 breg15 breg16 breg17 breg18 breg19 breg20 breg21 breg22 breg23",
        0x88 => "breg24 breg25 breg26 breg27 breg28 breg29 breg30 breg31",
        0x90 => "regx fbreg bregx piece deref_size xderef_size nop push_object_address call2 call4",
        0x9A => "call_ref form_tls_address call_frame_cfa bit_piece implicit_value",
        0xA7 => "xderef_type convert reinterpret",
    }
    VIRTUALITIES = "DW_VIRTUALITY_" { 0 => "none virtual pure_virtual", }
    MACRO_KINDS = "DW_MACINFO_" { 1 => "define undef start_file end_file", }
    ENUM_KINDS = "DW_APPLE_ENUM_KIND_" { 0 => "Closed Open", }
    CHECKSUM_KINDS = "CSK_" { 1 => "MD5 SHA1 SHA256", }
    EMISSION_KINDS = "" { 0 => "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly", }
    NAME_TABLE_KINDS = "" { 0 => "Default GNU None Apple", }
    FIXED_POINT_KINDS = "" { 0 => "Binary Decimal Rational", }
    // A flag of several bits comes before the flags that it is made of.
    FLAGS = "DIFlag" {
        3 => "Public", 0 => "Zero Private Protected", 36 => "IndirectVirtualBase", 1 << 2 => "FwdDecl",
        1 << 3 => "AppleBlock", 1 << 4 => "ReservedBit4", 1 << 4 => "BlockByrefStruct", 1 << 5 => "Virtual",
        1 << 6 => "Artificial", 1 << 7 => "Explicit", 1 << 8 => "Prototyped", 1 << 9 => "ObjcClassComplete",
        1 << 10 => "ObjectPointer", 1 << 11 => "Vector", 1 << 12 => "StaticMember",
        1 << 13 => "LValueReference", 1 << 14 => "RValueReference", 1 << 15 => "ExportSymbols",
        3 << 16 => "VirtualInheritance", 1 << 16 => "SingleInheritance", 2 << 16 => "MultipleInheritance",
        1 << 18 => "IntroducedVirtual", 1 << 19 => "BitField", 1 << 20 => "NoReturn",
        1 << 22 => "TypePassByValue", 1 << 23 => "TypePassByReference", 1 << 24 => "EnumClass",
        1 << 25 => "Thunk", 1 << 26 => "NonTrivial", 1 << 27 => "BigEndian", 1 << 28 => "LittleEndian",
        1 << 29 => "AllCallsDescribed", 1 << 30 => "NameIsSimplified",
    }
    SUBPROGRAM_FLAGS = "DISPFlag" {
        0 => "Zero Virtual PureVirtual", 1 << 2 => "LocalToUnit", 1 << 3 => "Definition",
        1 << 4 => "Optimized", 1 << 5 => "Pure", 1 << 6 => "Elemental", 1 << 7 => "Recursive",
        1 << 8 => "MainSubprogram", 1 << 9 => "Deleted", 1 << 11 => "ObjCDirect",
    }
}

macro_rules! numbers {
    ($($(#[$doc:meta])* $module:ident { $($name:ident = $number:expr),* $(,)? })*) => {
        $($(#[$doc])* pub mod $module {
            $(#[doc = concat!("`", stringify!($name), "` of this family.")] pub const $name: u64 = $number;)*
        })*
    };
}

numbers! {
    /// `DW_OP_*`
    op {
        DEREF = 0x06, CONSTU = 0x10, CONSTS = 0x11, DUP = 0x12, SWAP = 0x16, XDEREF = 0x18, AND = 0x1A,
        DIV = 0x1B, MINUS = 0x1C, MOD = 0x1D, MUL = 0x1E, NEG = 0x1F, NOT = 0x20, OR = 0x21, PLUS = 0x22,
        PLUS_UCONST = 0x23, SHL = 0x24, SHR = 0x25, SHRA = 0x26, XOR = 0x27, EQ = 0x29, NE = 0x2E,
        LIT0 = 0x30, LIT31 = 0x4F,
        BREG0 = 0x70, BREG31 = 0x8F, REGX = 0x90, BREGX = 0x92, DEREF_SIZE = 0x94, BIT_PIECE = 0x9D,
        STACK_VALUE = 0x9F, LLVM_FRAGMENT = 0x1000, LLVM_CONVERT = 0x1001, LLVM_TAG_OFFSET = 0x1002,
        LLVM_ENTRY_VALUE = 0x1003, LLVM_IMPLICIT_POINTER = 0x1004, LLVM_ARG = 0x1005,
        LLVM_EXTRACT_BITS_SEXT = 0x1006, LLVM_EXTRACT_BITS_ZEXT = 0x1007,
    }
    /// `DW_TAG_*`
    tag {
        ARRAY = 0x01, CLASS = 0x02, ENUMERATION = 0x04, MEMBER = 0x0D, POINTER = 0x0F, REFERENCE = 0x10,
        STRUCTURE = 0x13, TYPEDEF = 0x16, UNION = 0x17, INHERITANCE = 0x1C, PTR_TO_MEMBER = 0x1F,
        BASE_TYPE = 0x24, CONST = 0x26, FRIEND = 0x2A, TEMPLATE_VALUE_PARAMETER = 0x30, VARIANT_PART = 0x33,
        VARIABLE = 0x34,
        VOLATILE = 0x35, RESTRICT = 0x37, UNSPECIFIED_TYPE = 0x3B, RVALUE_REFERENCE = 0x42,
        TEMPLATE_ALIAS = 0x43, ATOMIC = 0x47, IMMUTABLE = 0x4B, AUTO_VARIABLE = 0x100, ARG_VARIABLE = 0x101,
    }
    /// `DW_ATE_*`
    encoding {
        ADDRESS = 1, BOOLEAN = 2, FLOAT = 4, SIGNED = 5, SIGNED_CHAR = 6, UNSIGNED = 7, UNSIGNED_CHAR = 8,
        UTF = 0x10,
    }
    /// `DIFlag*`
    flag {
        ACCESS = 3, FWD_DECL = 1 << 2, VIRTUAL = 1 << 5, ARTIFICIAL = 1 << 6, EXPLICIT = 1 << 7,
        PROTOTYPED = 1 << 8, OBJECT_POINTER = 1 << 10, VECTOR = 1 << 11, STATIC_MEMBER = 1 << 12,
        LVALUE_REFERENCE = 1 << 13, RVALUE_REFERENCE = 1 << 14, BIT_FIELD = 1 << 19,
        PASS_BY_VALUE = 1 << 22, PASS_BY_REFERENCE = 1 << 23, ENUM_CLASS = 1 << 24,
    }
    /// `DISPFlag*`
    subprogram_flag { LOCAL_TO_UNIT = 1 << 2, DEFINITION = 1 << 3, OPTIMIZED = 1 << 4 }
}
