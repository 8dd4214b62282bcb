//! NumPy's `.npy` files, for arrays of plain numbers (`numpy.lib.format`).

use crate::scalar::Scalar;

const MAGIC: &[u8] = b"\x93NUMPY";
/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

#[derive(Debug, PartialEq)]
pub struct Array {
    pub scalar: Scalar,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// What follows a key in the header, which is a Python dictionary.
fn after_key<'h>(header: &'h str, key: &str) -> Option<&'h str> {
    Some(header.split_once(key)?.1.split_once(':')?.1.trim_start())
}

fn split(file: &[u8]) -> Option<(&str, &[u8])> {
    let (header, data) = match file.strip_prefix(MAGIC)? {
        [1, _, low, high, rest @ ..] => rest.split_at_checked(u16::from_le_bytes([*low, *high]).into())?,
        [2 | 3, _, rest @ ..] => {
            let (length, rest) = rest.split_first_chunk()?;
            rest.split_at_checked(u32::from_le_bytes(*length) as usize)?
        }
        _ => return None,
    };
    Some((str::from_utf8(header).ok()?, data))
}

fn shape_of(header: &str) -> Option<Vec<usize>> {
    let sides = after_key(header, "shape")?.strip_prefix('(')?.split_once(')')?.0;
    sides.split(',').map(str::trim).filter(|side| !side.is_empty()).map(|side| side.parse().ok()).collect()
}

pub fn read(file: &[u8]) -> Result<Array, String> {
    let (header, data) = split(file).ok_or("it is no .npy file")?;
    let shape = shape_of(header).ok_or("its header has no shape")?;
    let code = after_key(header, "descr").and_then(|rest| rest.strip_prefix(['\'', '"'])?.split(['\'', '"']).next());
    let scalar = code.and_then(|code| Scalar::new(&code.get(1..2)?.replace('b', "u"), code.get(2..)?.parse().ok()?));
    let scalar = scalar.ok_or("its elements are not plain integers or floats")?;
    if after_key(header, "fortran_order").is_some_and(|rest| rest.starts_with("True")) {
        return Err("it is in Fortran's order; save `numpy.ascontiguousarray` of it".to_owned());
    }
    if shape.iter().try_fold(scalar.bytes, |bytes, &side| bytes.checked_mul(side)) != Some(data.len()) {
        return Err(format!("its {} bytes of data do not fit its shape", data.len()));
    }
    let mut bytes = data.to_vec();
    if code.is_some_and(|code| code.starts_with('>')) {
        bytes.chunks_exact_mut(scalar.bytes).for_each(<[u8]>::reverse);
    }
    Ok(Array { scalar, shape, bytes })
}

pub fn write(scalar: Scalar, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let sides: String = shape.iter().map(|side| format!("{side}, ")).collect();
    let header =
        format!("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({sides})}}", scalar.letter(), scalar.bytes);
    let before = MAGIC.len() + 4;
    let width = (before + header.len() + 1).next_multiple_of(ALIGNMENT) - before - 1;
    let header = format!("{header:width$}\n");
    [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), data].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat()
    }

    #[test]
    fn big_endian_data_is_turned_round() {
        let array = read(&file("{'descr': '>i2', 'fortran_order': False, 'shape': (2, 1), }\n", &[1, 2, 3, 4]));
        assert_eq!(
            array,
            Ok(Array { scalar: Scalar::named("i16").unwrap(), shape: vec![2, 1], bytes: vec![2, 1, 4, 3] })
        );
    }

    #[test]
    fn what_is_written_is_aligned_and_reads_back() {
        let written = write(Scalar::WORD, &[1], &[7, 0, 0, 0]);
        assert_eq!(written.len() % ALIGNMENT, 4);
        assert_eq!(read(&written), Ok(Array { scalar: Scalar::WORD, shape: vec![1], bytes: vec![7, 0, 0, 0] }));
        assert!((0..written.len()).all(|length| read(&written[..length]).is_err()));
    }

    #[test]
    fn other_layouts_are_refused() {
        for header in [
            "{'descr': '<c8', 'fortran_order': False, 'shape': (1,)}",
            "{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (1,)}",
            "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 1)}",
            "{'descr': '<f4', 'fortran_order': False, 'shape': (9223372036854775809, 2)}",
        ] {
            assert!(read(&file(header, &[0; 8])).is_err(), "{header}");
        }
    }
}
