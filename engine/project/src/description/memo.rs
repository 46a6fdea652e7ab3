//! What a build told and generated, kept so that the next run need not start the build tool.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Request;
use crate::tree::{self, Listing};
use crate::{CacheEntry, Module, Project, gradle, maven};

const MOST_BYTES: usize = 256 << 20;
const VARIABLES: [&str; 9] = [
    "CI",
    "GRADLE_HOME",
    "GRADLE_OPTS",
    "JAVA_OPTS",
    "JAVA_TOOL_OPTIONS",
    "MAVEN_ARGS",
    "MAVEN_HOME",
    "MAVEN_OPTS",
    "PATH",
];

/// The one entry for a folder, built in one way.
pub(super) struct Memo<'a> {
    entry: CacheEntry,
    root: &'a Path,
}

/// The first line of an entry. The contents of `written` follow it.
#[derive(Serialize, Deserialize)]
struct Header {
    root: PathBuf,
    project: Project,
    /// Every file of the user's, with its hash if the build depends on its content.
    inputs: BTreeMap<PathBuf, Option<String>>,
    /// The size and time of each library.
    libraries: BTreeMap<PathBuf, Option<(u64, i64, i64)>>,
    removed: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// With their modes and lengths.
    written: Vec<(PathBuf, u32, usize)>,
}

impl<'a> Memo<'a> {
    pub(super) fn of(request: &Request<'a>) -> Option<Self> {
        let home = env::home_dir().unwrap_or_default();
        let settings = [maven::settings_files(&home), gradle::settings_files(&home)].concat();
        let settings: Vec<_> = settings.iter().map(|it| tree::digest(it).ok()).collect();
        let is_read =
            |name: &str| VARIABLES.contains(&name) || name.starts_with("ORG_GRADLE_PROJECT_");
        let variables: BTreeSet<_> = env::vars_os()
            .filter(|it| is_read(&it.0.to_string_lossy()))
            .collect();
        // Another graft may describe a build in another way.
        let graft = stamp(&env::current_exe().ok()?)?;
        let key = (
            graft,
            request.origin,
            request.arguments,
            &request.jdk,
            settings,
            variables,
        );
        Some(Self {
            entry: CacheEntry::new("builds", &format!("{key:?}"))?,
            root: request.root,
        })
    }

    /// Leaves the copy as the build would, unless something that the build reads has changed.
    pub(super) fn recall(&self, files: &Listing) -> Result<Option<Project>> {
        let Some(content) = self.entry.read() else {
            return Ok(None);
        };
        let mut parts = content.splitn(2, |&byte| byte == b'\n');
        let header = serde_json::from_slice::<Header>(parts.next().unwrap_or_default());
        let Some(header) = header.ok().filter(|it| it.holds_for(files)) else {
            return Ok(None);
        };
        for folder in &header.folders {
            fs::create_dir_all(self.root.join(folder))?;
        }
        let mut contents = parts.next().unwrap_or_default();
        for path in header
            .removed
            .iter()
            .chain(header.written.iter().map(|it| &it.0))
        {
            // Most are new; one that is not may be read-only.
            let _ = fs::remove_file(self.root.join(path));
        }
        for (path, mode, length) in &header.written {
            let bytes = contents
                .split_off(..*length)
                .context("the cached build ends early")?;
            let (path, moved) = (
                self.root.join(path),
                tree::rerooted(bytes, &header.root, self.root),
            );
            fs::write(&path, moved.as_deref().unwrap_or(bytes))?;
            fs::set_permissions(&path, fs::Permissions::from_mode(*mode))?;
        }
        Ok(Some(header.project.moved(&header.root, self.root)))
    }

    /// `before` lists the copy as it was before the build.
    pub(super) fn keep(&self, before: &Listing, project: &Project) -> Result<()> {
        let after = tree::listing(self.root)?;
        let (mut written, mut contents) = (Vec::new(), Vec::new());
        for (path, _) in after
            .iter()
            .filter(|(path, hash)| before.get(*path) != Some(hash))
        {
            let file = fs::symlink_metadata(self.root.join(path))?;
            ensure!(file.is_file(), "the build makes links");
            ensure!(
                contents.len() + file.len() as usize <= MOST_BYTES,
                "the build makes too much"
            );
            let bytes = fs::read(self.root.join(path))?;
            written.push((path.clone(), file.mode(), bytes.len()));
            contents.extend(bytes);
        }
        let is_compiled = |path: &Path| {
            path.extension()
                .is_some_and(|it| it == "class" || it == "jar")
        };
        let follows_java =
            project.modules.iter().any(generates) || written.iter().any(|it| is_compiled(&it.0));
        let is_compiled_by_us = |path: &Path| {
            let mut roots = project
                .modules
                .iter()
                .flat_map(|it| it.sources.iter().chain(&it.tests));
            tree::is_java(path)
                && !path.ends_with("module-info.java")
                && roots.any(|it| path.starts_with(it))
        };
        let input = |(path, hash): (&PathBuf, &blake3::Hash)| {
            (
                path.clone(),
                (follows_java || !is_compiled_by_us(path)).then(|| hash.to_string()),
            )
        };
        let folders = WalkDir::new(self.root)
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_dir());
        let header = Header {
            root: self.root.to_owned(),
            project: project.clone(),
            inputs: before.iter().map(input).collect(),
            libraries: (project.outside_files(self.root).into_iter())
                .map(|it| (it.clone(), stamp(&it)))
                .collect(),
            removed: before
                .keys()
                .filter(|it| !after.contains_key(*it))
                .cloned()
                .collect(),
            folders: folders
                .filter_map(|it| Some(it.path().strip_prefix(self.root).ok()?.to_owned()))
                .collect(),
            written,
        };
        self.entry
            .write(&[serde_json::to_vec(&header)?, vec![b'\n'], contents].concat())
    }
}

impl Header {
    fn holds_for(&self, files: &Listing) -> bool {
        let is_same = |(hash, now): (&Option<String>, &blake3::Hash)| {
            hash.as_ref().is_none_or(|it| *it == now.to_string())
        };
        self.inputs.keys().eq(files.keys())
            && self.inputs.values().zip(files.values()).all(is_same)
            && self
                .libraries
                .iter()
                .all(|(path, known)| stamp(path) == *known)
    }
}

/// Whether the build may have made something out of the Java files.
fn generates(module: &Module) -> bool {
    let mut options = module
        .compiler_args
        .iter()
        .chain(&module.test_compiler_args);
    !module.generated_sources.is_empty() || options.any(|it| it.starts_with("-processor"))
}

fn stamp(path: &Path) -> Option<(u64, i64, i64)> {
    let file = fs::metadata(path).ok()?;
    Some((file.len(), file.mtime(), file.mtime_nsec()))
}
