//! Collects parsed files in memory, and writes them out as one segment.

use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use graft_search::{MethodId, StoredMethod, Term, Variant};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3;

use super::catalog::{self, CatalogWriter};
use super::pack::{self, PackWriter};
use super::postings::PostingsWriter;
use super::store::{self, Record};
use super::{FINGERPRINTS, postings_file};
use crate::manifest::{Checksum, Counts, Part, SegmentEntry, hex};

/// At 16 bytes each, these are most of a build's memory.
const MAX_POSTINGS: usize = 24_000_000;

pub(crate) struct ParsedFile {
    pub(crate) path: String,
    pub(crate) licence: Option<String>,
    pub(crate) fingerprints: Vec<Term>,
    pub(crate) methods: Vec<ParsedMethod>,
    pub(crate) counts: Counts,
}

pub(crate) struct ParsedMethod {
    pub(crate) id: MethodId,
    pub(crate) stored: StoredMethod,
    /// An earlier segment stores it.
    pub(crate) known: bool,
    pub(crate) line: u32,
    pub(crate) class: String,
    pub(crate) statements: u64,
    /// For each of the shard's variants, in order.
    pub(crate) documents: Vec<Vec<Document>>,
}

pub(crate) struct Document {
    pub(crate) span: Range<u32>,
    pub(crate) terms: Vec<(Term, u32)>,
}

pub(crate) struct SegmentWriter {
    entry: SegmentEntry,
    stored: FxHashSet<MethodId>,
    pack: PackWriter,
    methods: Vec<Record>,
    catalog: CatalogWriter,
    fingerprints: PostingsWriter,
    /// With the records of their statement stores.
    variants: Vec<(Variant, PostingsWriter, Vec<Record>)>,
}

impl SegmentWriter {
    pub(crate) fn new(variants: &[Variant]) -> Result<Self> {
        Ok(Self {
            entry: SegmentEntry::default(),
            stored: FxHashSet::default(),
            pack: PackWriter::new()?,
            methods: Vec::new(),
            catalog: CatalogWriter::default(),
            fingerprints: PostingsWriter::default(),
            variants: variants
                .iter()
                .map(|&variant| (variant, PostingsWriter::default(), Vec::new()))
                .collect(),
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entry.parts.is_empty()
    }

    pub(crate) fn is_full(&self, max_source_bytes: u64) -> bool {
        let postings: usize = self
            .variants
            .iter()
            .map(|(_, postings, _)| postings.len())
            .sum();
        self.entry.counts.source_bytes >= max_source_bytes || postings >= MAX_POSTINGS
    }

    /// `part` tells whose file it is, and how far the project has come with it.
    pub(crate) fn add(&mut self, mut part: Part, file: ParsedFile) -> Result<()> {
        let marks: Vec<(Term, u32)> = file.fingerprints.iter().map(|&term| (term, 1)).collect();
        let number = self.catalog.add_file(
            &part.project,
            &file.path,
            file.licence.as_deref(),
            marks.len(),
        );
        self.fingerprints.add(number.into(), &marks);
        let earlier = self.entry.parts.pop_if(|last| last.project == part.project);
        part.fingerprints = earlier.map_or(0, |earlier| earlier.fingerprints) + marks.len() as u64;
        self.entry.parts.push(part);
        self.entry.counts += file.counts;
        for method in file.methods {
            self.catalog
                .add_copy(method.id, number, method.line, &method.class);
            self.add_method(method)?;
        }
        Ok(())
    }

    fn add_method(&mut self, method: ParsedMethod) -> Result<()> {
        let is_new = !method.known && self.stored.insert(method.id);
        for ((variant, postings, statements), documents) in
            self.variants.iter_mut().zip(&method.documents)
        {
            for Document { span, terms } in documents {
                if !is_new {
                    postings.add_copy(terms);
                    continue;
                }
                postings.add(method.id.document_key(span), terms);
                if !variant.is_whole_methods() {
                    statements.push([self.methods.len() as u32, span.start, span.end, 0]);
                }
            }
        }
        if is_new {
            self.methods.push(self.pack.add(&method.stored)?);
            self.entry.counts.stored_methods += 1;
            self.entry.counts.statements += method.statements;
        }
        Ok(())
    }

    /// Writes the segment durably. It is not part of the shard until the manifest lists it.
    pub(crate) fn finish(self, folder: &Path) -> Result<SegmentEntry> {
        fs::create_dir(folder)?;
        let mut digest = Xxh3::new();
        let mut write = |name: &str, bytes: Vec<u8>| {
            digest.update(&bytes);
            fs::write(folder.join(name), bytes)
        };
        write(pack::FILE_NAME, self.pack.finish()?)?;
        write(catalog::FILE_NAME, self.catalog.finish())?;
        write(&postings_file(FINGERPRINTS), self.fingerprints.finish())?;
        let mut trees = vec![(store::METHODS.to_owned(), self.methods)];
        for (variant, postings, statements) in self.variants {
            write(&postings_file(variant), postings.finish())?;
            if !variant.is_whole_methods() {
                trees.push((store::statements(variant), statements));
            }
        }
        store::write(folder, &trees)?;
        let records = trees.iter().flat_map(|(_, records)| records).flatten();
        records.for_each(|word| digest.update(&word.to_le_bytes()));

        let mut entry = self.entry;
        entry.digest = hex(digest.digest128());
        for file in store::files_under(folder)? {
            let path = folder.join(&file);
            File::open(&path)?.sync_all()?;
            File::open(path.parent().unwrap_or(folder))?.sync_all()?;
            entry.files.insert(
                file.to_string_lossy().into_owned(),
                Checksum::of_file(&path)?,
            );
        }
        Ok(entry)
    }
}
