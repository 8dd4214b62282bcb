//! Puts each argument where the reflection says that it goes. Nothing here calls Vulkan.

use crate::reflection::ArgumentKind;
use crate::{Data, Error, Launch, Result};

pub(super) struct Bindings {
    /// For each resource, its data: several if it is an array.
    pub data: Vec<Vec<Data>>,
    pub constants: Vec<(u32, Vec<u8>)>,
    /// The buffers that are reached by their device addresses.
    pub addressed: Vec<Addressed>,
}

pub(super) struct Addressed {
    argument: Option<usize>,
    pub bytes: Vec<u8>,
    /// Where its address goes, once it has one.
    holder: Holder,
    offset: usize,
}

/// What holds a pointer, by its position among the resources or among the addressed buffers.
#[derive(Clone, Copy)]
enum Holder {
    Resource(usize),
    Addressed(usize),
}

fn misplaced() -> Error {
    Error::Invalid("the reflection puts an argument where there is no room for it".to_owned())
}

impl Bindings {
    pub fn new(launch: &Launch) -> Result<Self> {
        let mut this =
            Self { data: launch.resources.clone(), constants: launch.constants.clone(), addressed: Vec::new() };
        for (id, size) in launch.entry.workgroup_size_constants.into_iter().flatten().zip(launch.workgroup_size) {
            this.set_constant(Some(id), size);
        }
        for position in 0..launch.arguments.len() {
            this.place(launch, position)?;
        }
        for pointee in &launch.pointees {
            let wanted = &launch.entry.arguments[pointee.argument];
            let (holder, start) = match this.addressed.iter().position(|it| it.argument == Some(pointee.argument)) {
                Some(index) => (Holder::Addressed(index), 0),
                None => (Holder::Resource(wanted.resource.ok_or_else(misplaced)?), wanted.offset),
            };
            let offset = start.saturating_add(pointee.offset);
            this.addressed.push(Addressed { argument: None, bytes: pointee.bytes.clone(), holder, offset });
        }
        Ok(this)
    }

    fn set_constant(&mut self, id: Option<u32>, value: u32) {
        self.constants.retain(|constant| Some(constant.0) != id);
        self.constants.extend(id.map(|id| (id, value.to_le_bytes().to_vec())));
    }

    fn place(&mut self, launch: &Launch, position: usize) -> Result<()> {
        let wanted = &launch.entry.arguments[position];
        let resource = || wanted.resource.ok_or_else(misplaced);
        match (wanted.kind, launch.arguments[position].clone()) {
            (ArgumentKind::Value, _) => {
                self.write(Holder::Resource(resource()?), wanted.offset, &launch.value(position)?)?
            }
            (_, None) => {}
            (_, Some(Data::Local(bytes))) => self.set_constant(wanted.size_constant, bytes),
            (ArgumentKind::Address, Some(Data::Bytes(bytes))) => {
                let holder = Holder::Resource(resource()?);
                self.addressed.push(Addressed { argument: Some(position), bytes, holder, offset: wanted.offset });
            }
            (_, Some(mut data)) => {
                // A kernel that knows the state scales the coordinates itself.
                if let Data::Sampler(state) = &mut data {
                    self.set_constant(wanted.state_constant, state.bits());
                    let is_told = launch.entry.arguments.iter().any(|other| other.state_of == Some(position));
                    state.normalized |= is_told || wanted.state_constant.is_some();
                }
                *self.data.get_mut(resource()?).ok_or_else(misplaced)? = vec![data];
            }
        }
        Ok(())
    }

    fn write(&mut self, holder: Holder, offset: usize, bytes: &[u8]) -> Result<()> {
        let whole = match holder {
            Holder::Addressed(index) => Some(&mut self.addressed[index].bytes[..]),
            Holder::Resource(index) => self.data.get_mut(index).and_then(|all| all.first_mut()?.bytes_mut()),
        };
        let part = whole.and_then(|whole| whole.get_mut(offset..)?.get_mut(..bytes.len()));
        part.ok_or_else(misplaced)?.copy_from_slice(bytes);
        Ok(())
    }

    /// Writes the address of each addressed buffer where it is wanted.
    pub fn place_addresses(&mut self, addresses: &[u64]) -> Result<()> {
        addresses.iter().enumerate().try_for_each(|(index, address)| {
            self.write(self.addressed[index].holder, self.addressed[index].offset, &address.to_le_bytes())
        })
    }

    /// Hands the buffers and images back to the launch that they came from.
    pub fn give_back(mut self, launch: &mut Launch) {
        for (wanted, data) in launch.entry.arguments.iter().zip(&mut launch.arguments) {
            if let (ArgumentKind::Buffer | ArgumentKind::Image, Some(resource)) = (wanted.kind, wanted.resource) {
                *data = self.data[resource].pop();
            }
        }
        for Addressed { argument, bytes, .. } in self.addressed {
            if let Some(position) = argument {
                launch.arguments[position] = Some(Data::Bytes(bytes));
            }
        }
        launch.resources = self.data;
    }
}
