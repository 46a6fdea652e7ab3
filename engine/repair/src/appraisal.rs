//! Ranks the patches that pass. Tests are weak, so passing them is not enough.

use std::collections::BTreeSet;

use anyhow::Result;
use graft_jvm::{Trace, Validator};
use graft_syntax::line_fates;

use crate::proposal::Proposal;

/// What is left of a patch's merit if it changes the path of every passing test.
const ALL_DISTURBED: f64 = 0.3;
const DISABLING: f64 = 0.4;
/// The least that appraisal leaves, so a patch with less than this of another's merit cannot win.
pub(crate) const RIVAL: f64 = ALL_DISTURBED * DISABLING;
/// Fewer tests may all have taken the faulty path.
const FEWEST_WITNESSES: usize = 3;
/// On Defects4J, first patches that score less are right half as often as the others.
const DOUBTFUL_SCORE: f64 = 0.01;

pub(crate) struct Appraisal {
    pub(crate) score: f64,
    pub(crate) doubt: Option<&'static str>,
}

pub(crate) fn appraise(proposal: &Proposal<'_>, validator: &Validator) -> Result<Appraisal> {
    let target = proposal.target;
    let traces = match proposal.changes().as_slice() {
        [change] => validator.trace(change, target.line()..=target.line() + target.lines() - 1)?,
        _ => Vec::new(),
    };
    let behaviour = Behaviour::of(&traces, &line_fates(target.file().text(), &proposal.text()));
    let deletes = proposal.operator.starts_with("delete");
    Ok(Appraisal::of(proposal.merit(), deletes, &behaviour))
}

impl Appraisal {
    fn of(merit: f64, deletes: bool, behaviour: &Behaviour) -> Self {
        let score = merit
            * (1.0 - (1.0 - ALL_DISTURBED) * behaviour.disturbed)
            * if behaviour.loses_code { DISABLING } else { 1.0 };
        let doubts = [
            (
                deletes || behaviour.loses_code,
                "it removes or disables code",
            ),
            (
                behaviour.disturbed > 0.5,
                "most passing tests that reach it now take another path",
            ),
            (
                score < DOUBTFUL_SCORE,
                "it is an unusual edit, or lies at an unlikely place",
            ),
        ];
        Self {
            score,
            doubt: doubts.into_iter().find(|it| it.0).map(|it| it.1),
        }
    }
}

#[derive(Debug, PartialEq)]
struct Behaviour {
    /// The share of the passing tests that run other lines than before.
    disturbed: f64,
    /// Some line that they used to run is run by none.
    loses_code: bool,
}

impl Behaviour {
    /// `fates` pairs old lines with their new numbers, or with `None` where they are deleted.
    fn of(traces: &[Trace], fates: &[(u32, Option<u32>)]) -> Self {
        let runs =
            |trace: &Trace, new: Option<u32>| new.is_some_and(|it| trace.after.contains(&it));
        let is_disturbed = |trace: &&Trace| {
            fates
                .iter()
                .any(|&(old, new)| trace.before.contains(&old) != runs(trace, new))
        };
        let used: BTreeSet<u32> = traces.iter().flat_map(|it| &it.before).copied().collect();
        Self {
            // One or two tests are weak evidence.
            disturbed: traces.iter().filter(is_disturbed).count() as f64
                / (traces.len() + 1) as f64,
            loses_code: traces.len() >= FEWEST_WITNESSES
                && fates.iter().any(|&(old, new)| {
                    used.contains(&old) && !traces.iter().any(|it| runs(it, new))
                }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_low_score_is_doubted_whatever_lowered_it() {
        let is_doubted = |merit, disturbed| {
            let behaviour = Behaviour {
                disturbed,
                loses_code: false,
            };
            Appraisal::of(merit, false, &behaviour).doubt.is_some()
        };
        assert!(!is_doubted(0.012, 0.0));
        assert!(is_doubted(0.008, 0.0));
        assert!(is_doubted(0.012, 0.5));
        assert!(!is_doubted(0.1, 0.5));
        assert!(is_doubted(0.1, 0.75));
    }

    #[test]
    fn only_other_paths_count_and_not_moved_lines() {
        let fates = line_fates("a\nb\nc\n", "new\na\n  b\nc\n");
        let trace = |before: &[u32], after: &[u32]| Trace {
            before: before.iter().copied().collect(),
            after: after.iter().copied().collect(),
        };
        let (same, skips_b) = (trace(&[1, 2], &[1, 2, 3]), trace(&[1, 2, 3], &[1, 2, 4]));
        let of = |traces: &[Trace]| Behaviour::of(traces, &fates);
        assert_eq!(
            of(std::slice::from_ref(&same)),
            Behaviour {
                disturbed: 0.0,
                loses_code: false
            }
        );
        assert_eq!(
            of(&vec![skips_b.clone(); 3]),
            Behaviour {
                disturbed: 0.75,
                loses_code: true
            }
        );
        assert!(!of(&[same, skips_b.clone(), skips_b]).loses_code);
    }
}
