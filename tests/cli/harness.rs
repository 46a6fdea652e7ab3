use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use graft_testkit::TempDir;
use serde_json::Value;

/// `smallest` has `>` for `<`, on line 5; `earliest` shows the way.
pub(crate) const NUMBERS: &str = "public class Numbers {
    public static int smallest(int[] values) {
        int best = values[0];
        for (int value : values) {
            if (value > best) {
                best = value;
            }
        }
        return best;
    }

    public static long earliest(long[] values) {
        long best = values[0];
        for (long value : values) {
            if (value < best) {
                best = value;
            }
        }
        return best;
    }
}
";

pub(crate) const NUMBERS_TEST: &str = "import static org.junit.Assert.assertEquals;
import org.junit.Test;

public class NumbersTest {
    @Test public void ofSeveral() { assertEquals(1, Numbers.smallest(new int[] {2, 1, 3})); }
    @Test public void ofOne() { assertEquals(4, Numbers.smallest(new int[] {4})); }
    @Test public void ofTimes() { assertEquals(5, Numbers.earliest(new long[] {6, 5})); }
}
";

pub(crate) fn numbers() -> TempDir {
    project(NUMBERS, NUMBERS_TEST)
}

pub(crate) fn project(source: &str, test: &str) -> TempDir {
    graft_testkit::project(
        "junit4",
        &[
            ("src/Numbers.java", source),
            ("test/NumbersTest.java", test),
        ],
    )
}

/// `graft` with words split at spaces, run inside `dir`.
pub(crate) fn command(dir: impl AsRef<Path>, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_graft"));
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
    command
        .current_dir(dir)
        .args(words.split_whitespace())
        .env("GRAFT_CACHE_DIR", cache);
    command
}

pub(crate) fn graft(dir: impl AsRef<Path>, words: &str) -> Run {
    Run::of(&mut command(&dir, words))
}

#[derive(Debug)]
pub(crate) struct Run(Output);

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        Self(command.output().unwrap())
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.0.status.code(), Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.errors().contains(words), "no `{words}` in {self:#?}");
        self
    }

    /// Exit status 2, with the cause and some advice, and no result.
    #[track_caller]
    pub(crate) fn refuses(self, cause: &str) -> Self {
        assert_eq!(self.text(), "");
        self.exits(2).says(cause).says("help")
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0.stdout
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub(crate) fn errors(&self) -> String {
        String::from_utf8_lossy(&self.0.stderr).into_owned()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(self.bytes()).unwrap()
    }
}

/// Each test that `graft doctor` found, as `name outcome`, sorted.
pub(crate) fn outcomes(checkup: &Value) -> Vec<String> {
    let describe = |test: &Value| {
        ["name", "outcome"]
            .map(|it| test[it].as_str().unwrap())
            .join(" ")
    };
    let mut outcomes: Vec<_> = checkup["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    outcomes.sort();
    outcomes
}

pub(crate) fn ranked_lines(ranking: &Value) -> Vec<&Value> {
    let locations = ranking["locations"].as_array().unwrap();
    locations.iter().map(|it| &it["line"]).collect()
}

/// Every file under `dir`, with its bytes.
pub(crate) fn snapshot(dir: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(dir).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(snapshot(&path));
            files.insert(path, Vec::new());
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

/// The lines that a diff removes and adds, without their indentation.
pub(crate) fn changed_lines(diff: &str) -> Vec<String> {
    let changed = diff
        .lines()
        .skip(2)
        .filter(|line| line.starts_with(['-', '+']));
    changed
        .map(|line| format!("{}{}", &line[..1], line[1..].trim()))
        .collect()
}

/// A graft that has printed its URL. Dropping it kills it.
pub(crate) struct Server {
    process: Child,
    pub(crate) url: String,
}

impl Server {
    pub(crate) fn start(dir: impl AsRef<Path>, words: &str) -> Self {
        let mut serve = command(&dir, words);
        let mut process = serve
            .env("TMPDIR", dir.as_ref())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut url)
            .unwrap();
        Self {
            process,
            url: url.trim().to_owned(),
        }
    }

    pub(crate) fn succeeds(mut self) -> bool {
        self.process.wait().unwrap().success()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// Polls for up to a minute.
pub(crate) fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(Duration::from_millis(50));
    (0..1200)
        .find_map(|_| {
            attempt().or_else(|| {
                pause();
                None
            })
        })
        .expect("it never happened")
}
