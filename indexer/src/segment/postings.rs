//! `NAME.postings`: for each term, the documents that hold it and how often.
//!
//! ```text
//! u64     documents, every copy counted
//! rows    for each stored document: key u64, length u8
//! rows    for each term, sorted: term u64, frequency with copies u32, postings u32, offset u32
//! bytes   postings: bit-packed blocks of 128, then the rest as varints
//! ```

use std::io;
use std::path::Path;

use bitpacking::{BitPacker, BitPacker4x};
use graft_search::{Length, Term};
use memmap2::Mmap;
use rayon::prelude::*;

use super::bytes::{Cursor, map, put_u32s, put_varint, rows_from, u32s};

const BLOCK: usize = BitPacker4x::BLOCK_LEN;
/// Stands for a copy of a document that is stored elsewhere: it counts, but is not listed.
const COPY: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct PostingsWriter {
    all_documents: u64,
    documents: Vec<(u64, Length)>,
    /// A term, a document, and how often the one holds the other.
    postings: Vec<(Term, u32, u32)>,
}

impl PostingsWriter {
    pub(super) fn add(&mut self, key: u64, terms: &[(Term, u32)]) {
        self.post(self.documents.len() as u32, terms);
        self.documents.push((
            key,
            Length::of(terms.iter().map(|&(_, count)| count as usize).sum()),
        ));
    }

    /// Copies count toward the statistics, which makes those independent of the sharding.
    pub(super) fn add_copy(&mut self, terms: &[(Term, u32)]) {
        self.post(COPY, terms);
    }

    fn post(&mut self, document: u32, terms: &[(Term, u32)]) {
        self.all_documents += 1;
        self.postings
            .extend(terms.iter().map(|&(term, count)| (term, document, count)));
    }

    pub(super) fn len(&self) -> usize {
        self.postings.len()
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.postings
            .par_sort_unstable_by_key(|&(term, document, _)| (term, document));
        let lists = || self.postings.chunk_by(|a, b| a.0 == b.0);
        let mut file = self.all_documents.to_le_bytes().to_vec();
        put_u32s(&mut file, [self.documents.len() as u32]);
        for (key, length) in &self.documents {
            file.extend(key.to_le_bytes());
            file.push(length.0);
        }
        put_u32s(&mut file, [lists().count() as u32]);
        let mut data = Vec::new();
        for list in lists() {
            let stored = &list[..list.partition_point(|posting| posting.1 != COPY)];
            file.extend(list[0].0.0.to_le_bytes());
            put_u32s(
                &mut file,
                [list.len(), stored.len(), data.len()].map(|n| n as u32),
            );
            encode(stored, &mut data);
        }
        file.append(&mut data);
        file
    }
}

fn encode(list: &[(Term, u32, u32)], out: &mut Vec<u8>) {
    let packer = BitPacker4x::new();
    let mut packed = [0; BLOCK * 4];
    let mut previous = 0;
    let (blocks, rest) = list.as_chunks::<BLOCK>();
    for block in blocks {
        let (documents, extras) = (
            block.map(|posting| posting.1),
            block.map(|posting| posting.2 - 1),
        );
        let (gap_bits, extra_bits) = (
            packer.num_bits_sorted(previous, &documents),
            packer.num_bits(&extras),
        );
        out.extend([gap_bits, extra_bits]);
        let length = packer.compress_sorted(previous, &documents, &mut packed, gap_bits);
        out.extend(&packed[..length]);
        let length = packer.compress(&extras, &mut packed, extra_bits);
        out.extend(&packed[..length]);
        previous = documents[BLOCK - 1];
    }
    for &(_, document, count) in rest {
        put_varint(out, (document - previous) << 1 | u32::from(count > 1));
        if count > 1 {
            put_varint(out, count - 1);
        }
        previous = document;
    }
}

pub(super) struct PostingsFile(Mmap);

impl PostingsFile {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        map(path).map(Self)
    }

    pub(super) fn read(&self) -> Option<Postings<'_>> {
        let mut cursor = Cursor(&self.0);
        Some(Postings {
            all_documents: cursor.u64()?,
            documents: cursor.rows()?,
            terms: cursor.rows()?,
            data: cursor.0,
        })
    }
}

pub(super) struct Postings<'a> {
    pub(super) all_documents: u64,
    documents: &'a [[u8; 9]],
    terms: &'a [[u8; 20]],
    data: &'a [u8],
}

fn term_of(row: &[u8; 20]) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| row[index]))
}

impl Postings<'_> {
    /// Each stored document's key and length.
    pub(super) fn documents(&self) -> impl ExactSizeIterator<Item = (u64, Length)> {
        self.documents
            .iter()
            .map(|&[key @ .., length]| (u64::from_le_bytes(key), Length(length)))
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = Term> {
        self.terms.iter().map(term_of).map(Term)
    }

    fn entry(&self, term: Term) -> [u32; 3] {
        let row = rows_from(self.terms, term.0, term_of).first();
        row.filter(|row| term_of(row) == term.0)
            .map_or([0; 3], |row| u32s(&row[8..]))
    }

    /// How many documents hold `term`, every copy counted.
    pub(super) fn frequency(&self, term: Term) -> u64 {
        self.entry(term)[0].into()
    }

    /// Hands `visit` the stored documents that hold `term`, a block at a time, and beside them how
    /// much more often than once each does.
    pub(super) fn for_blocks(
        &self,
        term: Term,
        mut visit: impl FnMut(&[u32], &[u32]),
    ) -> Option<()> {
        let [_, count, offset] = self.entry(term).map(|number| number as usize);
        let mut data = Cursor(self.data.get(offset..)?);
        let packer = BitPacker4x::new();
        let (mut documents, mut extras, mut previous) = ([0; BLOCK], [0; BLOCK], 0);
        for _ in 0..count / BLOCK {
            let (gap_bits, extra_bits) = (data.u8()?, data.u8()?);
            let mut block = |bits: u8| {
                data.take(usize::from(bits) * BLOCK / 8)
                    .filter(|_| bits <= 32)
            };
            packer.decompress_sorted(previous, block(gap_bits)?, &mut documents, gap_bits);
            packer.decompress(block(extra_bits)?, &mut extras, extra_bits);
            visit(&documents, &extras);
            previous = documents[BLOCK - 1];
        }
        let rest = count % BLOCK;
        for index in 0..rest {
            let code = data.varint()?;
            previous = previous.checked_add(code >> 1)?;
            documents[index] = previous;
            extras[index] = if code & 1 == 1 { data.varint()? } else { 0 };
        }
        visit(&documents[..rest], &extras[..rest]);
        Some(())
    }
}
