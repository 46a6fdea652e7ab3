//! What a JVM and all that it started use, and the bounds on that. Without `/proc` it reads as nothing.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

const MOST_PROCESSES: usize = 200;
const MOST_THREADS: u64 = 10_000;
const LARGEST_FILE: u64 = 4 << 30;

#[derive(Debug, Default)]
pub(crate) struct Footprint {
    /// Each before its children.
    pub(crate) processes: Vec<u32>,
    pub(crate) cpu: Duration,
    threads: u64,
    pages: u64,
}

impl Footprint {
    pub(crate) fn of(process: u32) -> Footprint {
        let mut total = Footprint {
            processes: vec![process],
            ..Footprint::default()
        };
        let (mut next, mut ticks) = (0, 0);
        while let Some(&id) = total.processes.get(next).filter(|_| next <= MOST_PROCESSES) {
            next += 1;
            let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
            let after_name: Vec<&str> = stat
                .rsplit(')')
                .next()
                .unwrap_or_default()
                .split_whitespace()
                .collect();
            // As proc(5) numbers them.
            let field = |number: usize| {
                after_name
                    .get(number - 3)
                    .and_then(|it| it.parse().ok())
                    .unwrap_or(0u64)
            };
            ticks += field(14) + field(15);
            total.threads += field(20);
            total.pages += field(24);
            for thread in fs::read_dir(format!("/proc/{id}/task"))
                .into_iter()
                .flatten()
                .flatten()
            {
                let children =
                    fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                total.processes.extend(
                    children
                        .split_whitespace()
                        .filter_map(|it| it.parse::<u32>().ok()),
                );
            }
        }
        total.cpu = Duration::from_secs_f64(ticks as f64 / setting(libc::_SC_CLK_TCK) as f64);
        total
    }

    pub(crate) fn is_excessive(&self) -> bool {
        self.processes.len() > MOST_PROCESSES
            || self.threads > MOST_THREADS
            || self.pages > setting(libc::_SC_PHYS_PAGES) / 4 * 3
    }
}

fn setting(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` only reads a setting.
    unsafe { libc::sysconf(name) }.max(1) as u64
}

/// Has the kernel stop what is too quick for a watch, and takes the terminal away.
pub(crate) fn bound(command: &mut Command) {
    // The kernel counts all of a user's threads, so the limit is on top of those that exist.
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let existing = load
        .split(['/', ' '])
        .nth(4)
        .and_then(|it| it.parse::<u64>().ok());
    let threads = existing.map_or(libc::RLIM_INFINITY, |it| it + 2 * MOST_THREADS);
    let limits = [
        (libc::RLIMIT_FSIZE, LARGEST_FILE),
        (libc::RLIMIT_CORE, 0),
        (libc::RLIMIT_NPROC, threads),
    ];
    // SAFETY: these are plain system calls, whose pointers are to live values of the right types.
    unsafe {
        command.pre_exec(move || -> io::Result<()> {
            for (resource, most) in limits {
                let mut limit = std::mem::zeroed::<libc::rlimit>();
                libc::getrlimit(resource, &mut limit);
                limit.rlim_cur = limit.rlim_cur.min(most);
                limit.rlim_max = limit.rlim_cur;
                libc::setrlimit(resource, &limit);
            }
            let terminal = libc::open(c"/dev/tty".as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC);
            if terminal >= 0 {
                libc::ioctl(terminal, libc::TIOCNOTTY as _);
            }
            Ok(())
        });
    }
}
