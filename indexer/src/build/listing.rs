//! The Java files of one project, whether it is a folder or an archive.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;
use zip::ZipArchive;

use super::licence;
use crate::manifest::hex;

const MAX_LICENCE_BYTES: u64 = 256 << 10;

pub(super) struct Entry {
    /// Relative to the project.
    pub(super) path: String,
    pub(super) bytes: u64,
    /// Its checksum in an archive, or else the time of its last change.
    version: u64,
    place: Place,
}

enum Place {
    File(PathBuf),
    Archived(usize),
    /// A folder that could not be listed.
    Unreachable,
}

/// An opened project.
pub(super) struct Listing {
    archive: Option<ZipArchive<BufReader<File>>>,
    /// Sorted by path.
    pub(super) java: Vec<Entry>,
    licence_files: Vec<Entry>,
}

impl Listing {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let is_wanted = |name: &str| is_java(name) || licence::rank_of_file(name).is_some();
        let (archive, mut entries) = if path.is_dir() {
            fs::read_dir(path)?;
            (None, list_folder(path, is_wanted))
        } else if path.is_file() {
            let mut archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
            let entries = list_archive(&mut archive, is_wanted);
            (Some(archive), entries)
        } else {
            return Err(io::Error::other("it is neither a folder nor a file"));
        };
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let is_source =
            |entry: &Entry| is_java(&entry.path) || matches!(entry.place, Place::Unreachable);
        let (java, mut licence_files): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_source);
        licence_files.sort_by_key(|entry| licence::rank_of_file(&entry.path));
        Ok(Self {
            archive,
            java,
            licence_files,
        })
    }

    /// Changes when any Java file does.
    pub(super) fn stamp(&self) -> String {
        let mut hasher = Xxh3::new();
        for entry in &self.java {
            hasher.update(format!("{} {} {}\n", entry.path, entry.bytes, entry.version).as_bytes());
        }
        hex(hasher.digest128())
    }

    /// The first `limit` bytes of Java file `index`.
    pub(super) fn read(&mut self, index: usize, limit: u64) -> io::Result<Vec<u8>> {
        read(&mut self.archive, &self.java[index], limit)
    }

    pub(super) fn licence(&mut self) -> Option<String> {
        self.licence_files.iter().take(8).find_map(|entry| {
            let bytes = read(&mut self.archive, entry, MAX_LICENCE_BYTES).ok()?;
            licence::of_project_file(&entry.path, &String::from_utf8_lossy(&bytes))
        })
    }
}

/// macOS leaves a `._Name.java` of metadata beside each file that it archives.
fn is_java(path: &str) -> bool {
    path.ends_with(".java")
        && !path
            .rsplit('/')
            .next()
            .is_some_and(|name| name.starts_with("._"))
}

/// Links are not followed, so a project cannot lead out of itself or round in a circle.
fn list_folder(root: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<Entry> {
    let relative = |path: &Path| {
        path.strip_prefix(root)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    };
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(entry.file_type().is_dir()
                && entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    let entry = |found: walkdir::Result<walkdir::DirEntry>| match found {
        Err(error) => Some(Entry {
            path: relative(error.path()?),
            bytes: 0,
            version: 0,
            place: Place::Unreachable,
        }),
        Ok(found) => {
            let path = Some(relative(found.path()))
                .filter(|path| found.file_type().is_file() && is_wanted(path))?;
            let metadata = found.metadata().ok()?;
            let changed = metadata
                .modified()
                .ok()
                .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            Some(Entry {
                path,
                bytes: metadata.len(),
                version: changed.map_or(0, |since| since.as_nanos() as u64),
                place: Place::File(found.into_path()),
            })
        }
    };
    WalkDir::new(root)
        .into_iter()
        .filter_entry(is_shown)
        .filter_map(entry)
        .collect()
}

fn list_archive(
    archive: &mut ZipArchive<BufReader<File>>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Entry> {
    let count = archive.len();
    let entry = |index| {
        let file = archive.by_index_raw(index).ok()?;
        let path = String::from_utf8_lossy(file.name_raw()).replace('\\', "/");
        is_wanted(&path).then(|| Entry {
            path,
            bytes: file.size(),
            version: file.crc32().into(),
            place: Place::Archived(index),
        })
    };
    (0..count).filter_map(entry).collect()
}

fn read(
    archive: &mut Option<ZipArchive<BufReader<File>>>,
    entry: &Entry,
    limit: u64,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(entry.bytes.min(limit) as usize);
    match (&entry.place, archive) {
        (Place::File(path), _) => File::open(path)?.take(limit).read_to_end(&mut bytes)?,
        (Place::Archived(index), Some(archive)) => archive
            .by_index(*index)?
            .take(limit)
            .read_to_end(&mut bytes)?,
        _ => return Err(io::ErrorKind::PermissionDenied.into()),
    };
    Ok(bytes)
}
