//! Calls of `memcpy`, `memmove` and `memset`.

use smallvec::SmallVec;

use super::Intrinsic;
use crate::edit::Builder;
use crate::{Align, AttributeValue, Body, Inst, Module, Op, Slot, Type, Value};

/// The `align` attribute of an argument of a call, or 1.
pub fn argument_align(module: &Module, body: &Body, call: Inst, position: usize) -> Align {
    let Op::Call { site, .. } = body[call].op else { return Align::ONE };
    match module.attribute(module.call_sites[site].attributes, Slot::Param(position), "align") {
        Some(AttributeValue::Int(bytes)) => Align::new(bytes).max(Align::ONE),
        _ => Align::ONE,
    }
}

impl Intrinsic {
    /// Adds a call of `memcpy`, or of `memset` if `source` is a byte. Each address has this alignment.
    pub fn call_on_memory(self, build: &mut Builder, target: Value, source: Value, bytes: u64, align: Align) {
        let [target, source] = [target, source].map(|side| build.pointer_as(side, Type::I8));
        let arguments = [target, source, build.int(Type::I32, bytes), build.module().bool(false)];
        let addresses = if self == Self::Memset { 1 } else { 2 };
        let mut overloads: SmallVec<[Type; 3]> =
            arguments[..addresses].iter().map(|&side| build.type_of(side)).collect();
        overloads.push(Type::I32);
        let call = build.intrinsic(self.name(), &overloads, Type::VOID, &arguments).inst();
        if let Op::Call { site, bundled } = build.edit[call].op {
            let module = build.module();
            let align = align.bytes().map(AttributeValue::Int);
            let mut info = module.call_sites[site];
            for position in 0..addresses {
                info.attributes = module.with_attribute(info.attributes, Slot::Param(position), "align", align);
            }
            let site = module.call_sites.intern(info);
            build.edit.set_op(call, Op::Call { site, bundled });
        }
    }
}

/// A call of `memcpy`, `memmove` or `memset`.
pub struct MemoryCall {
    /// The address that is written.
    pub target: Value,
    /// An address, or the byte to fill with.
    pub source: Value,
    /// In bytes.
    pub length: Value,
    /// At least 1.
    pub target_align: Align,
    /// At least 1. For a fill, it is the target's.
    pub source_align: Align,
    /// Whether it is a `memset`.
    pub is_fill: bool,
    /// It may not be removed or merged.
    pub volatile: bool,
    /// The bytes that each access must move, if the elements are atomic.
    pub element: Option<u64>,
}

impl MemoryCall {
    /// Takes apart a call of `intrinsic`, in the form of any LLVM.
    pub fn read(module: &Module, body: &Body, call: Inst, intrinsic: Intrinsic) -> Self {
        let arguments = body.arguments(call);
        let is_fill = matches!(intrinsic, Intrinsic::Memset | Intrinsic::AtomicMemset);
        let is_atomic = !matches!(intrinsic, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset);
        let element = module.as_u64(arguments[3]).filter(|&bytes| is_atomic && matches!(bytes, 1 | 2 | 4 | 8));
        // Before LLVM 7, an argument gives one alignment for both sides.
        let shared = module.as_u64(arguments[3]).filter(|_| arguments.len() == 5).map_or(Align::ONE, Align::new);
        let [target_align, source_align] =
            [0, usize::from(!is_fill)].map(|position| argument_align(module, body, call, position).max(shared));
        let volatile = !is_atomic && !module.is_zero(arguments[arguments.len() - 1]);
        let target = arguments[0];
        let source = arguments[1];
        let length = arguments[2];
        Self { target, source, length, target_align, source_align, is_fill, volatile, element }
    }
}
