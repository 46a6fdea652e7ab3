//! The project under repair, compiled, with the means to start its JVMs.

use std::sync::Arc;
use std::time::Duration;

use graft_project::Workspace;

use crate::build::Build;
use crate::compiler::Compilers;
use crate::jvm::Launcher;

pub(crate) struct Subject {
    pub(crate) compilers: Compilers,
    pub(crate) launcher: Arc<Launcher>,
    /// Of the workspace's own copy, in which no test ever runs.
    pub(crate) build: Build,
    pub(crate) jobs: usize,
    /// What a test may take when nothing is known of it.
    pub(crate) test_limit: Duration,
    /// Last, so that its folders outlive the JVMs.
    pub(crate) workspace: Arc<Workspace>,
}
