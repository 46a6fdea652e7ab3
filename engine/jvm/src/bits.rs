//! A set of small numbers, laid out as Java's `BitSet` sends it.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Bits(Vec<u64>);

impl Bits {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Bits {
        let word = |chunk: &[u8]| {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            u64::from_le_bytes(word)
        };
        Bits(bytes.chunks(8).map(word).collect())
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    pub(crate) fn insert(&mut self, number: u32) {
        let index = number as usize / 64;
        if self.0.len() <= index {
            self.0.resize(index + 1, 0);
        }
        self.0[index] |= 1 << (number % 64);
    }

    pub(crate) fn contains(&self, number: u32) -> bool {
        (self.0.get(number as usize / 64)).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    pub(crate) fn add_all(&mut self, other: &Bits) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        (self.0.iter_mut().zip(&other.0)).for_each(|(word, more)| *word |= more);
    }

    /// Drops the numbers from `end` up.
    pub(crate) fn truncate(&mut self, end: u32) {
        let index = end as usize / 64;
        self.0.truncate(index + 1);
        if let Some(word) = self.0.get_mut(index) {
            *word &= (1 << (end % 64)) - 1;
        }
        while self.0.pop_if(|word| *word == 0).is_some() {}
        self.0.shrink_to_fit();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        (0u32..).zip(&self.0).flat_map(|(index, &word)| {
            let mut left = word;
            std::iter::from_fn(move || {
                let bit = (left != 0).then(|| left.trailing_zeros())?;
                left &= left - 1;
                Some(index * 64 + bit)
            })
        })
    }

    pub(crate) fn meets(&self, other: &SparseBits) -> bool {
        (other.0.iter())
            .any(|&(index, mask)| self.0.get(index).is_some_and(|word| word & mask != 0))
    }
}

impl FromIterator<u32> for Bits {
    fn from_iter<T: IntoIterator<Item = u32>>(numbers: T) -> Bits {
        let mut bits = Bits::default();
        numbers.into_iter().for_each(|number| bits.insert(number));
        bits
    }
}

/// The words of a `Bits` that are not empty, for a few numbers held against many sets.
#[derive(Debug)]
pub(crate) struct SparseBits(Vec<(usize, u64)>);

impl From<Bits> for SparseBits {
    fn from(bits: Bits) -> SparseBits {
        let words = bits.0.into_iter().enumerate();
        SparseBits(words.filter(|&(_, word)| word != 0).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncation_keeps_exactly_the_smaller_numbers() {
        for end in [0, 1, 63, 64, 65, 128, 500] {
            let mut bits: Bits = (0..200).collect();
            bits.truncate(end);
            assert!(bits.iter().eq(0..end.min(200)), "{end}");
            assert_eq!(Bits::from_bytes(&bits.to_bytes()), bits);
        }
    }
}
