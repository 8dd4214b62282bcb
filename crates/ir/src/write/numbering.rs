//! Gives an id to all that the file will hold. Ids follow the order of first use, so that what the
//! module holds besides has no effect on the bytes.

use crate::bitcode::nodes::layout_3_7;
use crate::entity::Entity;
use crate::metadata::{Field, Kind, Md, MdKind};
use crate::{AttributeList, Body, GlobalId, Module, Op, RecordId, RecordKind, Str, Type, TypeKind, Value};

/// An index into one of a few tables. Items that are used together lie together there, as they would not if hashed.
pub trait Indexed: Copy {
    fn table_and_index(self) -> (usize, usize);
}

impl<T: Entity> Indexed for T {
    fn table_and_index(self) -> (usize, usize) {
        (0, self.index())
    }
}

impl Indexed for Value {
    fn table_and_index(self) -> (usize, usize) {
        self.tag_and_index()
    }
}

impl Indexed for Md {
    fn table_and_index(self) -> (usize, usize) {
        self.tag_and_index()
    }
}

/// Items in the order of their ids.
pub struct Numbered<T> {
    pub items: Vec<T>,
    /// Each id plus one, or 0.
    ids: [Vec<u32>; 8],
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ids: Default::default() }
    }
}

impl<T: Indexed> Numbered<T> {
    /// Whether the item is new.
    pub fn add(&mut self, item: T) -> bool {
        let (table, index) = item.table_and_index();
        let ids = &mut self.ids[table];
        ids.resize(ids.len().max(index + 1), 0);
        let is_new = ids[index] == 0;
        if is_new {
            self.items.push(item);
            ids[index] = self.items.len() as u32;
        }
        is_new
    }

    pub fn find(&self, item: T) -> Option<u64> {
        self.optional_id(item).checked_sub(1)
    }

    pub fn id(&self, item: T) -> u64 {
        self.find(item).expect("all that is written has an id")
    }

    /// The id plus one, or 0 for what has none.
    pub fn optional_id(&self, item: T) -> u64 {
        let (table, index) = item.table_and_index();
        self.ids[table].get(index).map_or(0, |&id| id.into())
    }
}

pub struct Numbering<'a> {
    module: &'a Module,
    has_debug_info: bool,
    pub globals: Vec<GlobalId>,
    pub types: Numbered<Type>,
    /// The globals, then the constants.
    pub values: Numbered<Value>,
    pub attribute_lists: Numbered<AttributeList>,
    /// Strings and values come before nodes, since readers cannot wait for them.
    pub metadata: Numbered<Md>,
    nodes: Numbered<Md>,
    open_structs: Vec<Type>,
}

impl<'a> Numbering<'a> {
    pub fn new(module: &'a Module, has_debug_info: bool) -> Self {
        let mut numbering = Self {
            module,
            has_debug_info,
            globals: Vec::new(),
            types: Numbered::default(),
            values: Numbered::default(),
            attribute_lists: Numbered::default(),
            metadata: Numbered::default(),
            nodes: Numbered::default(),
            open_structs: Vec::new(),
        };
        numbering.globals();
        for id in numbering.globals.clone() {
            module[id].initializer.into_iter().for_each(|value| numbering.constant(value));
            module.body(id).into_iter().for_each(|body| numbering.body(body));
        }
        for (_, operands) in numbering.named_metadata() {
            operands.iter().for_each(|&md| numbering.md(md));
        }
        let mut next = 0;
        while let Some(&node) = numbering.nodes.items.get(next) {
            // Fields that the schema lacks come after the others, and are not written.
            let fields = module.metadata.kind(node).filter(|&kind| kind != Kind::Tuple).map(Kind::fields);
            let operands = module.metadata.operands(node).iter().take(fields.map_or(usize::MAX, <[_]>::len));
            operands.for_each(|&operand| numbering.md(operand));
            next += 1;
        }
        // Mostly this puts a node after its operands, which is the faster order to read.
        for &node in numbering.nodes.items.iter().rev() {
            numbering.metadata.add(node);
        }
        numbering
    }

    fn is_wanted(&self, name: Str) -> bool {
        self.has_debug_info || !self.module.strings[name].starts_with(b"llvm.dbg.")
    }

    pub fn named_metadata(&self) -> Vec<&'a (Str, Vec<Md>)> {
        self.module.metadata.named.iter().filter(|entry| self.is_wanted(entry.0)).collect()
    }

    /// The records that will be calls.
    pub fn is_written(&self, body: &Body, record: RecordId) -> bool {
        self.has_debug_info && body[record].kind != RecordKind::Label
    }

    fn globals(&mut self) {
        let module = self.module;
        self.globals = module.globals().iter().copied().filter(|&id| self.is_wanted(module[id].name)).collect();
        self.globals.sort_by_key(|&id| module[id].is_function());
        for id in self.globals.clone() {
            self.values.add(module[id].address);
            self.ty(module[id].ty);
            module[id].address.as_const().into_iter().for_each(|address| self.ty(module.constants[address].ty));
            self.attributes(module[id].attributes);
        }
    }

    fn attributes(&mut self, list: AttributeList) {
        if !list.is_empty() {
            self.attribute_lists.add(list);
        }
    }

    fn ty(&mut self, ty: Type) {
        if self.types.find(ty).is_some() || self.open_structs.contains(&ty) {
            return;
        }
        let types = &self.module.types;
        let depth = self.open_structs.len();
        self.open_structs.extend(matches!(types[ty], TypeKind::Named(_)).then_some(ty));
        types.parts(ty).for_each(|part| self.ty(part));
        self.open_structs.truncate(depth);
        self.types.add(ty);
    }

    fn constant(&mut self, value: Value) {
        let module = self.module;
        let Some(constant) = value.as_const().filter(|_| self.values.find(value).is_none()) else { return };
        self.ty(module.constants[constant].ty);
        if super::constants::as_data(module, value).is_none() {
            module.constant_operands(constant).iter().for_each(|&part| self.constant(part));
        }
        self.values.add(value);
    }

    fn body(&mut self, body: &Body) {
        let module = self.module;
        for inst in body.all_insts() {
            self.ty(body[inst].ty);
            body.operands(inst).iter().for_each(|&operand| self.constant(operand));
            if let Op::Call { site, .. } = body[inst].op {
                self.attributes(module.call_sites[site].attributes);
            }
            if self.has_debug_info {
                self.location(body[inst].source.location);
            }
            for id in body.records_before(inst) {
                if self.is_written(body, id) {
                    let constants = body.record_values(id).iter().filter_map(|value| value.as_const());
                    constants.map(Md::value).chain([body[id].variable, body[id].expression]).for_each(|md| self.md(md));
                    self.location(body[id].location);
                }
            }
        }
    }

    fn location(&mut self, location: Md) {
        self.md(self.module.metadata.get(location, Field::Scope));
        self.md(self.module.metadata.get(location, Field::InlinedAt));
    }

    /// What 3.7 has no form for gets no id, and so is written as null.
    fn md(&mut self, md: Md) {
        let module = self.module;
        match (module.metadata.unpack(md), module.metadata.kind(md)) {
            (MdKind::String(_), _) => drop(self.metadata.add(md)),
            (MdKind::Value(value), _) if self.can_write(value) => {
                self.constant(value);
                self.metadata.add(md);
            }
            (_, Some(kind))
                if matches!(kind, Kind::Tuple | Kind::Location | Kind::Expression) || layout_3_7(kind).is_some() =>
            {
                self.nodes.add(md);
            }
            _ => {}
        }
    }

    /// Metadata may still name a global that is gone, or a pointer from before they all had pointees.
    fn can_write(&self, value: Value) -> bool {
        let (module, Some(constant)) = (self.module, value.as_const()) else { return false };
        let ty = module.constants[constant].ty;
        let is_opaque = module.types.is_pointer(ty) && module.types.pointee(ty).is_none();
        self.values.find(value).is_some()
            || (module.as_global(value).is_none()
                && !is_opaque
                && module.constant_operands(constant).iter().all(|&part| self.can_write(part)))
    }
}
