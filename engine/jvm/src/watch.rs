//! Hears which entries of some folders change, through Linux's inotify.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub(crate) struct Watch {
    events: File,
    folders: FxHashMap<u32, PathBuf>,
}

pub(crate) enum Changes {
    /// These paths, or what lies under them.
    At(BTreeSet<PathBuf>),
    /// The kernel's queue has overflowed.
    Unknown,
    /// One made in its place may have the same inode, but is not watched.
    FolderLost,
}

const HEADER: usize = 16;
const DELETE_SELF: u32 = 0x400;
const MOVE_SELF: u32 = 0x800;

impl Watch {
    #[cfg(target_os = "linux")]
    pub(crate) fn new<'a>(folders: impl Iterator<Item = &'a Path>) -> Option<Watch> {
        use std::os::fd::FromRawFd;

        // SAFETY: the call takes no pointers.
        let descriptor = unsafe { libc::inotify_init1(libc::IN_NONBLOCK | libc::IN_CLOEXEC) };
        // SAFETY: a valid descriptor is new, and owned by nothing else.
        let events = (descriptor >= 0).then(|| unsafe { File::from_raw_fd(descriptor) })?;
        // A write through a mapping is heard only as the file's closing.
        let writes = libc::IN_MODIFY | libc::IN_CLOSE_WRITE | libc::IN_ATTRIB;
        let entries = libc::IN_CREATE | libc::IN_DELETE | libc::IN_MOVE;
        let mask = writes | entries | MOVE_SELF | DELETE_SELF;
        let add = |folder: &Path| {
            let path = std::ffi::CString::new(folder.as_os_str().as_bytes()).ok()?;
            // SAFETY: the path is a live C string.
            let number = unsafe { libc::inotify_add_watch(descriptor, path.as_ptr(), mask) };
            Some((u32::try_from(number).ok()?, folder.to_owned()))
        };
        let folders = folders.map(add).collect::<Option<_>>()?;
        Some(Watch { events, folders })
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn new<'a>(_: impl Iterator<Item = &'a Path>) -> Option<Watch> {
        None
    }

    /// Those since the last call.
    pub(crate) fn take(&mut self) -> Changes {
        let (mut paths, mut is_lost, mut has_overflowed) = (BTreeSet::new(), false, false);
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = self.events.read(&mut buffer) {
            let field = |at: usize| u32::from_ne_bytes([0, 1, 2, 3].map(|it| buffer[at + it]));
            let mut at = 0;
            while at + HEADER <= length {
                let end = at + HEADER + field(at + 12) as usize;
                let name = buffer[at + HEADER..end].split(|&byte| byte == 0).next();
                is_lost |= field(at + 4) & (DELETE_SELF | MOVE_SELF) != 0;
                match (self.folders.get(&field(at)), name) {
                    (Some(folder), Some(name @ [_, ..])) => {
                        paths.insert(folder.join(OsStr::from_bytes(name)));
                    }
                    (Some(folder), _) => paths.extend([folder.clone()]),
                    (None, _) => has_overflowed = true,
                }
                at = end;
            }
        }
        if is_lost {
            Changes::FolderLost
        } else if has_overflowed {
            Changes::Unknown
        } else {
            Changes::At(paths)
        }
    }
}
