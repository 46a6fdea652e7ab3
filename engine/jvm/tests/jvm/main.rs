//! The validator on small projects, with real JVMs.

mod builds;
mod compiling;
mod coverage;
mod discovery;
mod hostile;
mod inquiry;
mod screening;
mod testng;
mod types;

use std::sync::Arc;
use std::time::Duration;

use graft_jvm::{Isolation, Options, TestRun, Validator, Verdict};
use graft_project::{FileChange, Workspace};
use graft_testkit::TempDir;

const JUNIT4: &str = "import org.junit.*; import static org.junit.Assert.*; ";

struct Fixture {
    validator: Validator,
    workspace: Arc<Workspace>,
    folder: TempDir,
}

/// A JUnit 4 project whose tests need no imports.
fn junit4_project(files: &[(&str, &str)]) -> TempDir {
    let folder = graft_testkit::project("junit4", files);
    for (path, text) in files
        .iter()
        .filter(|it| it.0.contains("test/") && it.0.ends_with(".java"))
    {
        graft_testkit::write(folder.path(), path, format!("{JUNIT4}{text}"));
    }
    folder
}

fn junit4(files: &[(&str, &str)]) -> Fixture {
    Fixture::of(junit4_project(files))
}

/// For tests that watch what happens through files outside the project.
fn unconfined(files: &[(&str, &str)]) -> Fixture {
    Fixture::start_in(Isolation::Off, junit4_project(files), Validator::TEST_LIMIT).unwrap()
}

impl Fixture {
    fn of(folder: TempDir) -> Fixture {
        Fixture::start(folder, Validator::TEST_LIMIT).unwrap()
    }

    fn start(folder: TempDir, limit: Duration) -> anyhow::Result<Fixture> {
        Fixture::start_in(Isolation::Closed, folder, limit)
    }

    fn start_in(isolation: Isolation, folder: TempDir, limit: Duration) -> anyhow::Result<Fixture> {
        let options = Options {
            jobs: 2,
            coverage: true,
            cache: false,
            isolation,
        };
        let workspace = Arc::new(Workspace::open(folder.path())?);
        let validator = Validator::start_with_limit(workspace.clone(), options, limit, &|_| {})?;
        Ok(Fixture {
            validator,
            workspace,
            folder,
        })
    }

    /// Each test as `name outcome`, sorted.
    fn outcomes(&self) -> Vec<String> {
        let describe = |test: &TestRun| {
            let outcome = format!("{:?}", test.outcome);
            format!("{} {}", test.name, outcome.split('(').next().unwrap())
        };
        let mut outcomes: Vec<_> = self
            .validator
            .baseline()
            .tests
            .iter()
            .map(describe)
            .collect();
        outcomes.sort();
        outcomes
    }

    fn test(&self, name: &str) -> &TestRun {
        let found = self
            .validator
            .baseline()
            .tests
            .iter()
            .find(|test| test.name == name);
        found.unwrap_or_else(|| panic!("no {name} in {:?}", self.outcomes()))
    }

    fn covered(&self, test: &str, file: &str) -> Vec<u32> {
        let baseline = self.validator.baseline();
        let lines = self
            .test(test)
            .covered()
            .map(|index| baseline.lines[index as usize]);
        let in_file = lines.filter(|it| baseline.files[it.file as usize].ends_with(file));
        in_file.map(|it| it.line).collect()
    }

    fn edit(&self, path: &str, old: &str, new: &str) -> Vec<FileChange> {
        let text = String::from_utf8(self.workspace.read(path).unwrap()).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        vec![file(path, &text.replacen(old, new, 1))]
    }

    fn screen(&self, candidates: impl IntoIterator<Item = Vec<FileChange>>) -> Vec<Verdict> {
        let mut queue = self.validator.queue();
        candidates
            .into_iter()
            .for_each(|changes| queue.submit(changes));
        std::iter::from_fn(|| queue.next(None).unwrap()).collect()
    }

    /// Screens the replacements of `old` together; each comes with the name of its verdict.
    #[track_caller]
    fn expect(&self, path: &str, old: &str, cases: &[(&str, &str)]) {
        let verdicts = self.screen(cases.iter().map(|(new, _)| self.edit(path, old, new)));
        let found: Vec<_> = cases
            .iter()
            .zip(&verdicts)
            .map(|(case, it)| (case.0, it.name()))
            .collect();
        assert_eq!(found, cases, "{verdicts:#?}");
    }

    fn confirm(&self, path: &str, old: &str, new: &str) -> Verdict {
        self.validator.confirm(&self.edit(path, old, new)).unwrap()
    }
}

fn file(path: &str, text: &str) -> FileChange {
    FileChange {
        path: path.into(),
        content: Some(text.into()),
    }
}

/// A method that gives 1 where its test wants 2.
const ANSWER: (&str, &str) = (
    "src/A.java",
    "public class A { static int state; public static int get() { return 1; } }",
);
const ANSWER_TEST: (&str, &str) = (
    "test/ATest.java",
    "public class ATest { @Test public void two() { assertEquals(2, A.get()); } }",
);
