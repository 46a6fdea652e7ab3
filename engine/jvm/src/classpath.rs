//! The declarations of the JDK and of a project's libraries, read without a JVM.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use graft_project::Project;
use graft_syntax::{Header, Libraries, Members};
use zip::ZipArchive;

use crate::classfile::ClassFile;
use crate::jimage::Image;

const MOST_CLASS_BYTES: u64 = 16 << 20;

/// Whatever cannot be read is left out, which only leaves its types unknown.
pub struct Classpath(Vec<Entry>);

enum Entry {
    Image(Image),
    Jar(RefCell<ZipArchive<BufReader<File>>>),
    Folder(PathBuf),
}

impl Classpath {
    /// Of all modules together. `root` is where the project's relative paths start.
    pub fn of(project: &Project, root: &Path) -> Self {
        let home = &project.jdk.home;
        let mut paths = vec![home.join("jre/lib/rt.jar")];
        for library in project.modules.iter().flat_map(|it| &it.classpath) {
            if !paths.contains(&root.join(library)) {
                paths.push(root.join(library));
            }
        }
        let open = |path: PathBuf| {
            if path.is_dir() {
                return Some(Entry::Folder(path));
            }
            let archive = ZipArchive::new(BufReader::new(File::open(path).ok()?));
            Some(Entry::Jar(archive.ok()?.into()))
        };
        let image = Image::open(&home.join("lib/modules")).map(Entry::Image);
        Self(
            image
                .into_iter()
                .chain(paths.into_iter().filter_map(open))
                .collect(),
        )
    }
}

impl Entry {
    fn class(&self, name: &str) -> Option<Vec<u8>> {
        match self {
            Self::Image(image) => image.class(name),
            Self::Folder(folder) => fs::read(folder.join(format!("{name}.class"))).ok(),
            Self::Jar(archive) => {
                let (mut archive, mut bytes) = (archive.borrow_mut(), Vec::new());
                let file = archive.by_name(&format!("{name}.class")).ok()?;
                file.take(MOST_CLASS_BYTES).read_to_end(&mut bytes).ok()?;
                Some(bytes)
            }
        }
    }
}

impl Libraries for Classpath {
    fn class(&self, binary_name: &str) -> Option<(Header, Members)> {
        let name = binary_name.replace('.', "/");
        let bytes = self.0.iter().find_map(|entry| entry.class(&name))?;
        ClassFile::parse(&bytes).ok()?.declarations()
    }
}
