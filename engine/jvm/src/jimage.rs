//! The JDK's `lib/modules`, which holds its classes from release 9 on. The layout is that of
//! `jdk.internal.jimage.BasicImageReader`, version 1.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustc_hash::FxHashMap;

const MAGIC: u32 = 0xcafe_dada;
const HEADER_BYTES: usize = 28;
const MOST_INDEX_BYTES: usize = 256 << 20;

const MODULE: usize = 1;
const FOLDER: usize = 2;
const BASE: usize = 3;
const EXTENSION: usize = 4;
const OFFSET: usize = 5;
const COMPRESSED: usize = 6;
const SIZE: usize = 7;

pub(crate) struct Image {
    file: File,
    /// The place and size of each class of the `java.*` modules, by a name such as `java/util/Map`.
    classes: FxHashMap<String, (u64, usize)>,
}

impl Image {
    /// `None` for another format. A compressed image seems to hold no class.
    pub(crate) fn open(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        let header = read_at(&file, 0, HEADER_BYTES)?;
        let word = |bytes: &[u8], index: usize| {
            Some(u32::from_ne_bytes(*bytes.get(4 * index..)?.first_chunk()?) as usize)
        };
        if word(&header, 0)? != MAGIC as usize || word(&header, 1)? >> 16 != 1 {
            return None;
        }
        let (entries, locations, strings) =
            (word(&header, 4)?, word(&header, 5)?, word(&header, 6)?);
        let length = Some(HEADER_BYTES + 8 * entries + locations + strings)
            .filter(|&it| it <= MOST_INDEX_BYTES)?;
        let index = read_at(&file, 0, length)?;
        let (offsets, rest) = index[HEADER_BYTES + 4 * entries..].split_at(4 * entries);
        let (locations, strings) = rest.split_at(locations);
        let text = |at: u64| {
            std::ffi::CStr::from_bytes_until_nul(strings.get(at as usize..)?)
                .ok()?
                .to_str()
                .ok()
        };
        let class = |entry| {
            let it = attributes(locations.get(word(offsets, entry)?..)?)?;
            let is_wanted = it[COMPRESSED] == 0
                && text(it[EXTENSION])? == "class"
                && text(it[MODULE])?.starts_with("java.");
            is_wanted.then_some(())?;
            let name = format!("{}/{}", text(it[FOLDER])?, text(it[BASE])?);
            Some((name, (length as u64 + it[OFFSET], it[SIZE] as usize)))
        };
        let classes = (0..entries).filter_map(class).collect();
        Some(Self { file, classes })
    }

    pub(crate) fn class(&self, name: &str) -> Option<Vec<u8>> {
        let &(offset, size) = self.classes.get(name)?;
        read_at(&self.file, offset, size)
    }
}

fn read_at(file: &File, offset: u64, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    file.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
}

/// Each is a byte of kind and length, then a big-endian number; kind 0 ends them.
fn attributes(mut bytes: &[u8]) -> Option<[u64; 32]> {
    let mut values = [0; 32];
    while let Some((&head, rest)) = bytes.split_first().filter(|(head, _)| **head >> 3 != 0) {
        let value;
        (value, bytes) = rest.split_at_checked(usize::from(head & 7) + 1)?;
        values[usize::from(head >> 3)] = value
            .iter()
            .fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    }
    Some(values)
}
