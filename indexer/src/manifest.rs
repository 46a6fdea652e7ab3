//! `manifest.json`: what a shard holds. Replacing it is what publishes a segment.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use graft_project::Problem;
use graft_search::Variant;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::share::Share;

pub(crate) const FORMAT: u32 = 1;
pub(crate) const FILE_NAME: &str = "manifest.json";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) share: Share,
    /// Names of [`Variant`]s.
    pub(crate) postings: Vec<String>,
    pub(crate) segments: Vec<SegmentEntry>,
    /// False from the start of a build until its end.
    pub(crate) finished: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SegmentEntry {
    pub(crate) parts: Vec<Part>,
    pub(crate) counts: Counts,
    /// By path within the segment's folder.
    pub(crate) files: BTreeMap<String, Checksum>,
    /// Of the content alone: sled's files differ from run to run, though their records do not.
    pub(crate) digest: String,
}

/// The files of one project that one segment holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) project: String,
    /// Changes when the project's files do.
    pub(crate) stamp: String,
    /// How many of its files this segment and the earlier ones hold.
    pub(crate) files_done: usize,
    pub(crate) fingerprints: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub files: u64,
    pub source_bytes: u64,
    /// Every copy counts.
    pub methods: u64,
    /// Each distinct method once.
    pub stored_methods: u64,
    /// In the stored methods.
    pub statements: u64,
    /// Indexed, but for the parts that did not parse or were nested too deeply.
    pub partly_parsed_files: u64,
    /// Indexed up to the size limit.
    pub oversized_files: u64,
    /// Indexed as UTF-16 or Latin-1.
    pub not_utf8_files: u64,
    pub unreadable_files: u64,
    /// Left out for their size.
    pub oversized_methods: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.files += other.files;
        self.source_bytes += other.source_bytes;
        self.methods += other.methods;
        self.stored_methods += other.stored_methods;
        self.statements += other.statements;
        self.partly_parsed_files += other.partly_parsed_files;
        self.oversized_files += other.oversized_files;
        self.not_utf8_files += other.not_utf8_files;
        self.unreadable_files += other.unreadable_files;
        self.oversized_methods += other.oversized_methods;
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checksum {
    pub(crate) bytes: u64,
    pub(crate) xxh3: String,
}

impl Checksum {
    pub(crate) fn of_file(path: &Path) -> io::Result<Self> {
        let mut hasher = Xxh3::new();
        let bytes = io::copy(
            &mut io::BufReader::with_capacity(1 << 20, File::open(path)?),
            &mut hasher,
        )?;
        Ok(Self {
            bytes,
            xxh3: hex(hasher.digest128()),
        })
    }
}

pub(crate) fn hex(hash: u128) -> String {
    format!("{hash:032x}")
}

/// The file: the manifest under a version and a checksum.
#[derive(Serialize, Deserialize)]
struct Envelope<M> {
    format: u32,
    xxh3: String,
    shard: M,
}

impl Manifest {
    pub(crate) fn read(shard: &Path) -> Result<Self, Problem> {
        Self::read_if_intact(shard)?.map_err(|fault| damaged(shard, fault))
    }

    /// The inner error is damage, which a build may mend; the outer one it must leave alone.
    pub(crate) fn read_if_intact(shard: &Path) -> Result<Result<Self, String>, Problem> {
        let bytes = match fs::read(shard.join(FILE_NAME)) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Err(format!("{FILE_NAME} is missing")));
            }
            Err(error) => {
                return Err(Problem::new(
                    format!("cannot read shard {}: {error}", shard.display()),
                    "check its permissions",
                ));
            }
        };
        let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if let Some(format) = value["format"]
            .as_u64()
            .filter(|&format| format > FORMAT.into())
        {
            return Err(Problem::new(
                format!(
                    "shard {} has format {format}, and this graft reads up to {FORMAT}",
                    shard.display()
                ),
                "upgrade graft",
            ));
        }
        let envelope = serde_json::from_value::<Envelope<Self>>(value).ok();
        let intact = envelope.filter(|it| it.format == FORMAT && it.xxh3 == it.shard.checksum());
        Ok(intact
            .map(|it| it.shard)
            .ok_or(format!("{FILE_NAME} does not match its checksum")))
    }

    /// Atomic: a reader or a crash sees the old manifest or the new.
    pub(crate) fn publish(&self, shard: &Path) -> Result<()> {
        let envelope = Envelope {
            format: FORMAT,
            xxh3: self.checksum(),
            shard: self,
        };
        let draft = shard.join("manifest.new");
        let publish = || -> io::Result<()> {
            write_durably(&draft, &serde_json::to_vec(&envelope)?)?;
            fs::rename(&draft, shard.join(FILE_NAME))?;
            File::open(shard)?.sync_all()
        };
        publish().with_context(|| format!("cannot write the manifest of {}", shard.display()))
    }

    fn checksum(&self) -> String {
        hex(xxh3_128(&serde_json::to_vec(self).unwrap_or_default()))
    }

    pub(crate) fn variants(&self) -> Vec<Variant> {
        self.postings
            .iter()
            .filter_map(|name| name.parse().ok())
            .collect()
    }

    /// The same for two shards of the same projects, however and wherever they were built.
    pub(crate) fn digest(&self) -> String {
        let segments: String = self
            .segments
            .iter()
            .map(|segment| segment.digest.as_str())
            .collect();
        hex(xxh3_128(
            format!("{} {:?} {segments}", self.share, self.postings).as_bytes(),
        ))
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.segments.iter().flat_map(|segment| &segment.parts)
    }

    pub(crate) fn counts(&self) -> Counts {
        let mut sum = Counts::default();
        self.segments
            .iter()
            .for_each(|segment| sum += segment.counts);
        sum
    }
}

/// How closely to look at a segment's files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Check {
    Sizes,
    Checksums,
}

impl SegmentEntry {
    /// What is wrong with the segment in `folder`, if anything.
    pub(crate) fn fault(&self, folder: &Path, check: Check) -> Option<String> {
        self.files.iter().find_map(|(name, expected)| {
            let path = folder.join(name);
            let fault = match fs::metadata(&path).map(|found| found.len()) {
                Err(error) => format!("cannot be read ({error})"),
                Ok(bytes) if bytes != expected.bytes => {
                    format!("has {bytes} bytes instead of {}", expected.bytes)
                }
                _ if check == Check::Checksums
                    && Checksum::of_file(&path).ok().as_ref() != Some(expected) =>
                {
                    "does not match its checksum".to_owned()
                }
                _ => return None,
            };
            Some(format!("{}/{name} {fault}", folder.file_name()?.display()))
        })
    }
}

pub(crate) fn segment_folder(shard: &Path, index: usize) -> PathBuf {
    shard.join(format!("segment-{:05}", index + 1))
}

pub(crate) fn damaged(shard: &Path, fault: impl std::fmt::Display) -> Problem {
    let option = Share::of_folder(shard)
        .filter(|&share| share != Share::WHOLE)
        .map(|share| format!(" with --shard {share}"));
    Problem::new(
        format!("shard {} is damaged: {fault}", shard.display()),
        format!(
            "copy it again, or mend it by running `graft index build`{} again",
            option.unwrap_or_default()
        ),
    )
}

pub(crate) fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}
