//! The module's block of metadata.

use super::Writer;
use crate::bitcode::nodes::{Column, layout_3_7};
use crate::bitcode::{block, md};
use crate::metadata::{Field, Kind, Md, MdKind};

impl Writer<'_> {
    pub(super) fn metadata(&mut self) {
        let module = self.module;
        self.stream.enter(block::METADATA);
        for position in 0..self.ids.metadata.items.len() {
            let item = self.ids.metadata.items[position];
            match (module.metadata.unpack(item), module.metadata.kind(item)) {
                (MdKind::String(string), _) => self.stream.record_with_text(md::STRING, &[], &module.strings[string]),
                (MdKind::Value(value), _) => {
                    let constant = value.as_const().expect("metadata outside of functions holds only constants");
                    let ty = self.ids.types.id(module.constants[constant].ty);
                    self.stream.record(md::VALUE, &[ty, self.ids.values.id(value)]);
                }
                (_, kind) => {
                    let code = self.node(item, kind.unwrap_or(Kind::Tuple));
                    self.finish_record(code);
                }
            }
        }
        for (name, operands) in self.ids.named_metadata() {
            self.stream.record_with_text(md::NAME, &[], &module.strings[*name]);
            self.record.extend(operands.iter().filter_map(|&operand| self.ids.metadata.find(operand)));
            self.finish_record(md::NAMED_NODE);
        }
        self.stream.leave();
    }

    /// The line, the column, and the ids plus one of the scope and the call site.
    pub(super) fn location_fields(&self, location: Md) -> [u64; 4] {
        let metadata = &self.module.metadata;
        let [line, column] = [Field::Line, Field::Column].map(|field| metadata.uint(location, field));
        let [scope, call] =
            [Field::Scope, Field::InlinedAt].map(|field| self.ids.metadata.optional_id(metadata.get(location, field)));
        [line, column, scope, call]
    }

    fn node(&mut self, node: Md, kind: Kind) -> u32 {
        let metadata = &self.module.metadata;
        let ids = &self.ids.metadata;
        let distinct = metadata.is_distinct(node);
        if let Some((code, columns)) = layout_3_7(kind) {
            self.record.push(distinct.into());
            self.record.extend(columns.iter().map(|&column| {
                let value = column.field().map_or(Md::NULL, |field| metadata.get(node, field));
                let number = metadata.as_int(value).map(|number| number as u64);
                match (column, number) {
                    (Column::Id(_), _) => ids.optional_id(value),
                    (Column::Rotated(_), Some(number)) => number << 1 ^ (number as i64 >> 63) as u64,
                    (Column::NumberOr(Field::Tag, default), None) => default,
                    (Column::NumberOr(Field::IsDefinition, _), None) => 1,
                    (_, Some(number)) => number,
                    // What a node leaves out is 0 in every other column.
                    (_, None) => 0,
                }
            }));
            return code;
        }
        match kind {
            Kind::Location => {
                let [line, column, scope, call] = self.location_fields(node);
                self.record.extend([distinct.into(), line, column, scope.saturating_sub(1), call]);
                md::LOCATION
            }
            Kind::Expression => {
                self.record.extend([0].iter().chain(metadata.operations(node)));
                md::EXPRESSION
            }
            _ => {
                self.record.extend(metadata.elements(node).iter().map(|&element| ids.optional_id(element)));
                if distinct { md::DISTINCT_NODE } else { md::NODE }
            }
        }
    }
}
