//! The private copies in which all work happens.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::temp::TempFolder;
use crate::{FileChange, Module, Problem, Project, graft_toml, maven, tree};

/// A project opened for work. The user's folder is only ever read, except by `apply`.
#[derive(Debug)]
pub struct Workspace {
    origin: PathBuf,
    /// Where tests run.
    working: Copy,
    /// Where nothing runs.
    pristine: PathBuf,
    scratch: PathBuf,
    /// Of the user's files, before the build added any.
    digest: blake3::Hash,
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
        let origin = dir
            .canonicalize()
            .ok()
            .filter(|it| it.is_dir())
            .ok_or_else(|| {
                let advice =
                    "name the project's folder, the one that holds its pom.xml or graft.toml";
                Problem::new(format!("{} is not a folder", dir.display()), advice)
            })?;
        let declared = if origin.join(graft_toml::FILE).is_file() {
            Some(graft_toml::describe(&origin)?)
        } else if origin.join(maven::FILE).is_file() {
            None
        } else {
            return Err(unknown_build(&origin).into());
        };

        let (folder, root) = new_place(&origin)?;
        let (pristine, scratch) = (
            folder.path().join("pristine"),
            folder.path().join("scratch"),
        );
        fs::create_dir(&scratch)?;
        tree::copy(&origin, &root, &|path| {
            declared.is_none() && maven::is_build_output(path)
        })?;
        let digest = tree::digest(&root)?;
        let project = match declared {
            Some(project) => project,
            None => maven::describe(&origin, &root, &scratch)?,
        };
        tree::copy(&root, &pristine, &|_| false)?;
        let working = Copy {
            root,
            project,
            folder,
        };
        Ok(Workspace {
            origin,
            working,
            pristine,
            scratch,
            digest,
        })
    }

    pub fn project(&self) -> &Project {
        self.working.project()
    }

    /// The private copy, in which tests may run.
    pub fn root(&self) -> &Path {
        self.working.root()
    }

    /// The user's folder.
    pub fn origin(&self) -> &Path {
        &self.origin
    }

    /// A private folder outside every copy, removed with the workspace.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// A new copy of the project as it was opened, with what its build generated and `changes`.
    pub fn clean_copy(&self, changes: &[FileChange]) -> Result<Copy> {
        let (folder, root) = new_place(&self.origin)?;
        tree::copy(&self.pristine, &root, &|_| false)?;
        for change in changes {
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
        let mut outside: Vec<_> = (project.modules.iter())
            .flat_map(|it| {
                it.classpath
                    .iter()
                    .chain(&it.test_classpath)
                    .chain(&it.resources)
            })
            .filter(|path| path.is_absolute() && path.exists())
            .collect();
        outside.sort();
        outside.dedup();
        for path in outside {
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

fn unknown_build(origin: &Path) -> Problem {
    let gradle = [
        "build.gradle",
        "build.gradle.kts",
        "settings.gradle",
        "settings.gradle.kts",
    ];
    if gradle.iter().any(|file| origin.join(file).is_file()) {
        let example = graft_toml::EXAMPLE
            .replace("\"src\"", "\"src/main/java\"")
            .replace("\"test\"", "\"src/test/java\"");
        return Problem::new(
            format!(
                "{} is a Gradle build, which graft cannot read",
                origin.display()
            ),
            format!("put its libraries in `lib`, and describe it in a graft.toml:\n{example}"),
        );
    }
    let is_project =
        |it: &&Path| it.join(maven::FILE).is_file() || it.join(graft_toml::FILE).is_file();
    let first_step = match origin.ancestors().find(is_project) {
        Some(outer) => format!("run graft on {}", outer.display()),
        None => "name the project's folder".to_owned(),
    };
    Problem::new(
        format!(
            "{} has neither a pom.xml nor a graft.toml",
            origin.display()
        ),
        format!(
            "{first_step}, or describe this one in a graft.toml:\n{}",
            graft_toml::EXAMPLE
        ),
    )
}
