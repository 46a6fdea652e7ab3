//! Checks the warm JVMs' verdicts on a real search against those of fresh JVMs.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use graft_jvm::Verdict;
use graft_search::Federation;
use serde::Serialize;

use crate::progress::{Event, Progress};
use crate::proposal::Proposal;
use crate::search::{Settings, search};
use crate::subject::Subject;

#[derive(Debug, Default, Serialize)]
pub struct Agreement {
    pub candidates: usize,
    /// How many got each warm verdict, and within that each fresh one.
    pub verdicts: BTreeMap<&'static str, BTreeMap<&'static str, usize>>,
    pub disagreements: Vec<Disagreement>,
}

/// It passes, or compiles, in only one of the two ways.
#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub diff: String,
    pub warm: String,
    pub fresh: String,
}

/// The search goes on past the patches that pass, up to its limits.
pub fn study_agreement(
    subject: &Subject,
    settings: &Settings,
    progress: Progress<'_>,
) -> Result<Agreement> {
    let judged = RefCell::new(Vec::new());
    let keep = |proposal: &Proposal<'_>, verdict: &Verdict| {
        judged
            .borrow_mut()
            .push((proposal.changes(), proposal.diff_text(), verdict.clone()));
    };
    search(
        subject,
        &Federation(Vec::new()),
        settings,
        progress,
        Some(&keep),
    )?;
    let judged = judged.into_inner();
    let mut agreement = Agreement {
        candidates: judged.len(),
        ..Agreement::default()
    };
    for (done, (changes, diff, warm)) in judged.into_iter().enumerate() {
        progress(Event::Validating {
            done,
            total: agreement.candidates,
        });
        let fresh = subject.validator.judge_afresh(&changes)?;
        *agreement
            .verdicts
            .entry(warm.name())
            .or_default()
            .entry(fresh.name())
            .or_default() += 1;
        if gist(&warm) != gist(&fresh) {
            let [warm, fresh] = [warm, fresh].map(|it| format!("{it:?}"));
            agreement
                .disagreements
                .push(Disagreement { diff, warm, fresh });
        }
    }
    Ok(agreement)
}

/// Whether a rejection is a failure, a timeout or a crash depends on which test runs first.
fn gist(verdict: &Verdict) -> Option<bool> {
    match verdict {
        Verdict::DoesNotCompile { .. } => None,
        _ => Some(*verdict == Verdict::Plausible),
    }
}
