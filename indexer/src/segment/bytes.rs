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

/// The rows from the first whose hash is not below `wanted`.
///
/// Hashes are spread evenly, so two guesses from the value land within a few rows of it. That
/// touches three cache lines, where halving the whole table would touch twenty.
pub(super) fn rows_from<Row>(rows: &[Row], wanted: u64, hash: impl Fn(&Row) -> u64) -> &[Row] {
    let Some(last) = rows.len().checked_sub(1) else {
        return rows;
    };
    let place = |hash: u64| ((u128::from(hash) * rows.len() as u128) >> 64) as usize;
    let correct = |guess: usize| {
        (guess + place(wanted))
            .saturating_sub(place(hash(&rows[guess])))
            .min(last)
    };
    let guess = correct(correct(place(wanted)));
    let mut reach = 4;
    loop {
        let (low, high) = (guess.saturating_sub(reach), (guess + reach).min(last));
        if (low == 0 || hash(&rows[low]) < wanted) && (high == last || hash(&rows[high]) >= wanted)
        {
            return &rows[low + rows[low..=high].partition_point(|row| hash(row) < wanted)..];
        }
        reach *= 4;
    }
}

#[cfg(test)]
mod tests {
    use super::rows_from;

    #[test]
    fn guessing_finds_what_halving_would() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let spread = random.choice([u64::MAX, 1 << 40, 5]).unwrap();
            let mut rows: Vec<u64> = (0..random.usize(..400))
                .map(|_| random.u64(..=spread))
                .collect();
            rows.sort_unstable();
            for wanted in rows.iter().copied().chain([0, random.u64(..), u64::MAX]) {
                assert_eq!(
                    rows_from(&rows, wanted, |&row| row),
                    &rows[rows.partition_point(|&row| row < wanted)..]
                );
            }
        }
    }
}
