//! Turns a call of `printf` into a message for the log.

use throughline_ir::edit::Editor;
use throughline_ir::{CastOp, Error, Flags, FloatKind, Inst, IntPredicate, Op, Result, Type, Value};

use super::LONGEST_FIELD;
use super::catalog::{Catalog, Part};
use super::field::Layout;
use super::strings::{Choice, Literal};
use super::write::{Buffer, Item, length_of};
use crate::formula::{self, Code, Outcome, Term};
use crate::passes::dce;
use crate::source::builtins::format::{self, Class, Conversion, Count, Piece};

/// A message, as its format is matched with the arguments of a call.
#[derive(Default)]
struct Message<'c> {
    parts: Vec<Part>,
    /// What is known to come after the parts.
    text: Vec<u8>,
    items: Vec<Item<'c>>,
    /// The first conversion that is printed as it is spelled.
    misfit: Option<String>,
}

impl<'c> Message<'c> {
    fn new(format: &[u8], mut arguments: &[Term<'c>]) -> Self {
        let mut message = Self::default();
        for piece in format::pieces(format) {
            let misfit = match piece {
                Piece::Text(text) => {
                    message.text.extend(text);
                    continue;
                }
                Piece::Malformed(spelling) => spelling,
                Piece::Conversion(conversion, spelling) => {
                    let own;
                    (own, arguments) = arguments.split_at(arguments.len().min(conversion.stars() + 1));
                    match message.add_field(conversion, spelling, own) {
                        Some(()) => continue,
                        None => spelling,
                    }
                }
            };
            message.text.extend(misfit);
            message.misfit.get_or_insert_with(|| String::from_utf8_lossy(misfit).into_owned());
        }
        message.end_text();
        message
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.parts.push(Part::Text(String::from_utf8_lossy(&std::mem::take(&mut self.text)).into_owned()));
        }
    }

    /// `None` if the arguments do not suit the conversion.
    fn add_field(&mut self, conversion: Conversion, spelling: &[u8], arguments: &[Term<'c>]) -> Option<()> {
        let (&value, stars) = arguments.split_last().filter(|(_, stars)| stars.len() == conversion.stars())?;
        let code = value.code;
        let fits = match conversion.class {
            Class::Signed | Class::Unsigned | Class::Character => value.is_int(),
            Class::Float => value.is_float() && value.width() <= 64,
            Class::String => value.is_pointer(),
            Class::Pointer => value.is_pointer() || value.is_int(),
        };
        let are_counts = stars.iter().all(|star| star.is_int() && star.lane_count() == 1);
        (fits && are_counts && value.lane_count() == conversion.lanes.unwrap_or(1)).then_some(())?;

        let is_known = conversion.class == Class::String && stars.is_empty();
        if let Some(literal) = is_known.then(|| code.ask(|build| Literal::at(build.edit, value.value))).flatten() {
            Layout::new(conversion, &mut std::iter::empty())?.put_string(&mut self.text, &literal.text);
            return Some(());
        }
        let stars: Vec<Term> = stars.iter().map(|star| star.resize(Type::I32, true)).collect();
        self.items.extend(stars.iter().copied().map(Item::Word));
        let bits = match conversion.class {
            Class::String => {
                // A negative precision is none, and as an unsigned number it is large enough.
                let most = match conversion.precision {
                    Some(Count::Argument) => stars[stars.len() - 1],
                    Some(Count::Stated(most)) => code.i32(most),
                    None => code.i32(u32::MAX),
                };
                self.add_string(value, most)
            }
            Class::Float => self.add_bits(as_printed(value).bits()),
            Class::Pointer if value.is_pointer() => self.add_bits(code.term(|build| {
                let bits = build.edit.module.bits_of(build.type_of(value.value));
                let ty = build.types().int(bits as u32);
                build.cast(CastOp::PtrToInt, value.value, ty)
            })),
            Class::Signed | Class::Unsigned | Class::Character | Class::Pointer => {
                // C makes an `int` of a narrower argument, and takes an `int` where nothing else is said.
                let given = if conversion.lanes.is_some() { value.width().max(8) } else { value.width().max(32) };
                let is_whole = conversion.lanes.is_some() || conversion.class == Class::Pointer;
                let bits = conversion.bits.map_or(if is_whole { 64 } else { 32 }, i128::from).min(given);
                let is_signed = conversion.class == Class::Signed && value.width() > 1;
                self.add_bits(value.resize(value.ints((bits as u32).next_power_of_two().into()), is_signed))
            }
        };
        self.end_text();
        self.parts.push(Part::Field { format: String::from_utf8_lossy(spelling).into_owned(), bits });
        Some(())
    }

    /// Adds a word for each lane, or two. Gives the width of a lane.
    fn add_bits(&mut self, value: Term<'c>) -> u32 {
        let code = value.code;
        for lane in value.lanes() {
            // A constant is split here, so that a device without wide numbers can print it.
            let words = match (lane.width(), lane.constant()) {
                (64, Some(bits)) => [bits as u32, (bits >> 32) as u32].map(|word| code.i32(word))[..].into(),
                (64, None) => lane.bitcast(code.ask(|build| build.types().vector(Type::I32, 2))).lanes(),
                _ => lane.resize(Type::I32, false).lanes(),
            };
            self.items.extend(words.into_iter().map(Item::Word));
        }
        value.width() as u32
    }

    fn add_string(&mut self, string: Term<'c>, most: Term<'c>) -> u32 {
        let code = string.code;
        let null = code.zero(string.ty());
        if string.value == null.value {
            self.items.push(Item::Word(code.i32(0)));
            return 8;
        }
        let is_null = code.term(|build| build.icmp(IntPredicate::Eq, string.value, null.value));
        let count = length_of(string, most.unless(is_null, 0));
        self.items.extend([Item::Word(count), Item::Bytes { start: string, count }]);
        8
    }
}

/// C makes a `double` of each `float` that it passes, which a device may not have.
fn as_printed(value: Term) -> Term {
    let narrow = value.code.term(|build| match build.edit.op_of(value.value) {
        Some(Op::Cast(CastOp::FpExt)) => build.edit.operand(value.value.inst(), 0),
        _ => value.value,
    });
    if narrow.float_kind() == Some(FloatKind::BFloat) { narrow.refloat(narrow.shaped(Type::F32)) } else { narrow }
}

fn has_long_field(format: &[u8]) -> bool {
    let is_long = |count: Option<Count>| matches!(count, Some(Count::Stated(count)) if count > LONGEST_FIELD);
    format::pieces(format).any(|piece| match piece {
        Piece::Conversion(it, _) => is_long(it.width) || (it.class != Class::String && is_long(it.precision)),
        Piece::Text(_) | Piece::Malformed(_) => false,
    })
}

/// Makes a call write to the log that `buffer` reaches. As in OpenCL, it gives 0, or -1 if the message is lost.
/// There is a warning if the arguments do not suit the format.
pub(crate) fn lower_to_log(
    edit: &mut Editor,
    call: Inst,
    catalog: &mut Catalog,
    buffer: impl for<'c> FnOnce(Code<'c>) -> Buffer<'c>,
) -> Result<Option<Error>> {
    let arguments = edit.copy_arguments(call);
    let Some(formats) = arguments.first().and_then(|&format| Choice::of(edit, format)) else {
        return Err(edit.unsupported(call, "the format of `printf` must be a constant string, or one of several"));
    };
    if formats.literals().iter().any(|format| has_long_field(&format.text)) {
        return Err(edit.limit(call, format!("a width or a precision in this format is more than {LONGEST_FIELD}")));
    }
    let numbers: Vec<Value> = (0..formats.literals().len() as u32).map(|number| edit.module.i32(number)).collect();
    let chosen = formats.among(edit, &numbers);
    let mut misfit = None;
    let location = edit.locate(call, Error::invalid(""));
    let outcome = formula::replace(edit, call, Flags::empty(), |call| {
        let code = call.code;
        let buffer = buffer(code);
        let mut is_written = code.int(Type::I1, 0);
        for (format, &number) in formats.literals().iter().zip(&numbers) {
            let is_chosen = Term { value: chosen, code }.equals(Term { value: number, code });
            [is_written] = code.when(is_chosen, [is_written], || {
                let message = Message::new(&format.text, &call.arguments[1..]);
                misfit = misfit.take().or(message.misfit);
                [buffer.append(catalog.add(message.parts), &message.items)]
            });
        }
        Some(if call.ty == Type::VOID { is_written } else { (!is_written).resize(call.ty, true) })
    });
    if outcome != Outcome::Replaced {
        return Err(location.reworded(|_| "this call of `printf` has the wrong types".to_owned()));
    }
    dce::erase_unused(edit, &arguments);
    Ok(misfit.map(|spelling| {
        location
            .reworded(|_| format!("`{spelling}` in this format has no argument that suits it, and is printed as it is"))
    }))
}
