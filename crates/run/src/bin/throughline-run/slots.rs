//! What the user gives to a launch: a kernel's arguments, or a shader's resources.

use throughline_cli::files::Failure;
use throughline_run::reflection::{ArgumentKind, EntryPoint, Kind};
use throughline_run::{Data, Launch};

use crate::scalar::Scalar;
use crate::values::{self, Numbers};

#[derive(Clone, Copy)]
enum Place {
    Argument(usize),
    Resource(usize),
}

pub struct Slot {
    pub name: String,
    pub kind: ArgumentKind,
    pub scalar: Option<Scalar>,
    pub shape: Option<Vec<usize>>,
    /// The bytes of a value.
    size: usize,
    place: Place,
}

impl Slot {
    pub fn all(entry: &EntryPoint) -> Vec<Self> {
        let name =
            |name: &str, position: usize| if name.is_empty() { format!("arg{position}") } else { name.to_owned() };
        let mut slots = Vec::new();
        for (position, argument) in entry.arguments.iter().enumerate() {
            let declared = entry.parameters.get(position);
            // Only the size of shared memory cannot be worked out.
            if !argument.hidden || argument.kind == ArgumentKind::Local {
                slots.push(Self {
                    name: name(declared.map_or(&argument.name, |declared| &declared.name), position),
                    kind: if argument.kind == ArgumentKind::Address { ArgumentKind::Buffer } else { argument.kind },
                    scalar: declared.and_then(|declared| Scalar::named(declared.scalar.as_deref()?)),
                    shape: None,
                    size: argument.size,
                    place: Place::Argument(position),
                });
            }
        }
        for (position, resource) in entry.resources.iter().enumerate().filter(|_| entry.arguments.is_empty()) {
            let kind = match resource.kind {
                _ if !resource.purpose.is_empty() || resource.state.is_some() || resource.counter_of.is_some() => {
                    continue;
                }
                Kind::StorageBuffer => ArgumentKind::Buffer,
                Kind::UniformBuffer | Kind::PushConstants => ArgumentKind::Value,
                Kind::Sampler => ArgumentKind::Sampler,
                _ => ArgumentKind::Image,
            };
            let name = name(&resource.name, position);
            slots.push(Self {
                name,
                kind,
                scalar: None,
                shape: None,
                size: resource.size,
                place: Place::Resource(position),
            });
        }
        slots
    }

    /// Such as `in: buffer of f32`.
    fn describe(&self) -> String {
        let scalar = self.scalar.filter(|_| self.kind != ArgumentKind::Local);
        let kind = match self.kind {
            ArgumentKind::Local => "bytes of shared memory".to_owned(),
            ArgumentKind::Value if scalar.is_some_and(|scalar| scalar.bytes == self.size) => "value".to_owned(),
            ArgumentKind::Value => format!("{} bytes", self.size),
            other => format!("{other:?}").to_ascii_lowercase(),
        };
        format!("{}: {kind}{}", self.name, scalar.map(|scalar| format!(" of {scalar}")).unwrap_or_default())
    }

    fn parse(&mut self, word: &str) -> Result<Data, String> {
        match self.kind {
            ArgumentKind::Local => {
                return word.parse().map(Data::Local).map_err(|_| "it is a number of bytes".to_owned());
            }
            ArgumentKind::Sampler => return values::sampler(word),
            ArgumentKind::Opaque => return Err("a pipe or a queue cannot be given".to_owned()),
            _ => {}
        }
        let mut numbers = Numbers::parse(word, self.scalar)?;
        self.scalar = numbers.scalar;
        self.shape.clone_from(&numbers.shape);
        let length = numbers.bytes.len();
        match self.kind {
            ArgumentKind::Image => return numbers.into_image(),
            // A vector of three lanes has the room of four, and a constant buffer ends with a whole row.
            ArgumentKind::Value
                if 4 * length == 3 * self.size || length.next_multiple_of(16) == self.size && self.is_resource() =>
            {
                numbers.bytes.resize(self.size, 0);
            }
            ArgumentKind::Value if length != self.size => {
                return Err(format!("it has {} bytes, and is given {length}", self.size));
            }
            _ => {}
        }
        Ok(Data::Bytes(numbers.bytes))
    }

    fn is_resource(&self) -> bool {
        matches!(self.place, Place::Resource(_))
    }

    /// The content of a buffer or an image.
    pub fn bytes(&self, launch: &mut Launch) -> Option<Vec<u8>> {
        matches!(self.kind, ArgumentKind::Buffer | ArgumentKind::Image).then_some(())?;
        match self.place {
            Place::Argument(position) => launch.argument(position).map(<[u8]>::to_vec),
            Place::Resource(position) => launch.resources().nth(position)?.1.first()?.bytes().map(<[u8]>::to_vec),
        }
    }
}

/// Sets each slot from its word. One that starts with `NAME=` is for that slot, and the others go in order.
pub fn fill(launch: &mut Launch, words: &[String]) -> Result<Vec<Slot>, Failure> {
    let mut slots = Slot::all(launch.entry());
    let named = |word: &'_ String| {
        let (name, value) = word.split_once('=')?;
        Some((slots.iter().position(|slot| slot.name == name)?, value.to_owned()))
    };
    let mut given: Vec<Option<String>> = vec![None; slots.len()];
    for (position, value) in words.iter().filter_map(named) {
        given[position] = Some(value);
    }
    let mut others = words.iter().filter(|word| named(word).is_none());
    given.iter_mut().filter(|it| it.is_none()).for_each(|it| *it = others.next().cloned());
    let Some(given) = given.into_iter().collect::<Option<Vec<_>>>().filter(|_| words.len() == slots.len()) else {
        let wanted: Vec<String> = slots.iter().map(Slot::describe).collect();
        let name = launch.entry().demangled_name.as_ref().unwrap_or(&launch.entry().name);
        return Err(Failure::usage(format_args!("`{name}` takes one of each of these: {}", wanted.join(", "))));
    };
    for (slot, word) in slots.iter_mut().zip(given) {
        let data = slot.parse(&word);
        let blame = |why: String| Failure::usage(format_args!("`{word}` does not suit `{}`: {why}", slot.name));
        let data = data.map_err(blame)?;
        match slot.place {
            Place::Argument(position) => {
                launch.set_argument(position, data).map_err(|error| blame(error.to_string()))?
            }
            Place::Resource(position) => {
                let (resource, held) = launch.resources().nth(position).expect("the slot was made from it");
                if resource.count != 1 {
                    return Err(blame("an array of resources cannot be given".to_owned()));
                }
                *held = vec![data];
            }
        }
    }
    Ok(slots)
}
