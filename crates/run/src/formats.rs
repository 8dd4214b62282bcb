//! What a kernel sees of an image's format.

use ash::vk::Format;

use crate::{Error, Result};

pub(crate) struct Texel {
    pub bytes: usize,
    /// OpenCL's `CLK_R`, `CLK_RGBA` and so on.
    pub channel_order: u32,
    /// OpenCL's `CLK_FLOAT`, `CLK_UNORM_INT8` and so on.
    pub channel_type: u32,
}

impl Texel {
    /// Refuses an image that is empty, or that `bytes` do not fill.
    pub fn check_size(&self, size: [u32; 3], bytes: &[u8]) -> Result<()> {
        let needed = size.into_iter().fold(self.bytes, |bytes, side| bytes.saturating_mul(side as usize));
        match needed > 0 && needed <= bytes.len() {
            true => Ok(()),
            false => {
                Err(Error::Invalid(format!("an image of {size:?} texels is empty, or has too few bytes for its size")))
            }
        }
    }
}

pub(crate) const DEPTH: u32 = 0x10BD;
const BGRA: u32 = 0x10B6;
const SRGBA: u32 = 0x10C1;
const SBGRA: u32 = 0x10C2;

/// `CLK_R`, `CLK_RG` and `CLK_RGBA`, with their numbers of channels.
const ORDERS: [(u32, usize); 3] = [(0x10B0, 1), (0x10B2, 2), (0x10B5, 4)];

/// For each type of channel: its number, its bytes, and its format in each of those orders.
const TYPES: [(u32, usize, [Format; 3]); 12] = [
    (0x10D0, 1, [Format::R8_SNORM, Format::R8G8_SNORM, Format::R8G8B8A8_SNORM]),
    (0x10D1, 2, [Format::R16_SNORM, Format::R16G16_SNORM, Format::R16G16B16A16_SNORM]),
    (0x10D2, 1, [Format::R8_UNORM, Format::R8G8_UNORM, Format::R8G8B8A8_UNORM]),
    (0x10D3, 2, [Format::R16_UNORM, Format::R16G16_UNORM, Format::R16G16B16A16_UNORM]),
    (0x10D7, 1, [Format::R8_SINT, Format::R8G8_SINT, Format::R8G8B8A8_SINT]),
    (0x10D8, 2, [Format::R16_SINT, Format::R16G16_SINT, Format::R16G16B16A16_SINT]),
    (0x10D9, 4, [Format::R32_SINT, Format::R32G32_SINT, Format::R32G32B32A32_SINT]),
    (0x10DA, 1, [Format::R8_UINT, Format::R8G8_UINT, Format::R8G8B8A8_UINT]),
    (0x10DB, 2, [Format::R16_UINT, Format::R16G16_UINT, Format::R16G16B16A16_UINT]),
    (0x10DC, 4, [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32A32_UINT]),
    (0x10DD, 2, [Format::R16_SFLOAT, Format::R16G16_SFLOAT, Format::R16G16B16A16_SFLOAT]),
    (0x10DE, 4, [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT]),
];

pub(crate) fn texel(format: Format) -> Result<Texel> {
    let like = |plain, channel_order| texel(plain).map(|texel| Texel { channel_order, ..texel });
    let find = |&(channel_type, bytes, formats): &(u32, usize, [Format; 3])| {
        let (channel_order, channels) = ORDERS[formats.iter().position(|&known| known == format)?];
        Some(Texel { bytes: bytes * channels, channel_order, channel_type })
    };
    match format {
        Format::D16_UNORM => like(Format::R16_UNORM, DEPTH),
        Format::D32_SFLOAT => like(Format::R32_SFLOAT, DEPTH),
        Format::B8G8R8A8_UNORM => like(Format::R8G8B8A8_UNORM, BGRA),
        Format::R8G8B8A8_SRGB => like(Format::R8G8B8A8_UNORM, SRGBA),
        Format::B8G8R8A8_SRGB => like(Format::R8G8B8A8_UNORM, SBGRA),
        _ => TYPES
            .iter()
            .find_map(find)
            .ok_or_else(|| Error::Invalid(format!("this library has no images of {format:?}"))),
    }
}
