//! Finds the bitcode in a DXIL container.

use crate::bitcode::MAGIC as BITCODE_MAGIC;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8; 4] = b"DXBC";

fn damaged(what: &str) -> Error {
    Error::invalid(format!("the DXIL container is damaged: {what}"))
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// Whether these bytes are meant for a DXIL container.
pub fn is_container(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The name and the data of each part of a DXIL container.
pub fn container_parts(container: &[u8]) -> Result<Vec<(&[u8; 4], &[u8])>> {
    let sizes = word(container, 24).zip(word(container, 28));
    let (container, count) = sizes
        .and_then(|(size, count)| Some((container.get(..size)?, count)))
        .ok_or_else(|| damaged("it is shorter than its header says"))?;
    let mut parts = Vec::new();
    for position in 0..count {
        let part = word(container, 32 + 4 * position).and_then(|offset| container.get(offset..));
        let part = part.and_then(|part| Some((part.first_chunk::<4>()?, part.get(8..)?.get(..word(part, 4)?)?)));
        parts.push(part.ok_or_else(|| damaged("a part lies outside of it"))?);
    }
    Ok(parts)
}

/// The module with debug info (the `ILDB` part) if there is one, or else the one without.
pub(super) fn program(container: &[u8]) -> Result<&[u8]> {
    let parts = container_parts(container)?;
    let find = |name: &[u8; 4]| parts.iter().find(|part| part.0 == name);
    let Some(&(name, part)) = find(b"ILDB").or(find(b"DXIL")) else {
        return Err(Error::unsupported(match find(b"SHEX").or(find(b"SHDR")) {
            Some(_) => "the container holds DXBC for shader model 5 or earlier, which is not supported",
            None => "the container has no DXIL part",
        }));
    };
    let bitcode =
        word(part, 16).zip(word(part, 20)).and_then(|(offset, size)| part.get(8..)?.get(offset..)?.get(..size));
    bitcode
        .filter(|bitcode| bitcode.starts_with(BITCODE_MAGIC))
        .ok_or_else(|| damaged(&format!("its {} part holds no bitcode", name.escape_ascii())))
}
