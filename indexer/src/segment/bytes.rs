//! Little-endian numbers and fixed-width rows in a mapped file.

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;

pub(super) fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: a published segment is never written again; a rebuild unlinks it and starts anew.
    unsafe { Mmap::map(&File::open(path)?) }
}

/// Reads from the front of a slice.
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub(super) fn u8(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub(super) fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?))
    }

    pub(super) fn u64(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.take(8)?.try_into().ok()?))
    }

    pub(super) fn varint(&mut self) -> Option<u32> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.u8()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// A count, then that many rows of `WIDTH` bytes.
    pub(super) fn rows<const WIDTH: usize>(&mut self) -> Option<&'a [[u8; WIDTH]]> {
        let count = self.u32()? as usize;
        Some(self.take(count.checked_mul(WIDTH)?)?.as_chunks().0)
    }
}

pub(super) fn put_u32s(out: &mut Vec<u8>, values: impl IntoIterator<Item = u32>) {
    out.extend(values.into_iter().flat_map(u32::to_le_bytes));
}

pub(super) fn put_varint(out: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// The first `COUNT` words of `bytes`, padded with zeros.
pub(super) fn u32s<const COUNT: usize>(bytes: &[u8]) -> [u32; COUNT] {
    let mut cursor = Cursor(bytes);
    std::array::from_fn(|_| cursor.u32().unwrap_or(0))
}
