//! What became of a candidate.

/// The judgement on one patch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Plausible,
    Fails {
        test: String,
    },
    DoesNotCompile {
        message: String,
    },
    Timeout,
    /// It ended the JVM or exhausted its heap.
    Crash,
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Plausible => "plausible",
            Verdict::Fails { .. } => "fails",
            Verdict::DoesNotCompile { .. } => "does-not-compile",
            Verdict::Timeout => "timeout",
            Verdict::Crash => "crash",
        }
    }
}
