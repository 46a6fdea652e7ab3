//! A working copy that is put back as it was after tests have changed it.

use std::collections::BTreeMap;
use std::fs::{self, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use graft_project::{Copy, Workspace};
use walkdir::WalkDir;

pub(crate) struct WorkingCopy {
    copy: Copy,
    /// By absolute path.
    original: BTreeMap<PathBuf, Stamp>,
    /// Without one, every `restore` looks at every file.
    watch: Option<watch::Watch>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    mode: u32,
    /// The length and time of change, for all but folders.
    content: Option<(u64, i64, i64)>,
}

impl Stamp {
    fn of(file: &Metadata) -> Stamp {
        let content = (!file.is_dir()).then(|| (file.len(), file.ctime(), file.ctime_nsec()));
        Stamp {
            inode: file.ino(),
            mode: file.mode(),
            content,
        }
    }

    fn is_file(self) -> bool {
        self.mode & 0o170_000 == 0o100_000
    }
}

impl WorkingCopy {
    pub(crate) fn new(workspace: &Workspace) -> Result<WorkingCopy> {
        let copy = workspace.clean_copy(&[])?;
        let original = survey(&copy)?;
        let folders = original.iter().filter(|(_, stamp)| stamp.content.is_none());
        let watch = watch::Watch::new(folders.map(|(path, _)| path.as_path()));
        Ok(WorkingCopy {
            copy,
            original,
            watch,
        })
    }

    pub(crate) fn copy(&self) -> &Copy {
        &self.copy
    }

    /// Returns whether it took a new copy, which leaves JVMs in the old one stranded.
    pub(crate) fn restore(&mut self, workspace: &Workspace) -> Result<bool> {
        let event = self.watch.as_mut().map(watch::Watch::take_event);
        if event == Some(watch::Event::None) {
            return Ok(false);
        }
        if event != Some(watch::Event::FolderLost) && self.mend(workspace).is_ok() {
            self.watch.as_mut().map(watch::Watch::take_event);
            return Ok(false);
        }
        *self = WorkingCopy::new(workspace)?;
        Ok(true)
    }

    fn mend(&mut self, workspace: &Workspace) -> Result<()> {
        let found = survey(&self.copy)?;
        // Backwards, a folder comes after what it holds.
        for (path, stamp) in found
            .iter()
            .rev()
            .filter(|(path, _)| !self.original.contains_key(*path))
        {
            match stamp.content {
                Some(_) => fs::remove_file(path)?,
                None => fs::remove_dir(path)?,
            }
        }
        for (path, stamp) in self
            .original
            .iter_mut()
            .filter(|(path, stamp)| found.get(*path) != Some(stamp))
        {
            ensure!(stamp.is_file(), "a folder or a link has changed");
            if found.contains_key(path) {
                fs::remove_file(path)?;
            }
            fs::write(path, workspace.read(path.strip_prefix(self.copy.root())?)?)?;
            fs::set_permissions(path, Permissions::from_mode(stamp.mode))?;
            *stamp = Stamp::of(&fs::symlink_metadata(path)?);
        }
        Ok(())
    }
}

fn survey(copy: &Copy) -> Result<BTreeMap<PathBuf, Stamp>> {
    let entries = WalkDir::new(copy.root())
        .follow_root_links(false)
        .into_iter();
    entries
        .map(|entry| {
            let entry = entry?;
            let stamp = Stamp::of(&entry.metadata()?);
            Ok((entry.into_path(), stamp))
        })
        .collect()
}

mod watch {
    use std::fs::File;
    use std::io::Read;
    use std::path::Path;

    /// An inotify instance.
    pub(super) struct Watch(File);

    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub(super) enum Event {
        None,
        Changed,
        /// One made in its place may have the same inode, but is not watched.
        FolderLost,
    }

    const HEADER: usize = 16;
    const DELETE_SELF: u32 = 0x400;

    impl Watch {
        #[cfg(target_os = "linux")]
        pub(super) fn new<'a>(folders: impl Iterator<Item = &'a Path>) -> Option<Watch> {
            use std::os::fd::FromRawFd;

            // SAFETY: the call takes no pointers.
            let descriptor = unsafe { libc::inotify_init1(libc::IN_NONBLOCK | libc::IN_CLOEXEC) };
            // SAFETY: a valid descriptor is new, and owned by nothing else.
            let watch =
                (descriptor >= 0).then(|| Watch(unsafe { File::from_raw_fd(descriptor) }))?;
            let changes = libc::IN_MODIFY | libc::IN_ATTRIB | libc::IN_CREATE | libc::IN_DELETE;
            let events = changes | libc::IN_MOVE | libc::IN_MOVE_SELF | DELETE_SELF;
            for folder in folders {
                let path = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()).ok()?;
                // SAFETY: the path is a live C string.
                if unsafe { libc::inotify_add_watch(descriptor, path.as_ptr(), events) } < 0 {
                    return None;
                }
            }
            Some(watch)
        }

        #[cfg(not(target_os = "linux"))]
        pub(super) fn new<'a>(_: impl Iterator<Item = &'a Path>) -> Option<Watch> {
            None
        }

        /// The gravest since the last call.
        pub(super) fn take_event(&mut self) -> Event {
            let (mut gravest, mut buffer) = (Event::None, [0; 4096]);
            while let Ok(length @ 1..) = self.0.read(&mut buffer) {
                let field = |at: usize| u32::from_ne_bytes([0, 1, 2, 3].map(|it| buffer[at + it]));
                let mut at = 0;
                while at + HEADER <= length {
                    let lost = field(at + 4) & DELETE_SELF != 0;
                    gravest = gravest.max(if lost {
                        Event::FolderLost
                    } else {
                        Event::Changed
                    });
                    at += HEADER + field(at + 12) as usize;
                }
            }
            gravest
        }
    }
}
