//! The numbers of LLVM's bitcode, which its reader and its writer share.

pub mod nodes;

use crate::{BinaryOp, Linkage};

pub const MAGIC: &[u8; 4] = b"BC\xC0\xDE";

/// The characters that an abbreviation can store in six bits.
pub const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

macro_rules! numbers {
    ($($(#[$doc:meta])* $module:ident { $($name:ident = $number:expr),* $(,)? })*) => {
        $($(#[$doc])* pub mod $module { $(pub const $name: u32 = $number;)* })*
    };
}

numbers! {
    /// The abbreviation ids that every block has.
    entry { END_BLOCK = 0, ENTER_BLOCK = 1, DEFINE_ABBREVIATION = 2, UNABBREVIATED = 3 }
    block {
        INFO = 0, MODULE = 8, ATTRIBUTES = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        IDENTIFICATION = 13, SYMBOLS = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, BUNDLE_TAGS = 21,
        METADATA_KINDS = 22, STRING_TABLE = 23, SYNC_SCOPES = 26,
    }
    module {
        VERSION = 1, TRIPLE = 2, LAYOUT = 3, ASM = 4, SECTION = 5, VARIABLE = 7, FUNCTION = 8, OLD_ALIAS = 9,
        GC = 11, COMDAT = 12, ALIAS = 14, SOURCE_FILENAME = 16, IFUNC = 18,
    }
    attribute { LIST = 2, GROUP = 3 }
    symbol { VALUE = 1, BLOCK = 2, FUNCTION = 3 }
    ty {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, POINTER = 8, HALF = 10,
        ARRAY = 11, VECTOR = 12, X86_FP80 = 13, FP128 = 14, PPC_FP128 = 15, METADATA = 16, LITERAL_STRUCT = 18,
        NAME = 19, NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22, BFLOAT = 23, OPAQUE_POINTER = 25, TARGET = 26,
        BYTE = 27,
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        C_STRING = 9, BINARY = 10, CAST = 11, OLD_GEP = 12, SELECT = 13, EXTRACT_ELEMENT = 14,
        INSERT_ELEMENT = 15, SHUFFLE = 16, COMPARE = 17, ASM_1 = 18, RESIZING_SHUFFLE = 19, INBOUNDS_GEP = 20,
        BLOCK_ADDRESS = 21, DATA = 22, ASM_2 = 23, GEP_WITH_RANGE_INDEX = 24, UNARY = 25, POISON = 26,
        ASM_3 = 28, ASM = 30, GEP_WITH_RANGE = 31, GEP = 32, BYTE = 35, WIDE_BYTE = 36,
    }
    md {
        STRING = 1, VALUE = 2, NODE = 3, NAME = 4, DISTINCT_NODE = 5, KIND = 6, LOCATION = 7, NAMED_NODE = 10,
        ATTACHMENT = 11, GENERIC = 12, SUBRANGE = 13, ENUMERATOR = 14, BASIC_TYPE = 15, FILE = 16,
        DERIVED_TYPE = 17, COMPOSITE_TYPE = 18, SUBROUTINE_TYPE = 19, COMPILE_UNIT = 20, SUBPROGRAM = 21,
        LEXICAL_BLOCK = 22, LEXICAL_BLOCK_FILE = 23, NAMESPACE = 24, TEMPLATE_TYPE = 25, TEMPLATE_VALUE = 26,
        GLOBAL_VARIABLE = 27, LOCAL_VARIABLE = 28, EXPRESSION = 29, OBJC_PROPERTY = 30, IMPORTED_ENTITY = 31,
        MODULE = 32, MACRO = 33, MACRO_FILE = 34, STRINGS = 35, GLOBAL_ATTACHMENT = 36,
        GLOBAL_VARIABLE_EXPRESSION = 37, INDEX_OFFSET = 38, INDEX = 39, LABEL = 40, STRING_TYPE = 41,
        COMMON_BLOCK = 44, GENERIC_SUBRANGE = 45, ARG_LIST = 46, ASSIGN_ID = 47, SUBRANGE_TYPE = 48,
        FIXED_POINT_TYPE = 49,
    }
    /// The records of a function's body.
    code {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8, RET = 10,
        BR = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20, VA_ARG = 23,
        EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BR = 31, SAME_LOCATION = 33,
        CALL = 34, LOCATION = 35, FENCE = 36, OLD_RMW = 38, RESUME = 39, OLD_LANDING_PAD = 40,
        ATOMIC_LOAD = 41, GEP = 43, STORE = 44, ATOMIC_STORE = 45, CMPXCHG = 46, LANDING_PAD = 47,
        CLEANUP_RET = 48, CATCH_RET = 49, CATCH_PAD = 50, CLEANUP_PAD = 51, CATCH_SWITCH = 52, BUNDLE = 55,
        UNARY = 56, CALL_BR = 57, FREEZE = 58, RMW = 59, BLOCK_ADDRESS_USERS = 60, DEBUG_VALUE = 61,
        DEBUG_DECLARE = 62, DEBUG_ASSIGN = 63, DEBUG_SIMPLE_VALUE = 64, DEBUG_LABEL = 65,
        DEBUG_DECLARE_VALUE = 66,
    }
}

/// Each operation on integers by its number, with the operation on floats that shares the number.
pub const BINARY_OPS: [(BinaryOp, Option<BinaryOp>); 13] = {
    use BinaryOp::*;
    [
        (Add, Some(FAdd)),
        (Sub, Some(FSub)),
        (Mul, Some(FMul)),
        (UDiv, None),
        (SDiv, Some(FDiv)),
        (URem, None),
        (SRem, Some(FRem)),
        (Shl, None),
        (LShr, None),
        (AShr, None),
        (And, None),
        (Or, None),
        (Xor, None),
    ]
};

/// By number. Where several numbers mean the same, the last of the weak kinds is today's.
pub const LINKAGES: [Linkage; 20] = {
    use Linkage::*;
    [
        External,
        Weak,
        Appending,
        Internal,
        LinkOnce,
        External,
        External,
        ExternWeak,
        Common,
        Private,
        WeakOdr,
        LinkOnceOdr,
        AvailableExternally,
        Private,
        Private,
        External,
        Weak,
        WeakOdr,
        LinkOnce,
        LinkOnceOdr,
    ]
};

/// The names of the attributes, by their numbers from 1.
const ATTRIBUTE_NAMES: &str = "align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin \
    nocapture noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone readonly \
    returned returns_twice signext alignstack ssp sspreq sspstrong sret sanitize_address sanitize_thread \
    sanitize_memory uwtable zeroext builtin cold optnone inalloca nonnull jumptable dereferenceable \
    dereferenceable_or_null convergent safestack argmemonly swiftself swifterror norecurse inaccessiblememonly \
    inaccessiblemem_or_argmemonly allocsize writeonly speculatable strictfp sanitize_hwaddress nocf_check \
    optforfuzzing shadowcallstack speculative_load_hardening immarg willreturn nofree nosync sanitize_memtag \
    preallocated nomerge null_pointer_is_valid noundef byref mustprogress nocallback hot noprofile vscale_range \
    swiftasync nosanitize_coverage elementtype disable_sanitizer_instrumentation nosanitize_bounds allocalign \
    allocptr allockind presplitcoroutine fn_ret_thunk_extern skipprofile memory nofpclass optdebug writable \
    coro_only_destroy_when_complete dead_on_unwind range sanitize_numerical_stability initializes hybrid_patchable \
    sanitize_realtime sanitize_realtime_blocking coro_elide_safe noext nodivergencesource sanitize_type captures \
    dead_on_return sanitize_alloc_token nocreateundeforpoison denormal_fpenv nooutline flatten noipa";

/// The name of each attribute, from the one with number 1 on.
pub fn attribute_names() -> impl Iterator<Item = &'static str> {
    ATTRIBUTE_NAMES.split(' ')
}

/// Reads a number that has its sign in the lowest bit.
#[inline]
pub fn decode_signed(word: u64) -> i64 {
    match word {
        1 => i64::MIN,
        _ if word & 1 == 0 => (word >> 1) as i64,
        _ => -((word >> 1) as i64),
    }
}

pub fn encode_signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sign_is_the_lowest_bit_and_minus_zero_is_the_least_number() {
        for (number, word) in [(0, 0), (3, 6), (-3, 7), (i64::MAX, u64::MAX - 1), (i64::MIN, 1)] {
            assert_eq!((encode_signed(number), decode_signed(word)), (word, number));
        }
    }

    #[test]
    fn attributes_have_llvms_numbers() {
        for (number, name) in [(1, "align"), (29, "sret"), (43, "convergent"), (68, "noundef"), (86, "memory")] {
            assert_eq!(attribute_names().nth(number - 1), Some(name));
        }
    }
}
