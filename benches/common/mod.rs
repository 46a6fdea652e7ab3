//! Measuring, for all benchmarks.

use std::path::PathBuf;
use std::time::{Duration, Instant};

/// This process's use of the machine, or that of the children it has waited for.
pub(crate) fn usage(who: libc::c_int) -> libc::rusage {
    // SAFETY: all zeros is a valid `rusage`, and `getrusage` only fills it in.
    unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    }
}

fn cpu_seconds(who: libc::c_int) -> f64 {
    let usage = usage(who);
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) wall: f64,
    pub(crate) cpu: f64,
}

/// The seconds that `work` takes; its CPU time is that of `who`.
pub(crate) fn timed<T>(who: libc::c_int, work: impl FnOnce() -> T) -> (T, Cost) {
    let (start, before) = (Instant::now(), cpu_seconds(who));
    let result = work();
    let wall = Duration::as_secs_f64(&start.elapsed());
    (
        result,
        Cost {
            wall,
            cpu: cpu_seconds(who) - before,
        },
    )
}

pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
        .get((values.len() as f64 * share) as usize)
        .copied()
        .unwrap_or(f64::NAN)
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

pub(crate) fn setting(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
