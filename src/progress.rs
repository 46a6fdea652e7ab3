//! One status line on a terminal, and nothing but notes anywhere else.

use std::time::Duration;

use graft_jvm::Stage;
use graft_repair::Event;
use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

/// Clears itself when dropped.
pub(crate) struct StatusLine(ProgressBar);

impl StatusLine {
    pub(crate) fn new() -> Self {
        let template = ProgressStyle::with_template("{spinner:.cyan} {elapsed:>3} {wide_msg}");
        let bar = ProgressBar::new_spinner().with_style(template.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    pub(crate) fn set(&self, message: &str) {
        self.0.set_message(output::printable(message));
    }

    /// Shows `done` of `total` bytes, with the rate and the time left.
    pub(crate) fn measure(&self, done: u64, total: u64) {
        if self.0.length().is_none() {
            let template = "{spinner:.cyan} {decimal_bytes}/{decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left: {wide_msg}";
            self.0
                .set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        }
        self.0.set_length(total);
        self.0.set_position(done.min(total));
    }

    /// A line that stays, above the status.
    pub(crate) fn say(&self, line: &str) {
        self.0.suspend(|| output::say(output::printable(line)));
    }

    pub(crate) fn note(&self, note: &str) {
        self.0
            .suspend(|| output::say(output::labelled("note:", note)));
    }

    pub(crate) fn show(&self, event: Event<'_>) {
        match event {
            Event::Opening => self.set("Reading the project"),
            Event::Baseline(Stage::Compiling) => self.set("Compiling"),
            Event::Baseline(Stage::Testing { done, failed }) => {
                self.set(&format!("Running the tests: {done} done, {failed} failed"));
            }
            Event::Baseline(Stage::Rechecking) => self.set("Running the failed tests again"),
            Event::Note(note) => self.note(&note),
            Event::Searching {
                statement,
                tested,
                elapsed,
                budget,
            } => {
                let file = statement
                    .file()
                    .path()
                    .file_name()
                    .unwrap_or_default()
                    .display();
                let rate = tested as f64 / elapsed.as_secs_f64().max(0.001);
                let left = Duration::from_secs(budget.saturating_sub(elapsed).as_secs());
                self.set(&format!(
                    "Trying {file}:{}: {tested} patches, {rate:.0} a second, {} left",
                    statement.line(),
                    humantime::format_duration(left),
                ));
            }
            Event::Probing(statement) => self.set(&format!(
                "Seeking the right values for {}:{}",
                statement.file().path().display(),
                statement.line()
            )),
            Event::Validating { done, total } => {
                self.set(&format!("Validating: {done} of {total}"))
            }
            Event::Confirming => self.set("Confirming a patch with the whole suite in a fresh JVM"),
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
