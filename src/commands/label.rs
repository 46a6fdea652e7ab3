use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use graft_project::Problem;
use graft_worker::{Review, Unjudged, Verdict};
use serde_json::json;

use super::Found;
use crate::output::{self, counted, printable};

/// Judge a run's patches against the developers' fixes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft label runs/table-1 --labeller Ada        asks about each unlabelled patch
  graft label runs/table-1 --json                lists them
  graft label runs/table-1 --bug Math-75 --technique ssfix \\
      --verdict incorrect --reason 'ignores the last value' --labeller Ada")]
pub(crate) struct Args {
    /// A run's folder
    run: PathBuf,

    /// Only this bug's patches, labelled already or not
    #[arg(long)]
    bug: Option<String>,

    /// Only this technique's patches
    #[arg(long)]
    technique: Option<String>,

    /// Only the patch with this fingerprint, labelled already or not
    #[arg(long)]
    fingerprint: Option<String>,

    /// Store this verdict for the one patch that is chosen; in doubt, it is incorrect
    #[arg(long, value_enum, requires_all = ["reason", "labeller"])]
    verdict: Option<Judgement>,

    /// Why
    #[arg(long, requires = "verdict")]
    reason: Option<String>,

    /// Who judges: a person's name, or a model's
    #[arg(long)]
    labeller: Option<String>,

    /// The labels file [default: the experiment's]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Judgement {
    #[value(alias = "correct")]
    Equivalent,
    Incorrect,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let mut review = Review::open(&args.run, args.labels.clone())?;
    let patches: Vec<Unjudged> = review
        .patches()
        .into_iter()
        .filter(|patch| args.chooses(patch))
        .collect();
    if let Some(judgement) = args.verdict {
        let [patch] = patches.as_slice() else {
            let cause = format!(
                "{} are chosen, and a verdict is for one",
                counted(patches.len(), "patch", "patches")
            );
            let advice = if patches.is_empty() {
                "check the bug's name, and that results.csv has a patch for it; an identical patch needs no label"
            } else {
                "name it by --bug and --technique, or by --fingerprint"
            };
            return Err(Problem::new(cause, advice).into());
        };
        let verdict = match judgement {
            Judgement::Equivalent => Verdict::Equivalent,
            Judgement::Incorrect => Verdict::Incorrect,
        };
        let label = review.label(
            patch,
            verdict,
            &args.reason.unwrap_or_default(),
            &args.labeller.unwrap_or_default(),
        )?;
        output::say(printable(&format!(
            "Stored in {}.",
            review.labels_file().display()
        )));
        json.then(|| output::json(&label)).transpose()?;
        return Ok(Found::Something);
    }
    if json {
        output::json(&json!({ "patches": patches }))?;
    } else if patches.is_empty() {
        output::say("No patch needs a label.");
    } else if io::stdin().is_terminal() && io::stdout().is_terminal() {
        interview(&mut review, &patches, args.labeller)?;
    } else {
        patches.iter().try_for_each(show)?;
    }
    Ok(Found::when(!patches.is_empty()))
}

impl Args {
    fn chooses(&self, patch: &Unjudged) -> bool {
        let is_named = self.bug.is_some() || self.fingerprint.is_some();
        (is_named || patch.verdict == Verdict::Unlabelled)
            && self.bug.as_ref().is_none_or(|bug| *bug == patch.bug)
            && self
                .technique
                .as_ref()
                .is_none_or(|technique| patch.techniques.contains(technique))
            && self
                .fingerprint
                .as_ref()
                .is_none_or(|fingerprint| *fingerprint == patch.fingerprint)
    }
}

fn show(patch: &Unjudged) -> Result<()> {
    let heading = format!(
        "\n== {}, by {} ({})",
        patch.bug,
        patch.techniques.join(" and "),
        patch.fingerprint
    );
    let fix_heading = if patch.fix.is_empty() {
        "== The dataset has no fix for it"
    } else {
        "== The developer's fix"
    };
    for (title, diff) in [(heading.as_str(), &patch.patch), (fix_heading, &patch.fix)] {
        output::lines([printable(title)])?;
        output::diff(diff, diff.as_bytes())?;
    }
    Ok(())
}

/// Each label is stored as it is given, so stopping loses none.
fn interview(review: &mut Review, patches: &[Unjudged], labeller: Option<String>) -> Result<()> {
    let Some(labeller) = labeller.or_else(|| ask("Your name:")) else {
        return Ok(());
    };
    for patch in patches {
        show(patch)?;
        let verdict = loop {
            match ask("[e]quivalent, [i]ncorrect (also in doubt), [s]kip or [q]uit?")
                .map(|it| it.to_lowercase())
                .as_deref()
            {
                Some("e" | "equivalent") => break Some(Verdict::Equivalent),
                Some("i" | "incorrect") => break Some(Verdict::Incorrect),
                Some("s" | "skip") => break None,
                Some("q" | "quit") | None => return Ok(()),
                Some(_) => {}
            }
        };
        if let Some(verdict) = verdict
            && let Some(reason) = ask("Why?")
        {
            review.label(patch, verdict, &reason, &labeller)?;
        }
    }
    Ok(())
}

/// Asks until there is an answer; `None` at the end of the input.
fn ask(question: &str) -> Option<String> {
    loop {
        write!(io::stderr(), "{question} ").ok()?;
        let answer = io::stdin().lines().next()?.ok()?;
        if !answer.trim().is_empty() {
            return Some(answer.trim().to_owned());
        }
    }
}
