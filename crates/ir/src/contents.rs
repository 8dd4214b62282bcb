//! Which of the rarer constructs a body holds.
//!
//! Many steps look for something that most functions lack, and in a large module each such search reads all code
//! from main memory. So a reader notes what a body holds while that is still in the cache. The first edit forgets it.

use crate::{Body, CastOp, InstData, Op, Space, Types};

bitflags::bitflags! {
    /// Kinds of instructions, for [`Body::may_hold`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u8 {
        /// `call`
        const CALLS = 1;
        /// `freeze`
        const FREEZES = 1 << 1;
        /// `select`
        const SELECTS = 1 << 2;
        /// `addrspacecast`, or `alloca` outside of the default address space.
        const OTHER_SPACES = 1 << 3;
        /// `alloca` outside of the entry.
        const LATE_SLOTS = 1 << 4;
        /// `alloca` of a pointer, or a pointer that any instruction but `alloca` and `getelementptr` gives.
        const FREE_POINTERS = 1 << 5;
    }
}

impl Contents {
    pub(crate) fn of(body: &Body, types: &Types) -> Self {
        let mut found = Self::empty();
        for (_, data) in body.scan() {
            let when = |holds: bool, contents: Self| if holds { contents } else { Self::empty() };
            let pointers = || when(types.is_pointer(data.ty), Self::FREE_POINTERS);
            found |= match data.op {
                Op::Alloca { ty, .. } => {
                    when(types.space(data.ty) != Some(Space::DEFAULT), Self::OTHER_SPACES)
                        | when(data.block != body.first_block, Self::LATE_SLOTS)
                        | when(types.is_pointer(ty), Self::FREE_POINTERS)
                }
                Op::Store(_) | Op::Binary(_) | Op::Gep(_) | Op::Br | Op::CondBr => continue,
                Op::Call { .. } => Self::CALLS | pointers(),
                Op::Freeze => Self::FREEZES | pointers(),
                Op::Select => Self::SELECTS | pointers(),
                Op::Cast(CastOp::AddrSpaceCast) => Self::OTHER_SPACES | pointers(),
                _ => pointers(),
            };
        }
        found
    }
}

impl Body {
    /// False only if the body holds none of these.
    #[inline]
    pub fn may_hold(&self, contents: Contents) -> bool {
        !self.lacks.contains(contents)
    }

    /// [`Self::scan`], for a caller that wants only these. It may give other instructions too.
    #[inline]
    pub fn scan_for(&self, contents: Contents) -> impl Iterator<Item = (crate::Inst, &InstData)> {
        let len = if self.may_hold(contents) { self.insts.len() } else { 0 };
        self.insts.first(len).filter(|(_, data)| data.block.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_known_to_lack_things_only_until_it_is_edited() {
        let text = "define i32 @f(i32 %x) {\n br label %next\nnext:\n %slot = alloca ptr\n ret i32 %x\n}";
        let mut module = crate::read(text.as_bytes()).unwrap();
        let function = module.defined_functions()[0];
        let body = module.body(function).unwrap();
        assert_eq!(!body.lacks, Contents::LATE_SLOTS | Contents::FREE_POINTERS);
        assert_eq!(body.scan_for(Contents::FREEZES).count(), 0);
        assert_eq!(body.scan_for(Contents::FREEZES | Contents::LATE_SLOTS).count(), 3);

        let mut edit = module.edit(function);
        let slot = edit.all_insts().nth(1).unwrap();
        edit.set_op(slot, Op::Freeze);
        assert!(edit.scan_for(Contents::FREEZES).any(|(inst, _)| inst == slot));
    }
}
