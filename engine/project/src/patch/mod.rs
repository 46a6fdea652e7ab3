//! Reading unified diffs, as tools and language models write them.

mod hunk;
mod parse;
mod splice;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::{FileChange, Workspace, charset, tree};
use parse::FilePatch;

/// The size of the largest patch file that is read.
pub const MAX_PATCH_BYTES: usize = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Why a patch does not apply.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DoesNotApply(String);

impl fmt::Display for DoesNotApply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for DoesNotApply {}

impl Workspace {
    /// The files as the unified diff in `bytes` would leave them, sorted by path.
    pub fn read_patch(&self, bytes: &[u8]) -> Result<Vec<FileChange>, DoesNotApply> {
        if bytes.len() > MAX_PATCH_BYTES {
            return Err(DoesNotApply(format!(
                "the patch is larger than {} MiB",
                MAX_PATCH_BYTES >> 20
            )));
        }
        let text = match Encoding::for_bom(bytes) {
            Some((encoding, mark)) if encoding == UTF_8 => Cow::Borrowed(&bytes[mark..]),
            Some(_) => Cow::Owned(charset::decode(bytes).into_bytes()),
            None => Cow::Borrowed(bytes),
        };
        let mut files = Files {
            workspace: self,
            changed: BTreeMap::new(),
            effort: splice::Effort::default(),
        };
        for patch in parse::parse(&text).map_err(DoesNotApply)? {
            files.change(&patch).map_err(DoesNotApply)?;
        }
        let changes = files
            .changed
            .into_iter()
            .map(|(path, content)| FileChange { path, content });
        // A file that the patch both makes and deletes is no change.
        Ok(changes
            .filter(|it| it.content.is_some() || self.read(&it.path).is_ok())
            .collect())
    }
}

/// The project's files, with the parts of the patch read so far applied.
struct Files<'a> {
    workspace: &'a Workspace,
    changed: BTreeMap<PathBuf, Option<Vec<u8>>>,
    effort: splice::Effort,
}

impl Files<'_> {
    fn change(&mut self, patch: &FilePatch) -> Result<(), String> {
        let (old, new) = (patch.old.as_deref(), patch.new.as_deref());
        let source = match (old, new) {
            (Some(old), _) if patch.moves => self.find(&self.path(old)?),
            (Some(old), Some(new)) => self
                .find(&self.path(new)?)
                .or_else(|| self.find(&self.path(old).ok()?)),
            (Some(old), None) => self.find(&self.path(old)?),
            (None, _) => None,
        };
        let only_adds = !patch.moves
            && new.is_some()
            && patch.hunks.iter().all(|it| it.old_lines().next().is_none());
        if let Some(old) = old.filter(|_| source.is_none() && !only_adds) {
            return Err(format!(
                "{} is not a file of the project",
                without_side(&self.path(old)?).display()
            ));
        }
        let target = match (new, &source) {
            (None, _) => None,
            (Some(_), Some(source)) if !patch.moves => Some(source.clone()),
            (Some(new), _) => Some(self.new_file(new, patch)?),
        };
        let path = target
            .as_ref()
            .or(source.as_ref())
            .ok_or("the patch names no file")?;

        let before = source.as_ref().and_then(|it| self.content(it).ok());
        let after = self
            .patched(path, before.as_deref(), patch)
            .map_err(|reason| format!("{}: {reason}", path.display()))?;
        if target.is_none()
            && !patch.hunks.is_empty()
            && !after.is_empty()
            && after != BYTE_ORDER_MARK
        {
            return Err(format!(
                "{} holds more than the patch deletes",
                path.display()
            ));
        }
        if let Some(source) = source.filter(|_| !patch.keeps_old) {
            self.changed.insert(source, None);
        }
        if let Some(target) = target {
            self.changed.insert(target, Some(after));
        }
        Ok(())
    }

    /// Applies the hunks in the file's encoding, whichever the patch was saved in.
    fn patched(
        &mut self,
        path: &Path,
        before: Option<&[u8]>,
        patch: &FilePatch,
    ) -> Result<Vec<u8>, String> {
        let modules = self.workspace.project().modules.iter();
        let module = modules.rev().find(|it| {
            it.sources
                .iter()
                .chain(&it.tests)
                .any(|root| path.starts_with(root))
        });
        let declared = module.and_then(|it| Encoding::for_label(it.encoding.as_bytes()));
        let legacy = declared.filter(|it| *it != UTF_8);
        let encoding = match before.filter(|it| !it.is_ascii()).map(str::from_utf8) {
            Some(Ok(_)) => Some(UTF_8),
            Some(Err(_)) => legacy.or(Some(WINDOWS_1252)),
            None => declared,
        };
        let mut hunks = patch.hunks.clone();
        for line in hunks
            .iter_mut()
            .flat_map(|it| &mut it.lines)
            .filter(|it| !it.text.is_ascii())
        {
            line.text = match (str::from_utf8(&line.text), encoding) {
                (Ok(text), Some(encoding)) => match encoding.encode(text) {
                    (bytes, _, false) => bytes.into_owned(),
                    _ => continue,
                },
                (Err(_), Some(encoding)) if encoding == UTF_8 => {
                    charset::decode(&line.text).into_bytes()
                }
                _ => continue,
            };
        }
        splice::splice(before.unwrap_or_default(), &hunks, &mut self.effort)
    }

    fn content(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.changed.get(path) {
            Some(content) => content.clone().ok_or(io::ErrorKind::NotFound.into()),
            None => self.workspace.read(path),
        }
    }

    /// `name` as a path that stays in the project.
    fn path(&self, name: &str) -> Result<PathBuf, String> {
        let path = Path::new(name);
        tree::contained(path.strip_prefix(self.workspace.origin()).unwrap_or(path))
            .filter(|it| it.file_name().is_some() && !it.iter().any(|part| part == ".git"))
            .filter(|_| !path.iter().any(|part| part == ".."))
            .ok_or_else(|| format!("{name} lies outside the project"))
    }

    /// The file that `path` means: with or without its first folder, or the one source that ends so.
    fn find(&self, path: &Path) -> Option<PathBuf> {
        let plain = without_side(path);
        let shorter: PathBuf = path.iter().skip(1).collect();
        let exact = [self.within_project(plain), plain, path, &shorter]
            .into_iter()
            .find(|it| self.content(it).is_ok());
        exact.map(Path::to_owned).or_else(|| {
            let sources = self
                .workspace
                .source_files()
                .into_iter()
                .map(|(source, _)| source);
            let mut sources = sources.filter(|it| it.ends_with(plain) && self.content(it).is_ok());
            sources.next().filter(|_| sources.next().is_none())
        })
    }

    /// git names files from the top of its repository.
    fn within_project<'p>(&self, path: &'p Path) -> &'p Path {
        let prefix = self.workspace.path_in_repository();
        let is_ambiguous = || self.workspace.root().join(prefix).exists();
        path.strip_prefix(prefix)
            .ok()
            .filter(|_| !is_ambiguous())
            .unwrap_or(path)
    }

    fn new_file(&self, name: &str, patch: &FilePatch) -> Result<PathBuf, String> {
        let path = self.path(name)?;
        let rest: PathBuf = path.iter().skip(1).collect();
        // `diff -ruN old new` names the same file under two folders.
        let is_under_twin =
            |old: &str| old != name && !patch.moves && Path::new(old).iter().skip(1).eq(&rest);
        let path = if rest.file_name().is_some() && patch.old.as_deref().is_some_and(is_under_twin)
        {
            rest
        } else {
            self.within_project(without_side(&path)).to_owned()
        };
        let made = self.changed.iter().filter(|(_, content)| content.is_some());
        let clashes = made
            .map(|(other, _)| other)
            .any(|other| other.starts_with(&path) || path.starts_with(other));
        match self.content(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !clashes => Ok(path),
            Err(_) => Err(format!(
                "{} cannot be the name of a new file",
                path.display()
            )),
            Ok(_) => Err(format!("{} exists already", path.display())),
        }
    }
}

/// `path` without git's `a/` or `b/`, or their mnemonic kin.
fn without_side(path: &Path) -> &Path {
    let mut shorter = ["a", "b", "c", "i", "w"]
        .iter()
        .filter_map(|side| path.strip_prefix(side).ok());
    shorter.find(|it| it.file_name().is_some()).unwrap_or(path)
}
