//! What graft knows of a project, whichever build tool described it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A Java project. Relative paths start at the root of a copy of it; absolute ones lie outside it.
/// Options such as `-Dbasedir=…` name one copy, so take the project from the copy that runs it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub jdk: Jdk,
    /// In build order: a module comes after those that its sources use.
    pub modules: Vec<Module>,
}

/// The JDK that builds and tests the project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Jdk {
    /// The folder that holds `bin/java` and `bin/javac`.
    pub home: PathBuf,
    /// 8, 11, 17…
    pub major: u32,
    /// The full version, such as `17.0.15`.
    pub version: String,
}

/// Sources that are compiled together, and their tests.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    /// The working directory of its tests; empty for the root.
    pub directory: PathBuf,
    /// Source roots that a repair may change.
    pub sources: Vec<PathBuf>,
    /// Source roots that the build wrote: compiled with `sources`, never repaired.
    pub generated_sources: Vec<PathBuf>,
    pub tests: Vec<PathBuf>,
    /// Folders of resources, on the tests' classpath in this order.
    pub resources: Vec<PathBuf>,
    /// Indexes of the modules whose classes it or its tests see.
    pub uses: Vec<usize>,
    /// Libraries of the sources.
    pub classpath: Vec<PathBuf>,
    /// Libraries of the tests, those of the sources included.
    pub test_classpath: Vec<PathBuf>,
    /// Libraries that the tests are compiled against, but run without.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub test_compile_only: Vec<PathBuf>,
    /// A charset name that Java knows.
    pub encoding: String,
    /// Options of `javac` other than the encoding, classpath and output folder.
    pub compiler_args: Vec<String>,
    pub test_compiler_args: Vec<String>,
    /// Options of the JVM that runs the tests.
    pub jvm_args: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// Ant-style patterns over class paths without an extension, such as `**/*Test`.
    /// With no includes, every class that holds tests is run.
    pub test_includes: Vec<String>,
    pub test_excludes: Vec<String>,
    pub test_filter: TestFilter,
}

/// Which tests of the chosen classes run. An empty field lets all through.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TestFilter {
    pub frameworks: Vec<Framework>,
    /// An expression over tags, categories or groups, such as `fast & !db`.
    pub groups: String,
    pub excluded_groups: String,
    /// Java's regular expressions over `package.Class.method`.
    pub names: Vec<String>,
    pub excluded_names: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Framework {
    /// 3 and 4.
    JUnit,
    Jupiter,
    TestNg,
}

/// One file as a patch leaves it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    /// Relative to the project's root.
    pub path: PathBuf,
    /// The whole new file in its own encoding; `None` deletes it.
    pub content: Option<Vec<u8>>,
}

impl Project {
    /// The libraries, processors and agents that lie outside the copy at `root`.
    pub fn outside_files(&self, root: &Path) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for module in &self.modules {
            let listed = [
                &module.classpath,
                &module.test_classpath,
                &module.test_compile_only,
                &module.resources,
            ];
            files.extend(listed.into_iter().flatten().cloned());
            let options = [
                &module.compiler_args,
                &module.test_compiler_args,
                &module.jvm_args,
            ];
            let words = options
                .into_iter()
                .flatten()
                .flat_map(|it| it.split([':', '=']));
            files.extend(words.filter(|it| it.ends_with(".jar")).map(PathBuf::from));
        }
        files.retain(|it| it.is_absolute() && !it.starts_with(root) && it.exists());
        files
    }

    /// The same project for the copy at `to`, where options named the copy at `from`.
    pub(crate) fn moved(&self, from: &Path, to: &Path) -> Project {
        let (from, to) = (from.to_string_lossy(), to.to_string_lossy());
        let mut project = self.clone();
        for module in &mut project.modules {
            let options = (module.compiler_args.iter_mut())
                .chain(&mut module.test_compiler_args)
                .chain(&mut module.jvm_args)
                .chain(module.environment.values_mut());
            for option in options {
                *option = option.replace(&*from, &to);
            }
        }
        project
    }
}
