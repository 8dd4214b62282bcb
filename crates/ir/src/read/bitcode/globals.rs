//! The records of the module itself: its header, its globals, and their names.

use super::stream::{BlockStart, Operands, Stream};
use super::types::address_space;
use super::{Reader, damaged, lookup, lookup_optional};
use crate::bitcode::{LINKAGES, module, symbol};
use crate::{
    Align, ComdatKind, Convention, DataLayout, DllStorage, Error, Global, GlobalId, GlobalKind, Result, Space, Str,
    ThreadLocal, Type, TypeKind, UnnamedAddr, Visibility,
};

pub(super) fn alignment(encoded: u64) -> Result<Align> {
    Align::from_encoded(encoded).ok_or_else(|| damaged("an alignment is out of range"))
}

impl Reader<'_> {
    pub(super) fn module_record(&mut self, code: u32, operands: &[u64]) -> Result<()> {
        let mut record = Operands(operands);
        match code {
            module::VERSION => {
                self.format_version = record.next()?;
                if !matches!(self.format_version, 1 | 2) {
                    return Err(Error::unsupported(format!(
                        "version {} of the bitcode format is not supported",
                        operands[0]
                    )));
                }
                self.module.dialect.llvm_3_7 &= self.format_version == 1;
            }
            module::TRIPLE => self.module.triple = self.string(operands),
            module::ASM => self.module.module_asm = self.string(operands),
            module::SOURCE_FILENAME => self.module.source_filename = self.string(operands),
            module::LAYOUT => {
                let text = self.string(operands);
                self.module.layout = DataLayout::parse(&self.module.strings.text(text))
                    .map_err(|item| Error::invalid(format!("`{item}` makes no sense in a data layout")))?;
            }
            module::SECTION | module::GC => {
                let name = self.string(operands);
                if code == module::GC { &mut self.collectors } else { &mut self.sections }.push(name);
            }
            module::COMDAT => {
                let mut name = self.table_name(&mut record)?;
                let kind = lookup(ComdatKind::ALL, record.next()?.wrapping_sub(1), "kind of comdat")?;
                if let Some(len) = record.optional().filter(|_| self.format_version == 1) {
                    name = self.string(record.take(len)?);
                }
                self.module.comdats.push((name, kind));
            }
            module::VARIABLE => self.variable(record)?,
            module::FUNCTION => self.function_header(record)?,
            module::ALIAS | module::OLD_ALIAS | module::IFUNC => self.alias(code, record)?,
            _ => {}
        }
        Ok(())
    }

    /// An offset and a length in the string table, which only later versions have.
    fn table_name(&mut self, record: &mut Operands) -> Result<Str> {
        if self.format_version < 2 {
            return Ok(Str::EMPTY);
        }
        let offset = record.or_zero() as usize;
        let len = record.or_zero() as usize;
        let name = self.string_table.get(offset..).and_then(|rest| rest.get(..len));
        Ok(self.module.strings.intern(name.ok_or_else(|| damaged("a name lies outside the string table"))?))
    }

    fn comdat(&self, id: u64) -> Result<Str> {
        id.checked_sub(1).map_or(Ok(Str::EMPTY), |id| Ok(lookup(&self.module.comdats, id, "comdat")?.0))
    }

    /// Old versions give the type of a global's address, rather than of what it holds.
    fn behind_pointer(&self, ty: Type) -> Result<(Type, Space)> {
        match self.module.types[ty] {
            TypeKind::Pointer { space, pointee: Some(pointee) } => Ok((pointee, space)),
            _ => Err(damaged("a global has no type")),
        }
    }

    /// `operands` are the ids, plus one, of its initializer, prefix, prologue and personality.
    fn add_global(&mut self, global: Global, operands: [u64; 4]) -> Result<GlobalId> {
        if self.module.global_named(global.name).is_some() {
            return Err(damaged("two globals have the same name"));
        }
        let id = self.module.add_global(global);
        self.values.push(self.module[id].address);
        if operands != [0; 4] {
            self.global_operands.push((id, operands));
        }
        Ok(id)
    }

    fn variable(&mut self, mut record: Operands) -> Result<()> {
        let name = self.table_name(&mut record)?;
        let ty = self.ty(record.next()?)?;
        let flags = record.next()?;
        let (ty, space) = if flags & 2 == 0 { self.behind_pointer(ty)? } else { (ty, address_space(flags >> 2)?) };
        let initializer = record.next()?;
        let global = Global {
            is_constant: flags & 1 != 0,
            linkage: lookup(&LINKAGES, record.next()?, "linkage")?,
            align: alignment(record.next()?)?,
            section: lookup_optional(&self.sections, record.next()?, "section")?,
            visibility: lookup(Visibility::ALL, record.or_zero(), "visibility")?,
            thread_local: lookup(ThreadLocal::ALL, record.or_zero(), "thread-local model")?,
            unnamed_addr: lookup(UnnamedAddr::ALL, record.or_zero(), "kind of unnamed address")?,
            externally_initialized: record.or_zero() != 0,
            dll_storage: lookup(DllStorage::ALL, record.or_zero(), "storage class")?,
            comdat: self.comdat(record.or_zero())?,
            attributes: lookup_optional(&self.attribute_lists, record.or_zero(), "attribute list")?,
            dso_local: record.or_zero() != 0,
            partition: self.table_name(&mut record)?,
            ..Global::new(GlobalKind::Variable, name, ty, space)
        };
        self.add_global(global, [initializer, 0, 0, 0]).map(drop)
    }

    fn function_header(&mut self, mut record: Operands) -> Result<()> {
        let name = self.table_name(&mut record)?;
        let ty = self.ty(record.next()?)?;
        let ty = self.module.types.pointee(ty).unwrap_or(ty);
        if !matches!(self.module.types[ty], TypeKind::Function { .. }) {
            return Err(damaged("a function does not have a function's type"));
        }
        let convention = Convention(record.next()? as u16);
        let has_body = record.next()? == 0;
        let mut global = Global {
            convention,
            linkage: lookup(&LINKAGES, record.next()?, "linkage")?,
            attributes: lookup_optional(&self.attribute_lists, record.next()?, "attribute list")?,
            align: alignment(record.next()?)?,
            section: lookup_optional(&self.sections, record.next()?, "section")?,
            visibility: lookup(Visibility::ALL, record.next()?, "visibility")?,
            gc: lookup_optional(&self.collectors, record.or_zero(), "garbage collector")?,
            unnamed_addr: lookup(UnnamedAddr::ALL, record.or_zero(), "kind of unnamed address")?,
            ..Global::new(GlobalKind::Function, name, ty, self.module.layout.program_space)
        };
        let prologue = record.or_zero();
        global.dll_storage = lookup(DllStorage::ALL, record.or_zero(), "storage class")?;
        global.comdat = self.comdat(record.or_zero())?;
        let prefix = record.or_zero();
        let personality = record.or_zero();
        global.dso_local = record.or_zero() != 0;
        global.space = record.optional().map_or(Ok(global.space), address_space)?;
        global.partition = self.table_name(&mut record)?;
        let id = self.add_global(global, [0, prefix, prologue, personality])?;
        self.defined_functions.extend(has_body.then_some(id));
        Ok(())
    }

    fn alias(&mut self, code: u32, mut record: Operands) -> Result<()> {
        let name = self.table_name(&mut record)?;
        let ty = self.ty(record.next()?)?;
        let (ty, space) =
            if code == module::OLD_ALIAS { self.behind_pointer(ty)? } else { (ty, address_space(record.next()?)?) };
        let target = record.next()?.saturating_add(1);
        let mut global = Global {
            linkage: lookup(&LINKAGES, record.next()?, "linkage")?,
            visibility: lookup(Visibility::ALL, record.or_zero(), "visibility")?,
            ..Global::new(GlobalKind::IFunc, name, ty, space)
        };
        if code != module::IFUNC {
            global.kind = GlobalKind::Alias;
            global.dll_storage = lookup(DllStorage::ALL, record.or_zero(), "storage class")?;
            global.thread_local = lookup(ThreadLocal::ALL, record.or_zero(), "thread-local model")?;
            global.unnamed_addr = lookup(UnnamedAddr::ALL, record.or_zero(), "kind of unnamed address")?;
        }
        global.dso_local = record.or_zero() != 0;
        global.partition = self.table_name(&mut record)?;
        self.add_global(global, [target, 0, 0, 0]).map(drop)
    }

    pub(super) fn resolve_global_operands(&mut self) -> Result<()> {
        for &(id, operands) in &self.global_operands {
            let global = &mut self.module[id];
            let slots = [&mut global.initializer, &mut global.prefix, &mut global.prologue, &mut global.personality];
            for (slot, operand) in slots.into_iter().zip(operands) {
                *slot = operand.checked_sub(1).map(|id| lookup(&self.values, id, "constant")).transpose()?;
            }
        }
        Ok(())
    }

    pub(super) fn global(&self, value_id: u64) -> Result<GlobalId> {
        let value = lookup(&self.values, value_id, "global")?;
        self.module.as_global(value).ok_or_else(|| damaged("a constant is used as a global"))
    }

    /// The names of the globals, where there is no string table.
    pub(super) fn symbols(&mut self, stream: &mut Stream, block: BlockStart) -> Result<()> {
        if self.format_version >= 2 {
            return Ok(());
        }
        stream.enter(block);
        while let Some(code) = stream.next_record()? {
            if let (symbol::VALUE, [id, name @ ..]) | (symbol::FUNCTION, [id, _, name @ ..]) = (code, stream.operands())
            {
                let id = self.global(*id)?;
                let name = self.string(name);
                self.module.rename(id, name);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::ErrorKind;
    use crate::bitcode::{block, module};
    use crate::write::stream::Stream;

    #[test]
    fn a_layout_that_makes_no_sense_is_the_fault_of_the_input() {
        let mut stream = Stream::new();
        stream.enter(block::MODULE);
        stream.record_with_text(module::LAYOUT, &[], b"e-p:x");
        stream.leave();
        let error = crate::read(&stream.finish()).err().unwrap().0;
        assert_eq!((error.kind, &*error.message), (ErrorKind::Invalid, "`p:x` makes no sense in a data layout"));
    }
}
