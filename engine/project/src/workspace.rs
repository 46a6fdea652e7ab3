//! The private copies in which all work happens.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::description::Request;
use crate::temp::TempFolder;
use crate::{BuildTool, FileChange, Jdk, Module, Problem, Project, graft_toml, limits, tree};

/// How a project is opened.
#[derive(Debug, Clone, Default)]
pub struct Opening {
    /// Whether what the build tool told an earlier run may be used, if it still holds.
    pub cache: bool,
    /// For Maven or Gradle, such as `-Pfast`.
    pub build_args: Vec<String>,
    /// For the tests' JVMs, after the project's own.
    pub jvm_args: Vec<String>,
}

/// A project opened for work. The user's folder is only ever read, except by `apply`.
#[derive(Debug)]
pub struct Workspace {
    origin: PathBuf,
    tool: BuildTool,
    /// Where tests run.
    working: Copy,
    /// Where nothing runs.
    pristine: PathBuf,
    scratch: PathBuf,
    /// Of the user's files, before the build added any.
    digest: blake3::Hash,
    /// The resources in which the build wrote the path of the copy.
    rooted: Vec<PathBuf>,
}

/// A copy of the project, removed on drop.
#[derive(Debug)]
pub struct Copy {
    root: PathBuf,
    project: Project,
    folder: TempFolder,
}

impl Copy {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The project, with options such as `-Dbasedir=…` naming this copy.
    pub fn project(&self) -> &Project {
        &self.project
    }
}

impl Workspace {
    /// Copies the project in `dir` and describes it.
    pub fn open(dir: &Path) -> Result<Workspace> {
        Self::open_with(dir, &Opening::default())
    }

    pub fn open_with(dir: &Path, opening: &Opening) -> Result<Workspace> {
        let origin = dir
            .canonicalize()
            .ok()
            .filter(|it| it.is_dir())
            .ok_or_else(|| {
                let advice =
                    "name the project's folder, the one that holds its pom.xml, build.gradle or graft.toml";
                Problem::new(format!("{} is not a folder", dir.display()), advice)
            })?;
        let tool = BuildTool::of(&origin)?;
        if tool == BuildTool::None && !opening.build_args.is_empty() {
            let advice = "leave it out, and set the options in graft.toml";
            return Err(Problem::new(
                "--build-arg is for Maven and Gradle, but this project has a graft.toml",
                advice,
            )
            .into());
        }
        let declared = (tool == BuildTool::None)
            .then(|| graft_toml::describe(&origin))
            .transpose()?;

        let (folder, root) = new_place(&origin)?;
        let (pristine, scratch) = (
            folder.path().join("pristine"),
            folder.path().join("scratch"),
        );
        fs::create_dir(&scratch)?;
        tree::copy(&origin, &root, &|path| tool.wrote(path))?;
        let files = tree::listing(&root)?;
        let mut project = match declared {
            Some(project) => project,
            None => Request {
                tool,
                origin: &origin,
                root: &root,
                scratch: &scratch,
                arguments: &opening.build_args,
                jdk: Jdk::find()?,
            }
            .describe(&files, opening.cache)?,
        };
        for module in &mut project.modules {
            module.jvm_args.extend_from_slice(&opening.jvm_args);
        }
        let rooted = if tool == BuildTool::None {
            Vec::new()
        } else {
            naming_the_root(&project, &root)
        };
        tree::copy(&root, &pristine, &|_| false)?;
        let working = Copy {
            root,
            project,
            folder,
        };
        Ok(Workspace {
            origin,
            tool,
            rooted,
            working,
            pristine,
            scratch,
            digest: tree::digest_of(&files),
        })
    }

    pub fn project(&self) -> &Project {
        self.working.project()
    }

    pub fn tool(&self) -> BuildTool {
        self.tool
    }

    /// What graft cannot handle in this project, though it can go on.
    pub fn limits(&self) -> Vec<Problem> {
        limits::of(self.project(), self.root())
    }

    /// The private copy, in which tests may run.
    pub fn root(&self) -> &Path {
        self.working.root()
    }

    /// The user's folder.
    pub fn origin(&self) -> &Path {
        &self.origin
    }

    /// The way to the user's folder from the top of the git repository that holds it, if one does.
    pub fn path_in_repository(&self) -> &Path {
        let top = self.origin.ancestors().find(|it| it.join(".git").exists());
        top.and_then(|it| self.origin.strip_prefix(it).ok())
            .unwrap_or(Path::new(""))
    }

    /// A private folder outside every copy, removed with the workspace.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// A new copy of the project as it was opened, with what its build generated and `changes`.
    pub fn clean_copy(&self, changes: &[FileChange]) -> Result<Copy> {
        let (folder, root) = new_place(&self.origin)?;
        tree::copy(&self.pristine, &root, &|_| false)?;
        let moved = self.rooted.iter().map(|path| FileChange {
            path: path.clone(),
            content: self
                .read(path)
                .ok()
                .and_then(|it| tree::rerooted(&it, self.root(), &root)),
        });
        for change in moved.collect::<Vec<_>>().iter().chain(changes) {
            crate::apply::write(&root, change)?;
        }
        let project = self.project().moved(self.root(), &root);
        Ok(Copy {
            root,
            project,
            folder,
        })
    }

    /// A file as it was when the project was opened.
    pub fn read(&self, relative: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let outside = || io::Error::new(io::ErrorKind::InvalidInput, "the path leaves the project");
        fs::read(
            self.pristine
                .join(tree::contained(relative.as_ref()).ok_or_else(outside)?),
        )
    }

    /// Writes `changes` to the user's folder, unless one of their files has changed since `open`.
    pub fn apply(&self, changes: &[FileChange]) -> Result<()> {
        crate::apply::apply(&self.origin, changes, |path| self.read(path).ok())
    }

    /// A hash of the project's files, libraries, JDK and settings.
    pub fn fingerprint(&self) -> Result<String> {
        let project = self
            .project()
            .moved(self.working.folder.path(), Path::new("/"));
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.digest.as_bytes());
        hasher.update(format!("{project:?}").as_bytes());
        for path in &self.project().outside_files(self.root()) {
            let digest =
                tree::digest(path).with_context(|| format!("could not read {}", path.display()))?;
            hasher.update(digest.as_bytes());
        }
        Ok(hasher.finalize().to_hex().to_string())
    }

    /// The Java files that a repair may change, sorted, each with its module.
    pub fn source_files(&self) -> Vec<(PathBuf, &Module)> {
        let modules = &self.project().modules;
        let mut files = BTreeMap::new();
        for module in modules {
            for root in &module.sources {
                // Tests and generated code may lie inside a source root, as in `src` and `src/test`.
                let nested: Vec<_> = (modules.iter())
                    .flat_map(|it| it.tests.iter().chain(&it.generated_sources))
                    .filter(|other| other.starts_with(root))
                    .collect();
                for entry in WalkDir::new(self.pristine.join(root))
                    .follow_links(true)
                    .into_iter()
                    .flatten()
                {
                    if let Ok(path) = entry.path().strip_prefix(&self.pristine)
                        && entry.file_type().is_file()
                        && tree::is_java(path)
                        && !nested.iter().any(|other| path.starts_with(other))
                    {
                        files.entry(path.to_owned()).or_insert(module);
                    }
                }
            }
        }
        files.into_iter().collect()
    }
}

/// A temporary folder, and the path in it for a copy. The copy keeps the project's name, which
/// some builds read, and has a parent of its own, so a test that wipes `..` harms nothing else.
fn new_place(origin: &Path) -> Result<(TempFolder, PathBuf)> {
    let folder = TempFolder::new().map_err(|error| {
        let cause = format!(
            "could not make a folder in {}: {error}",
            std::env::temp_dir().display()
        );
        Problem::new(
            cause,
            "set TMPDIR to a writable folder with room for the project",
        )
    })?;
    let parent = folder.path().join("copy");
    fs::create_dir(&parent)?;
    let root = parent.join(origin.file_name().unwrap_or(OsStr::new("project")));
    Ok((folder, root))
}

fn naming_the_root(project: &Project, root: &Path) -> Vec<PathBuf> {
    const LARGEST: u64 = 1 << 20;
    let folders: BTreeSet<_> = project
        .modules
        .iter()
        .flat_map(|it| &it.resources)
        .collect();
    let files = folders
        .into_iter()
        .flat_map(|it| tree::files(&root.join(it)));
    files
        .filter(|it| fs::metadata(it).is_ok_and(|file| file.len() <= LARGEST))
        .filter(|it| fs::read(it).is_ok_and(|bytes| tree::rerooted(&bytes, root, root).is_some()))
        .filter_map(|it| Some(it.strip_prefix(root).ok()?.to_owned()))
        .collect()
}
