//! Short forms for the records that debug info adds to code: locations, and calls of `llvm.dbg.*`.
//!
//! They are most of a function's bits, and fields of a fixed width are quicker to write. DXIL does without them.

use super::instructions::EXPLICIT_TYPE;
use super::stream::Encoding::{self, Fixed, Literal, Variable};
use super::{Era, Writer};
use crate::bitcode::{block, code};

const LOCATION: u32 = 0;
const LINE_BITS: u32 = 18;
const COLUMN_BITS: u32 = 8;

const DEBUG_CALL: u32 = 1;
/// No attributes, the markers, the signature and the callee. Each argument is a distance that wraps round.
const DEBUG_CALL_FORM: [Encoding; 8] = [
    Literal(code::CALL),
    Literal(0),
    Literal(EXPLICIT_TYPE as u32),
    Variable,
    Variable,
    Fixed(32),
    Fixed(32),
    Fixed(32),
];

impl Writer<'_> {
    #[inline(always)]
    fn location_form(&self) -> [Encoding; 5] {
        // The ids are stored plus one.
        let node = Fixed((self.ids.metadata.items.len() | 1).ilog2() + 1);
        [Literal(code::LOCATION), Fixed(LINE_BITS), Fixed(COLUMN_BITS), node, node]
    }

    pub(super) fn define_abbreviations(&mut self) {
        if self.era == Era::Modern {
            self.stream.define_abbreviations(block::FUNCTION, &[&self.location_form(), &DEBUG_CALL_FORM]);
        }
    }

    #[inline(always)]
    pub(super) fn location_record(&mut self, fields @ [line, column, ..]: [u64; 4]) {
        if self.era == Era::Modern && line >> LINE_BITS == 0 && column >> COLUMN_BITS == 0 {
            self.stream.abbreviated(LOCATION, &self.location_form(), fields);
        } else {
            self.stream.record(code::LOCATION, &fields);
        }
    }

    /// Writes the operands that have been gathered as a call of `llvm.dbg.*`.
    pub(super) fn finish_debug_call(&mut self) {
        match <[u64; DEBUG_CALL_FORM.len() - 1]>::try_from(&self.record[..]) {
            Ok(operands) if self.era == Era::Modern => {
                self.stream.abbreviated(DEBUG_CALL, &DEBUG_CALL_FORM, operands);
                self.record.clear();
            }
            _ => self.finish_record(code::CALL),
        }
    }
}
