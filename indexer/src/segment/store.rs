//! `store/`: the sled database with the method store and the statement stores.
//!
//! The method store tells where each method lies in the pack. A statement store tells, for one
//! kind of statement-level postings, which statements of which method each document is. Records
//! are packed into pages, since sled's cost is per key.
//!
//! sled admits one process, and writes to a database whenever it opens one. So nobody opens the
//! published files: each process opens a private copy.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use graft_project::TempFolder;
use sled::{Db, Tree};
use walkdir::WalkDir;

use super::bytes::{put_u32s, u32s};

pub(super) const FOLDER: &str = "store";
pub(super) const METHODS: &str = "methods";
const RECORDS_PER_PAGE: usize = 64;
const RECORD_BYTES: usize = 16;
const CACHE_BYTES: u64 = 16 << 20;

/// For a method, its place in the pack. For statements: their method's number, and their start
/// and end in its text.
pub(super) type Record = [u32; 4];

pub(super) fn statements(variant: impl std::fmt::Display) -> String {
    format!("statements/{variant}")
}

fn open_database(path: &Path) -> sled::Result<Db> {
    let config = sled::Config::new().path(path).cache_capacity(CACHE_BYTES);
    config.segment_size(1 << 17).flush_every_ms(None).open()
}

/// Writes each tree's records, numbered from 0, and checks that they read back.
pub(super) fn write(segment: &Path, trees: &[(String, Vec<Record>)]) -> Result<()> {
    let scratch = TempFolder::new()?;
    let draft = scratch.path().join(FOLDER);
    let database = open_database(&draft)?;
    for (name, records) in trees {
        let tree = database.open_tree(name)?;
        for (page, number) in records.chunks(RECORDS_PER_PAGE).zip(0_u32..) {
            let mut bytes = Vec::new();
            put_u32s(&mut bytes, page.iter().flatten().copied());
            tree.insert(number.to_be_bytes(), bytes)?;
        }
    }
    database.flush()?;
    drop(database);
    // sled's threads may touch the draft a moment longer; they cannot touch a copy.
    copy_folder(&draft, &segment.join(FOLDER))?;
    let store = Store::open(segment)?;
    for (name, records) in trees {
        let tree = store.tree(name)?;
        let mut samples = records.iter().zip(0..).step_by(RECORDS_PER_PAGE);
        ensure!(
            samples.all(|(record, number)| tree.get(number) == Some(*record)),
            "sled lost records of {name}"
        );
    }
    Ok(())
}

pub(super) struct Store {
    database: Db,
    _copy: TempFolder,
}

impl Store {
    pub(super) fn open(segment: &Path) -> Result<Self> {
        let copy = TempFolder::new()?;
        let path = copy.path().join(FOLDER);
        copy_folder(&segment.join(FOLDER), &path)
            .context("cannot copy an index's store to the temporary folder")?;
        Ok(Self {
            database: open_database(&path)?,
            _copy: copy,
        })
    }

    pub(super) fn tree(&self, name: &str) -> Result<Records> {
        Ok(Records(self.database.open_tree(name)?))
    }
}

pub(super) struct Records(Tree);

impl Records {
    pub(super) fn get(&self, number: u32) -> Option<Record> {
        let page = self
            .0
            .get((number / RECORDS_PER_PAGE as u32).to_be_bytes())
            .ok()??;
        let record = page
            .chunks_exact(RECORD_BYTES)
            .nth(number as usize % RECORDS_PER_PAGE)?;
        Some(u32s(record))
    }
}

/// The files under `folder`, relative to it and sorted.
pub(super) fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            files.extend(entry.path().strip_prefix(folder).map(Path::to_owned));
        }
    }
    Ok(files)
}

/// The copies are writable even where the originals are not.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for file in files_under(from)? {
        let target = to.join(&file);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        io::copy(
            &mut fs::File::open(from.join(file))?,
            &mut fs::File::create(target)?,
        )?;
    }
    Ok(())
}
