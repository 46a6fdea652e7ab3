//! What the extension writes. Its paths are absolute.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Report {
    pub(super) failure: Option<String>,
    pub(super) java_home: PathBuf,
    /// In the order in which they were built.
    pub(super) modules: Vec<Built>,
}

#[derive(Deserialize)]
pub(super) struct Built {
    pub(super) name: String,
    pub(super) directory: PathBuf,
    pub(super) build_directory: PathBuf,
    pub(super) toolchain_javac: Option<PathBuf>,
    pub(super) main: Option<Compilation>,
    pub(super) test: Option<Compilation>,
    /// `None` when the module's tests are skipped.
    pub(super) surefire: Option<Surefire>,
}

#[derive(Deserialize)]
pub(super) struct Compilation {
    pub(super) roots: Vec<PathBuf>,
    pub(super) output: PathBuf,
    pub(super) classpath: Vec<PathBuf>,
    pub(super) encoding: Option<String>,
    pub(super) release: Option<String>,
    pub(super) source: Option<String>,
    pub(super) target: Option<String>,
    pub(super) options: Vec<String>,
    pub(super) processor_path: Vec<PathBuf>,
    pub(super) processor_output: Option<PathBuf>,
    pub(super) excluded_sources: Vec<PathBuf>,
    pub(super) forked_javac: Option<PathBuf>,
    /// Relative to `output`.
    #[serde(default)]
    pub(super) compiled_classes: Vec<PathBuf>,
}

#[derive(Deserialize)]
pub(super) struct Surefire {
    pub(super) version: Option<String>,
    pub(super) includes: Vec<String>,
    pub(super) excludes: Vec<String>,
    pub(super) arg_line: String,
    pub(super) assertions: bool,
    pub(super) properties: BTreeMap<String, String>,
    pub(super) environment: BTreeMap<String, String>,
    pub(super) working_directory: PathBuf,
    pub(super) classpath: Vec<PathBuf>,
    pub(super) java: Option<PathBuf>,
}
