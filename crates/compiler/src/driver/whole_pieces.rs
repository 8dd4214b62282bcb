//! A buffer that passes bytes on only in whole pieces of one size.
//!
//! Linux takes a piece that starts at a multiple of its size into its cache as one unit. `BufWriter` flushes whenever
//! the next write does not fit, and with those uneven pieces a large file takes twice as long.

use std::io::{self, Write};

/// It fits the processor's cache.
const PIECE_BYTES: usize = 1 << 16;

/// The last piece is shorter, and waits for [`Write::flush`].
pub(super) struct WholePieces<'a> {
    sink: &'a mut dyn Write,
    piece: Vec<u8>,
}

impl<'a> WholePieces<'a> {
    pub fn new(sink: &'a mut dyn Write, expected_bytes: usize) -> Self {
        Self { sink, piece: Vec::with_capacity(expected_bytes.min(PIECE_BYTES)) }
    }

    #[cold]
    fn write_across(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (fitting, rest) = bytes.split_at(PIECE_BYTES - self.piece.len());
        let (whole, rest) = rest.split_at(rest.len() - rest.len() % PIECE_BYTES);
        self.piece.extend_from_slice(fitting);
        self.sink.write_all(&self.piece)?;
        self.sink.write_all(whole)?;
        self.piece.clear();
        self.piece.extend_from_slice(rest);
        Ok(())
    }
}

impl Write for WholePieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.piece.len() + bytes.len() > PIECE_BYTES {
            return self.write_across(bytes);
        }
        self.piece.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.write_all(&self.piece)?;
        self.piece.clear();
        self.sink.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keeps each write apart.
    struct Writes(Vec<Vec<u8>>);

    impl Write for Writes {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.push(bytes.to_vec());
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn every_byte_arrives_and_only_the_last_write_is_uneven() {
        let bytes: Vec<u8> = (0..5 * PIECE_BYTES + 7).map(|position| (position % 251) as u8).collect();
        for step in [1, 40, PIECE_BYTES - 1, PIECE_BYTES, PIECE_BYTES + 1, 3 * PIECE_BYTES + 5] {
            let mut writes = Writes(Vec::new());
            let mut pieces = WholePieces::new(&mut writes, bytes.len());
            bytes.chunks(step).for_each(|chunk| pieces.write_all(chunk).unwrap());
            pieces.flush().unwrap();
            assert_eq!(writes.0.concat(), bytes);
            assert!(writes.0.iter().rev().skip(1).all(|write| write.len() % PIECE_BYTES == 0));
        }
    }
}
