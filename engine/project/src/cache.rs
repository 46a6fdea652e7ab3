//! Where results that outlive a run are kept.

use std::env;
use std::path::{self, PathBuf};

/// `GRAFT_CACHE_DIR`, else `graft` in the XDG cache folder; made if missing.
/// `None` when there is no such place, in which case nothing is cached.
pub fn cache_dir() -> Option<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|v| !v.is_empty())
            .map(PathBuf::from)
    };
    let folder = variable("GRAFT_CACHE_DIR").or_else(|| {
        let xdg = variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
        Some(
            xdg.or_else(|| Some(variable("HOME")?.join(".cache")))?
                .join("graft"),
        )
    })?;
    std::fs::create_dir_all(&folder).ok()?;
    path::absolute(folder).ok()
}
