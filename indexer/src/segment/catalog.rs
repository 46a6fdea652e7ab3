//! `catalog`: where every copy of every method stands.
//!
//! ```text
//! rows    for each copy, sorted: method id u128, file u32, line u32, class u32
//! rows    for each file: project u32, path u32, licence u32, fingerprints u32
//! bytes   strings, each a varint length and its UTF-8; a row holds a string as its offset
//! ```

use std::io;
use std::path::Path;

use graft_search::{MethodId, Origin, Relative};
use memmap2::Mmap;
use rustc_hash::FxHashMap;

use super::bytes::{Cursor, map, put_u32s, put_varint, rows_from, u32s};

pub(super) const FILE_NAME: &str = "catalog";

#[derive(Default)]
pub(super) struct CatalogWriter {
    copies: Vec<(MethodId, [u32; 3])>,
    files: Vec<[u32; 4]>,
    strings: Vec<u8>,
    offsets: FxHashMap<String, u32>,
}

impl CatalogWriter {
    fn string(&mut self, text: &str) -> u32 {
        if let Some(&offset) = self.offsets.get(text) {
            return offset;
        }
        let offset = self.strings.len() as u32;
        put_varint(&mut self.strings, text.len() as u32);
        self.strings.extend(text.as_bytes());
        self.offsets.insert(text.to_owned(), offset);
        offset
    }

    /// Returns the file's number.
    pub(super) fn add_file(
        &mut self,
        project: &str,
        path: &str,
        licence: Option<&str>,
        fingerprints: usize,
    ) -> u32 {
        let [project, path, licence] =
            [project, path, licence.unwrap_or_default()].map(|text| self.string(text));
        self.files
            .push([project, path, licence, fingerprints as u32]);
        self.files.len() as u32 - 1
    }

    pub(super) fn add_copy(&mut self, method: MethodId, file: u32, line: u32, class: &str) {
        let class = self.string(class);
        self.copies.push((method, [file, line, class]));
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.copies.sort_unstable();
        let mut file = Vec::new();
        put_u32s(&mut file, [self.copies.len() as u32]);
        for (method, rest) in self.copies {
            file.extend(method.0.to_le_bytes());
            put_u32s(&mut file, rest);
        }
        put_u32s(&mut file, [self.files.len() as u32]);
        put_u32s(&mut file, self.files.into_iter().flatten());
        file.append(&mut self.strings);
        file
    }
}

pub(crate) struct Catalog(Mmap);

struct Tables<'a> {
    copies: &'a [[u8; 28]],
    files: &'a [[u8; 16]],
    strings: &'a [u8],
}

impl Catalog {
    pub(crate) fn open(segment: &Path) -> io::Result<Self> {
        map(&segment.join(FILE_NAME)).map(Self)
    }

    fn tables(&self) -> Option<Tables<'_>> {
        let mut cursor = Cursor(&self.0);
        Some(Tables {
            copies: cursor.rows()?,
            files: cursor.rows()?,
            strings: cursor.0,
        })
    }

    pub(crate) fn holds(&self, method: MethodId) -> bool {
        self.tables()
            .is_some_and(|tables| tables.copies_of(method).next().is_some())
    }

    pub(crate) fn origins(&self, method: MethodId) -> Option<Vec<Origin>> {
        let tables = self.tables()?;
        let origin = |[file, line, class]: [u32; 3]| {
            let [project, path, licence, _] = tables.file(file)?;
            Some(Origin {
                project: tables.string(project)?,
                path: tables.string(path)?,
                line,
                class: tables.string(class)?,
                licence: Some(tables.string(licence)?).filter(|licence| !licence.is_empty()),
            })
        };
        tables.copies_of(method).map(origin).collect()
    }

    pub(crate) fn projects(&self) -> Option<Vec<String>> {
        let tables = self.tables()?;
        let mut names: Vec<u32> = tables.files.iter().map(|row| u32s::<1>(row)[0]).collect();
        names.dedup();
        names.into_iter().map(|name| tables.string(name)).collect()
    }

    /// With `of_project` left at 0, since a project may span segments.
    pub(super) fn relative(&self, file: u32, shared: u32) -> Option<Relative> {
        let tables = self.tables()?;
        let [project, path, _, of_file] = tables.file(file)?;
        Some(Relative {
            project: tables.string(project)?,
            path: tables.string(path)?,
            shared,
            of_file,
            of_project: 0,
        })
    }
}

impl Tables<'_> {
    fn copies_of(&self, method: MethodId) -> impl Iterator<Item = [u32; 3]> {
        let id = |row: &[u8; 28]| u128::from_le_bytes(std::array::from_fn(|index| row[index]));
        let high_half = |id: u128| (id >> 64) as u64;
        rows_from(self.copies, high_half(method.0), |row| high_half(id(row)))
            .iter()
            .skip_while(move |row| id(row) < method.0)
            .take_while(move |row| id(row) == method.0)
            .map(|row| u32s(&row[16..]))
    }

    fn file(&self, number: u32) -> Option<[u32; 4]> {
        self.files.get(number as usize).map(|row| u32s(row))
    }

    fn string(&self, offset: u32) -> Option<String> {
        let mut cursor = Cursor(self.strings.get(offset as usize..)?);
        let length = cursor.varint()? as usize;
        String::from_utf8(cursor.take(length)?.to_vec()).ok()
    }
}
