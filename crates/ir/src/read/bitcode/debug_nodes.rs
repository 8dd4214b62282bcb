//! Debug-info nodes. A field that holds its default stays null, as when text leaves it out.

use super::constants::wide_integer;
use super::stream::Operands;
use super::{Reader, damaged};
use crate::bitcode::md;
use crate::bitcode::nodes::{Column, layout};
use crate::metadata::{Field, Kind, Md};
use crate::{Error, Result, legacy, truncate};

/// More than any kind has.
const FIELD_LIMIT: usize = 32;

impl Reader<'_> {
    #[inline]
    pub(super) fn debug_node(&mut self, code: u32, record: &[u64]) -> Result<Md> {
        let [flags, operands @ ..] = record else { return Err(damaged("a record is too short")) };
        let distinct = flags & 1 != 0;
        match (code, operands) {
            (md::LOCATION, &[line, column, scope, inlined_at, ref rest @ ..]) => {
                let links = [self.md_field(scope.wrapping_add(1))?, self.md_field(inlined_at)?];
                return Ok(self.location(distinct, [line, column], links, rest));
            }
            (md::LOCATION, _) => return Err(damaged("a record is too short")),
            (md::EXPRESSION, _) if flags >> 1 < 3 => {
                return Ok(self.module.metadata.expression(&legacy::upgrade_expression(operands, flags >> 1)));
            }
            (md::EXPRESSION, _) => return Ok(self.module.metadata.expression(operands)),
            _ => {}
        }
        let Some((kind, columns)) = layout(code, *flags, record.len()) else {
            return Err(Error::unsupported(format!(
                "the kind of metadata with the bitcode number {code} is not supported"
            )));
        };
        let mut fields = [Md::NULL; FIELD_LIMIT];
        let mut len = 0;
        for (&column, &operand) in columns.iter().zip(operands) {
            if let Some((field, value)) = self.column(column, operand)?
                && let Some(position) = kind.position(field)
            {
                fields[position] = value;
                len = len.max(position + 1);
            }
        }
        let node = self.module.metadata.add(kind, distinct, &fields[..len]);
        self.irregular_fields(kind, node, *flags, operands)?;
        Ok(node)
    }

    /// `rest` is the flag for implicit code, and the group and rank of the location's atom.
    #[inline(always)]
    pub(super) fn location(&mut self, distinct: bool, place: [u64; 2], links: [Md; 2], rest: &[u64]) -> Md {
        let metadata = &mut self.module.metadata;
        let line = metadata.int(place[0] as u32);
        let column = metadata.int(place[1] as u32);
        let fields = [line, column, links[0], links[1]];
        match rest {
            [] | [0] | [0, 0, 0] => metadata.add(Kind::Location, distinct, &fields),
            _ => self.long_location(distinct, fields, rest),
        }
    }

    #[inline(never)]
    fn long_location(&mut self, distinct: bool, [line, column, scope, call]: [Md; 4], rest: &[u64]) -> Md {
        let metadata = &mut self.module.metadata;
        let mut fields = [line, column, scope, call, Md::NULL, Md::NULL, Md::NULL];
        let mut len = 4;
        for (position, &number) in (4..fields.len()).zip(rest).filter(|entry| *entry.1 != 0) {
            fields[position] = metadata.int(number);
            len = position + 1;
        }
        metadata.add(Kind::Location, distinct, &fields[..len])
    }

    #[inline]
    fn column(&mut self, column: Column, operand: u64) -> Result<Option<(Field, Md)>> {
        let (field, number) = match column {
            Column::NumberOr(field, default) if operand != default => (field, operand.into()),
            // A count of 0 is not the same as none.
            Column::Signed(Field::Count) => (Field::Count, (operand as i64).into()),
            Column::NumberOr(..) | Column::Unused => return Ok(None),
            _ if operand == 0 => return Ok(None),
            Column::Id(field) => return Ok(Some((field, self.md_field(operand)?))),
            Column::Number(field) => (field, operand.into()),
            Column::Signed(field) => (field, (operand as i64).into()),
            Column::Rotated(field) => (field, ((operand >> 1) as i64 ^ -((operand & 1) as i64)).into()),
            Column::Optional(field) => (field, (operand - 1).into()),
            Column::Bound(field) | Column::Extent(field) => {
                let md = self.md_field(operand)?;
                match (column, md.as_value().and_then(|value| self.module.as_i64(value))) {
                    (_, None) => return Ok(Some((field, md))),
                    (Column::Bound(_), Some(number)) => (field, i128::from(number)),
                    (_, Some(0)) => return Ok(None),
                    (_, Some(number)) => (field, (number as u64).into()),
                }
            }
        };
        Ok(Some((field, self.module.metadata.int(number))))
    }

    /// The fields that lie in the flags, or take several operands.
    #[inline]
    fn irregular_fields(&mut self, kind: Kind, node: Md, flags: u64, operands: &[u64]) -> Result<()> {
        const NAMED_LANGUAGE: u64 = 1 << 63;
        let flag = flags & 2 != 0;
        match (kind, operands) {
            (Kind::Namespace, _) if flag => self.set_number(node, Field::ExportSymbols, 1),
            (Kind::Label, _) if flag => self.set_number(node, Field::IsArtificial, 1),
            (Kind::Enumerator, [first, _, words @ ..]) => {
                let (value, bits) = match flags & 4 {
                    0 => (self.module.metadata.as_int(self.module.metadata.get(node, Field::Value)).unwrap_or(0), 64),
                    _ => (wide_integer(words, *first), (*first).min(127) as u32),
                };
                self.set_number(node, Field::Value, if flag { truncate(value as u128, bits) as i128 } else { value });
                if flag {
                    self.set_number(node, Field::IsUnsigned, 1);
                }
            }
            (Kind::CompileUnit, [language, ..]) => {
                self.has_old_debug_info |= !self.module.metadata.get(node, Field::Subprograms).is_null();
                if language & NAMED_LANGUAGE != 0 {
                    self.module.metadata.set(node, Field::Language, Md::NULL);
                    self.set_number(node, Field::SourceLanguageName, (language & !NAMED_LANGUAGE).into());
                }
            }
            (Kind::Subprogram, _) => self.has_old_debug_info |= flags & 4 == 0,
            (Kind::GlobalVariable, _) => self.has_old_debug_info |= flags >> 1 == 0,
            (Kind::Generic, [_, _, _, rest @ ..]) if !rest.is_empty() => {
                let tuple = self.tuple(rest, false)?;
                self.module.metadata.set(node, Field::Operands, tuple);
            }
            (Kind::FixedPointType, [_, _, _, _, _, _, 2, _, rest @ ..]) => {
                let mut rest = Operands(rest);
                for field in [Field::Numerator, Field::Denominator] {
                    let shape = rest.next()?;
                    self.set_number(node, field, wide_integer(rest.take(shape >> 32)?, shape & 0xFFFF_FFFF));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set_number(&mut self, node: Md, field: Field, number: i128) {
        let number = self.module.metadata.int(number);
        self.module.metadata.set(node, field, number);
    }
}
