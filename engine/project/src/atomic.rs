//! Files that are replaced whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// A reader sees the old file or the new one, whenever the writer dies.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft = path.with_extension("partial");
    let mut file = BufWriter::new(File::create(&draft)?);
    write(&mut file)?;
    file.into_inner()?.sync_all()?;
    fs::rename(&draft, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_leaves_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows.csv");
        replace_file(&path, |it| it.write_all(b"old")).unwrap();
        let broken = replace_file(&path, |it| {
            it.write_all(b"half")?;
            Err(io::Error::other("disk full"))
        });
        assert!(broken.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }
}
