//! The user's choice of files that a repair may change.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use graft_project::Problem;
use rustc_hash::FxHashSet;

use crate::program::{Program, relative_to};

const WITHIN_FOLDERS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// Each of `patterns` names files or folders, from any folder on. With none, every file is chosen.
pub(crate) fn choose(
    patterns: &[String],
    program: &Program,
    origin: &Path,
) -> Result<FxHashSet<PathBuf>, Problem> {
    let all = || program.files().iter().map(|it| it.path());
    if patterns.is_empty() {
        return Ok(all().map(PathBuf::from).collect());
    }
    let mut chosen = FxHashSet::default();
    for written in patterns {
        let path = relative_to(origin, written.replace('\\', "/").into());
        let path = path.to_string_lossy();
        let pattern = Pattern::new(&format!(
            "**/{}",
            path.trim_start_matches("./").trim_end_matches('/')
        ));
        let matches = |file: &&Path| {
            let is_named = |it: &Path| {
                pattern
                    .as_ref()
                    .is_ok_and(|pattern| pattern.matches_path_with(it, WITHIN_FOLDERS))
            };
            matches!(&*path, "" | ".") || file.ancestors().any(is_named)
        };
        if !all().any(|it| matches(&it)) {
            let example = all().next().map(|it| format!(", such as {}", it.display()));
            return Err(Problem::new(
                format!(
                    "--only {written} matches none of the project's {} source files{}",
                    all().count(),
                    example.unwrap_or_default()
                ),
                "name a file, a folder or a pattern such as 'shop/*Tax.java'; tests and generated code are never repaired",
            ));
        }
        chosen.extend(all().filter(matches).map(PathBuf::from));
    }
    Ok(chosen)
}
