//! Ctrl-C and its kin: no JVM and no temporary file is left behind.

use std::io;
use std::sync::Mutex;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Held from the signal until the process ends.
static CLEANING_UP: Mutex<()> = Mutex::new(());

pub(crate) fn clean_up_on_signals() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _held = CLEANING_UP.lock();
            graft_project::abandon();
            let _ = console::Term::stderr()
                .is_term()
                .then(|| console::Term::stderr().clear_line());
            // Dying of the signal itself lets a calling shell stop its loop too.
            let _ = emulate_default_handler(signal);
            std::process::exit(128 + signal);
        }
    });
    Ok(())
}

/// Never returns once a signal has come: what follows from killed JVMs is not worth printing.
pub(crate) fn yield_to_clean_up() {
    drop(CLEANING_UP.lock());
}
