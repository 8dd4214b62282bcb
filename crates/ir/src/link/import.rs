//! Translates the ids of one part into those of the whole.

use smallvec::SmallVec;

use super::types::TypeMap;
use crate::entity::SideTable;
use crate::metadata::{Attachment, Attachments, Kind, MdKind, Node};
use crate::*;

/// What each id of a part has become. Strings and lists are translated when they are first met.
#[derive(Default)]
pub(super) struct Import {
    pub types: TypeMap,
    /// The addresses of globals are filled in first, and [`Self::tables`] does the rest.
    pub constants: SideTable<Const, Option<Value>>,
    nodes: SideTable<Node, Md>,
    strings: SideTable<Str, Option<Str>>,
    attribute_sets: SideTable<AttributeSet, Option<AttributeSet>>,
    attachments: SideTable<Attachments, Option<Attachments>>,
    call_sites: SideTable<CallSite, Option<CallSite>>,
    /// By the number of a [`SyncScope`].
    scopes: Vec<SyncScope>,
    /// The functions that the imported code calls by name, as the part knows them.
    pub is_called: SideTable<GlobalId, bool>,
}

impl Import {
    pub fn new(types: TypeMap) -> Self {
        Self { types, ..Self::default() }
    }

    /// Copies all constants and metadata. They refer to each other, so nodes get their ids before their fields.
    pub fn tables(&mut self, whole: &mut Module, source: &Module) -> Result<()> {
        let metadata = &source.metadata;
        for node in metadata.nodes() {
            let md = Md::from(node);
            self.nodes[node] = match metadata.kind(md).expect("it is a node") {
                Kind::Expression => whole.metadata.expression(metadata.operations(md)),
                kind => whole.metadata.add(kind, metadata.is_distinct(md), metadata.operands(md)),
            };
        }
        // A constant is interned after its parts.
        for (constant, &data) in source.constants.iter() {
            if self.constants[constant].is_none() {
                self.constants[constant] = Some(self.constant(whole, source, data));
            }
        }
        for node in metadata.nodes() {
            for (position, &operand) in metadata.operands(node.into()).iter().enumerate() {
                let operand = self.md(whole, source, operand);
                whole.metadata.set_element(self.nodes[node], position, operand);
            }
        }
        for &name in [Str::EMPTY].iter().chain(&source.sync_scopes) {
            let name = self.string(whole, source, name);
            let too_many = || Error::limit("the linked modules have more than 255 synchronisation scopes");
            self.scopes.push(whole.sync_scope(name).ok_or_else(too_many)?);
        }
        Ok(())
    }

    /// Local values keep their numbers.
    pub fn value(&self, value: Value) -> Value {
        value.as_const().map_or(value, |constant| self.constants[constant].expect("parts come before wholes"))
    }

    /// An operand of named metadata, which is a node.
    pub fn node(&self, md: Md) -> Md {
        md.as_node().map_or(Md::NULL, |node| self.nodes[node])
    }

    pub fn string(&mut self, whole: &mut Module, source: &Module, string: Str) -> Str {
        *self.strings[string].get_or_insert_with(|| whole.strings.intern(&source.strings[string]))
    }

    fn md(&mut self, whole: &mut Module, source: &Module, md: Md) -> Md {
        match source.metadata.unpack(md) {
            MdKind::Null => Md::NULL,
            MdKind::Node(node) => self.nodes[node],
            MdKind::String(text) => Md::string(self.string(whole, source, text)),
            MdKind::Verbatim(text) => Md::verbatim(self.string(whole, source, text)),
            MdKind::Value(value) => Md::value(self.value(value).as_const().expect("a constant stays one")),
            MdKind::Int(number) => whole.metadata.int(number),
        }
    }

    fn constant(&mut self, whole: &mut Module, source: &Module, data: ConstData) -> Value {
        let ty = self.types.get(data.ty);
        let values = |list| source.value_lists[list].iter().map(|&value| self.value(value)).collect::<edit::Operands>();
        let kind = match data.kind {
            Constant::Int(_) | Constant::Float(_) | Constant::Zero | Constant::Undef | Constant::Poison => data.kind,
            Constant::Wide(words) => Constant::Wide(whole.words.intern(&source.words[words])),
            Constant::Bytes(bytes) => Constant::Bytes(self.string(whole, source, bytes)),
            Constant::Aggregate(members) => return whole.aggregate(ty, &values(members)),
            // Only a global that has been removed has no address yet, and nothing uses that.
            Constant::Global(_) => Constant::Poison,
            Constant::Expr { op, flags, operands } => {
                let operands = values(operands);
                let has_type = |value: Value| value.as_const().is_some_and(|found| whole.constants[found].ty == ty);
                if op == Op::Cast(CastOp::Bitcast) && has_type(operands[0]) {
                    return operands[0];
                }
                Constant::Expr { op: self.op(whole, source, op), flags, operands: whole.value_lists.intern(&operands) }
            }
            Constant::InlineAsm { text, constraints, flags } => {
                let [text, constraints] = [text, constraints].map(|string| self.string(whole, source, string));
                Constant::InlineAsm { text, constraints, flags }
            }
            Constant::Metadata(md) => Constant::Metadata(self.md(whole, source, md)),
        };
        whole.intern_constant(ty, kind)
    }

    pub fn attachments(&mut self, whole: &mut Module, source: &Module, list: Attachments) -> Attachments {
        self.attachments[list].unwrap_or_else(|| {
            let translate = |old: &Attachment| Attachment {
                kind: self.string(whole, source, old.kind),
                node: self.md(whole, source, old.node),
            };
            let all: SmallVec<[Attachment; 8]> = source.metadata.attachments[list].iter().map(translate).collect();
            *self.attachments[list].insert(whole.metadata.attachments.intern(&all))
        })
    }

    fn attribute_set(&mut self, whole: &mut Module, source: &Module, set: AttributeSet) -> AttributeSet {
        self.attribute_sets[set].unwrap_or_else(|| {
            let translate = |old: &Attribute| {
                let value = match old.value {
                    AttributeValue::Flag | AttributeValue::Int(_) => old.value,
                    AttributeValue::Type(ty) => AttributeValue::Type(self.types.get(ty)),
                    AttributeValue::Arguments(text) => AttributeValue::Arguments(self.string(whole, source, text)),
                    AttributeValue::Quoted(text) => AttributeValue::Quoted(self.string(whole, source, text)),
                };
                Attribute { name: self.string(whole, source, old.name), value }
            };
            let all: SmallVec<[Attribute; 16]> = source.attribute_sets[set].iter().map(translate).collect();
            *self.attribute_sets[set].insert(whole.attribute_sets.intern(&all))
        })
    }

    /// The attributes of a global or a call that has the type `signature` in the part.
    pub fn attributes(
        &mut self,
        whole: &mut Module,
        source: &Module,
        list: AttributeList,
        signature: Type,
    ) -> AttributeList {
        let mut sets: SmallVec<[AttributeSet; 8]> =
            source.attribute_lists[list].iter().map(|&set| self.attribute_set(whole, source, set)).collect();
        // Before LLVM 12 these could leave their type to the pointer, which an opaque one cannot supply.
        let params = source.types.params(signature).iter().filter(|_| !whole.dialect.typed_pointers);
        let pointees: SmallVec<[Option<Type>; 8]> = params.map(|&param| source.types.pointee(param)).collect();
        for (set, pointee) in sets.iter_mut().skip(Slot::Param(0).position()).zip(pointees) {
            let Some(pointee) = pointee else { continue };
            let mut all = SmallVec::<[Attribute; 8]>::from_slice(&whole.attribute_sets[*set]);
            for attribute in all.iter_mut().filter(|attribute| attribute.value == AttributeValue::Flag) {
                if matches!(&whole.strings[attribute.name], b"byval" | b"sret" | b"inalloca") {
                    attribute.value = AttributeValue::Type(self.types.get(pointee));
                }
            }
            *set = whole.attribute_sets.intern(&all);
        }
        whole.attribute_list(&sets)
    }

    fn call_site(&mut self, whole: &mut Module, source: &Module, site: CallSite) -> CallSite {
        self.call_sites[site].unwrap_or_else(|| {
            let old = source.call_sites[site];
            let translate = |bundle: &Bundle| Bundle { tag: self.string(whole, source, bundle.tag), ..*bundle };
            let bundles: SmallVec<[Bundle; 2]> = source.bundles[old.bundles].iter().map(translate).collect();
            let new = CallInfo {
                signature: self.types.get(old.signature),
                attributes: self.attributes(whole, source, old.attributes, old.signature),
                bundles: whole.bundles.intern(&bundles),
                ..old
            };
            *self.call_sites[site].insert(whole.call_sites.intern(new))
        })
    }

    /// It names every operation, so that a new one with an id in it cannot be missed.
    fn op(&mut self, whole: &mut Module, source: &Module, op: Op) -> Op {
        use Op::*;
        let scope = |scope: SyncScope| self.scopes[usize::from(scope.0)];
        let translated = |access: Access| Access { scope: scope(access.scope), ..access };
        match op {
            Alloca { ty, align } => Alloca { ty: self.types.get(ty), align },
            Gep(ty) => Gep(self.types.get(ty)),
            Load(access) => Load(translated(access)),
            Store(access) => Store(translated(access)),
            AtomicRmw(update, access) => AtomicRmw(update, translated(access)),
            CmpXchg { access, failure, weak } => CmpXchg { access: translated(access), failure, weak },
            Fence(ordering, old) => Fence(ordering, scope(old)),
            ExtractValue(path) => ExtractValue(whole.paths.intern(&source.paths[path])),
            InsertValue(path) => InsertValue(whole.paths.intern(&source.paths[path])),
            Call { site, bundled } => Call { site: self.call_site(whole, source, site), bundled },
            Binary(_) | FNeg | Freeze | Cast(_) | ICmp(_) | FCmp(_) | Select | Phi | ExtractElement | InsertElement => {
                op
            }
            ShuffleVector | VaArg | Machine { .. } | Ret | Br | CondBr | Switch | Unreachable => op,
        }
    }

    /// Translates a body where it lies. Its use lists hold no constants, so they stay true.
    pub fn body(&mut self, whole: &mut Module, source: &Module, body: &mut Body, first_offset: u32) {
        for callee in body.scan().filter_map(|(inst, _)| source.callee(body, inst)) {
            self.is_called[callee] = true;
        }
        for param in &mut body.params {
            *param = Param { ty: self.types.get(param.ty), name: self.string(whole, source, param.name) };
        }
        for block in body.blocks.values_mut() {
            block.name = self.string(whole, source, block.name);
        }
        for inst in body.insts.values_mut() {
            inst.op = self.op(whole, source, inst.op);
            inst.ty = self.types.get(inst.ty);
            inst.name = self.string(whole, source, inst.name);
            inst.source.location = self.md(whole, source, inst.source.location);
            inst.source.offset += first_offset;
            inst.attachments = self.attachments(whole, source, inst.attachments);
        }
        for operand in body.operands.iter_mut().chain(&mut body.records.operands) {
            *operand = self.value(*operand);
        }
        for record in body.records.table.values_mut() {
            for md in [&mut record.variable, &mut record.expression, &mut record.location] {
                *md = self.md(whole, source, *md);
            }
            record.origin = whole.ledger.new_origin();
            record.loss = record.loss.map(|loss| whole.ledger.log(record.origin, source.ledger.losses[loss].reason));
            record.detail = record.detail.map(|detail| {
                let old = source.record_details[detail];
                let new = RecordDetail {
                    call: old.call.map(|site| self.call_site(whole, source, site)),
                    attachments: self.attachments(whole, source, old.attachments),
                    assign_id: self.md(whole, source, old.assign_id),
                    address_expression: self.md(whole, source, old.address_expression),
                };
                whole.record_details.intern(new)
            });
        }
    }
}
