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

/// A verdict, with what a search can learn from it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub effect: Effect,
}

impl Judgement {
    pub(crate) fn noting_stalls(self) -> Self {
        match self.verdict {
            Verdict::Timeout | Verdict::Crash => Self {
                effect: Effect::Stalls,
                ..self
            },
            _ => self,
        }
    }
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            effect: Effect::Unknown,
        }
    }
}

/// What a rejected candidate did to the failing tests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    Unknown,
    /// The first that ran failed just as before.
    Unchanged,
    /// It failed in another way.
    Changed,
    /// A test ran out of time or memory, which costs as much as many other verdicts.
    Stalls,
    /// It failed at a later line of the test; or it passed, and another failed in a new way.
    Further,
    /// Those that ran pass, but a test that used to pass does not.
    Overshoots,
    /// It mends these indexes of `Baseline::tests`, breaks none, and leaves the rest as they were.
    Mends(Vec<usize>),
}
