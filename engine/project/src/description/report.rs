//! What a build tool tells of a build. Its paths are absolute. `T` tells how tests run, at first
//! in the tool's own terms.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::TestFilter;

#[derive(Deserialize)]
pub(crate) struct Report<T = Testing> {
    pub(crate) failure: Option<String>,
    pub(crate) java_home: PathBuf,
    /// A module comes after those that its sources need.
    pub(crate) modules: Vec<Built<T>>,
}

#[derive(Deserialize)]
pub(crate) struct Built<T = Testing> {
    pub(crate) name: String,
    pub(crate) directory: PathBuf,
    pub(crate) build_directory: PathBuf,
    pub(crate) toolchain_javac: Option<PathBuf>,
    pub(crate) main: Option<Compilation>,
    pub(crate) test: Option<Compilation>,
    /// `None` when the module's tests are skipped.
    pub(crate) testing: Option<T>,
}

#[derive(Deserialize)]
pub(crate) struct Compilation {
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) output: PathBuf,
    pub(crate) classpath: Vec<PathBuf>,
    pub(crate) encoding: Option<String>,
    pub(crate) release: Option<String>,
    pub(crate) source: Option<String>,
    pub(crate) target: Option<String>,
    pub(crate) options: Vec<String>,
    pub(crate) processor_path: Vec<PathBuf>,
    pub(crate) processor_output: Option<PathBuf>,
    pub(crate) excluded_sources: Vec<PathBuf>,
    pub(crate) forked_javac: Option<PathBuf>,
    /// Relative to `output`.
    #[serde(default)]
    pub(crate) compiled_classes: Vec<PathBuf>,
}

/// How a module's tests run, in the terms of [`crate::Module`].
pub(crate) struct Testing {
    pub(crate) includes: Vec<String>,
    pub(crate) excludes: Vec<String>,
    pub(crate) filter: TestFilter,
    /// TestNG's, which take the place of the includes.
    pub(crate) suite_files: Vec<PathBuf>,
    pub(crate) jvm_args: Vec<String>,
    pub(crate) environment: BTreeMap<String, String>,
    pub(crate) working_directory: PathBuf,
    pub(crate) classpath: Vec<PathBuf>,
    pub(crate) java: Option<PathBuf>,
}

impl<T> Built<T> {
    pub(crate) fn with_testing(self, convert: impl FnOnce(T) -> Testing) -> Built {
        Built {
            name: self.name,
            directory: self.directory,
            build_directory: self.build_directory,
            toolchain_javac: self.toolchain_javac,
            main: self.main,
            test: self.test,
            testing: self.testing.map(convert),
        }
    }
}

impl Built {
    pub(crate) fn classpaths(&mut self) -> impl Iterator<Item = &mut Vec<PathBuf>> {
        let compilations = self.main.iter_mut().chain(&mut self.test);
        (compilations.map(|it| &mut it.classpath))
            .chain(self.testing.iter_mut().map(|it| &mut it.classpath))
    }
}
