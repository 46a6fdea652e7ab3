//! The usual ways to validate a patch.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use graft_project::{Copy, FileChange, Module};
use graft_repair::Subject;

use crate::common::{Cost, timed};

const TIMEOUT: &str = "120";
const TIMED_OUT: i32 = 124;

/// A new `javac` for the changed file, then a new JVM for the failing classes, then one for the rest.
pub(crate) struct Cold {
    copy: Copy,
    failing: BTreeSet<String>,
    others: BTreeSet<String>,
}

impl Cold {
    pub(crate) fn prepare(subject: &Subject) -> Result<Self> {
        let baseline = subject.validator.baseline();
        let class = |name: &str| name.split('#').next().unwrap_or(name).to_owned();
        let failing: BTreeSet<String> = baseline.failing().map(|test| class(&test.name)).collect();
        let cold = Self {
            copy: subject.workspace.clean_copy(&[])?,
            others: baseline
                .tests
                .iter()
                .map(|test| class(&test.name))
                .filter(|it| !failing.contains(it))
                .collect(),
            failing,
        };
        let module = cold.module();
        let mut files = Vec::new();
        for root in module
            .sources
            .iter()
            .chain(&module.generated_sources)
            .chain(&module.tests)
        {
            java_files(&cold.copy.root().join(root), &mut files)?;
        }
        ensure!(
            cold.compile(&files, "built")?,
            "javac rejects the unpatched project"
        );
        Ok(cold)
    }

    fn module(&self) -> &Module {
        &self.copy.project().modules[0]
    }

    pub(crate) fn verdict(&self, patch: &FileChange) -> Result<&'static str> {
        let file = self.copy.root().join(&patch.path);
        if !with_patch(&file, patch, || {
            self.compile(std::slice::from_ref(&file), "patched")
        })? {
            return Ok("does-not-compile");
        }
        for classes in [&self.failing, &self.others]
            .into_iter()
            .filter(|classes| !classes.is_empty())
        {
            let mut java = self.tool("java");
            java.args(&self.module().jvm_args)
                .arg("-cp")
                .arg(self.classpath()?);
            match java
                .arg("org.junit.runner.JUnitCore")
                .args(classes)
                .status()?
                .code()
            {
                Some(0) => {}
                Some(TIMED_OUT) => return Ok("timeout"),
                _ => return Ok("fails"),
            }
        }
        Ok("plausible")
    }

    fn compile(&self, files: &[PathBuf], output: &str) -> Result<bool> {
        let output = self.copy.root().join(output);
        let _ = fs::remove_dir_all(&output);
        fs::create_dir(&output)?;
        let module = self.module();
        let mut javac = self.tool("javac");
        javac
            .args(&module.compiler_args)
            .args(["-encoding", &module.encoding, "-d"])
            .arg(output);
        Ok(javac
            .arg("-cp")
            .arg(self.classpath()?)
            .args(files)
            .status()?
            .success())
    }

    fn classpath(&self) -> Result<OsString> {
        let module = self.module();
        let given = module
            .resources
            .iter()
            .chain(&module.test_classpath)
            .cloned();
        Ok(std::env::join_paths(
            ["patched", "built"]
                .map(PathBuf::from)
                .into_iter()
                .chain(given),
        )?)
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = quiet("timeout", self.copy.root());
        command
            .arg(TIMEOUT)
            .arg(self.copy.project().jdk.home.join("bin").join(name));
        command.envs(&self.module().environment);
        command
    }
}

/// `defects4j compile`, and if that succeeds `defects4j test` of one failing test.
pub(crate) fn defects4j(checkout: &Path, subject: &Subject, patch: &FileChange) -> Result<Cost> {
    let test = subject
        .validator
        .baseline()
        .failing()
        .next()
        .context("no test fails")?
        .name
        .replace('#', "::");
    let run = |args: &[&str]| {
        quiet("defects4j", checkout)
            .args(args)
            .status()
            .context("cannot run defects4j")
    };
    ensure!(
        run(&["compile"])?.success(),
        "{} does not compile",
        checkout.display()
    );
    let check = || Ok(run(&["compile"])?.success() && run(&["test", "-t", &test])?.success());
    let (done, cost) = timed(libc::RUSAGE_CHILDREN, || {
        with_patch(&checkout.join(&patch.path), patch, check)
    });
    done.map(|_| cost)
}

fn with_patch(
    file: &Path,
    patch: &FileChange,
    work: impl FnOnce() -> Result<bool>,
) -> Result<bool> {
    let original = fs::read(file)?;
    fs::write(file, patch.content.as_deref().unwrap_or_default())?;
    let result = work();
    fs::write(file, original)?;
    result
}

fn quiet(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

fn java_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry?.path();
        if path.is_dir() {
            java_files(&path, files)?;
        } else if path
            .extension()
            .is_some_and(|extension| extension == "java")
        {
            files.push(path);
        }
    }
    Ok(())
}
