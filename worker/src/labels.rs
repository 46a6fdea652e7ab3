//! Verdicts that a person or a model gave, kept by the patch's fingerprint so that they carry over
//! between runs.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_project::Problem;
use serde::{Deserialize, Serialize};

use crate::record::{FORMAT, Record, Verdict};
use crate::run::sheet::{self, Guard};
use crate::run::{files_of, labels_of, results_files};

/// A row of the labels file. Of several for one patch, the last stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Label {
    dataset: String,
    bug: String,
    fingerprint: String,
    verdict: Verdict,
    reason: String,
    labeller: String,
    format: u32,
}

impl Label {
    fn patch(&self) -> (&String, &String, &String) {
        (&self.dataset, &self.bug, &self.fingerprint)
    }
}

/// Gives each record that is not `identical` the verdict of its patch's label.
pub(crate) fn apply(file: &Path, records: &mut [Record]) -> Result<()> {
    let labels = read(file)?;
    let verdicts: HashMap<_, _> = labels.iter().map(|it| (it.patch(), it.verdict)).collect();
    for record in records
        .iter_mut()
        .filter(|record| record.verdict.is_some_and(|it| it != Verdict::Identical))
    {
        let label = verdicts.get(&(&record.dataset, &record.bug, &record.fingerprint));
        record.verdict = Some(label.copied().unwrap_or(Verdict::Unlabelled));
    }
    Ok(())
}

fn read(file: &Path) -> Result<Vec<Label>> {
    let labels: Vec<Label> = if file.exists() {
        sheet::read(file)?
    } else {
        Vec::new()
    };
    match labels
        .iter()
        .find(|label| label.verdict == Verdict::Identical)
    {
        Some(label) => Err(Problem::new(
            format!(
                "{} calls a patch for {} identical",
                file.display(),
                label.bug
            ),
            "graft decides that itself; a label is `equivalent` or `incorrect`",
        )
        .into()),
        None => Ok(labels),
    }
}

/// Whether `run` is a run's folder whose verdicts lag behind its labels file.
pub fn has_stale_verdicts(run: &Path) -> bool {
    let compare = || {
        let (labels, saved) = (
            labels_of(run)?,
            sheet::read::<Record>(&run.join("results.csv"))?,
        );
        let mut current = saved.clone();
        apply(&labels, &mut current).map(|()| current != saved)
    };
    compare().unwrap_or(false)
}

/// A run's patches, to be labelled.
pub struct Review {
    run: PathBuf,
    labels: PathBuf,
    records: Vec<Record>,
}

/// A patch that is not identical to the developer's fix.
#[derive(Debug, Clone, Serialize)]
pub struct Unjudged {
    pub bug: String,
    pub fingerprint: String,
    /// Those that made this very patch.
    pub techniques: Vec<String>,
    pub verdict: Verdict,
    pub patch: String,
    /// Empty if the bug has none.
    pub fix: String,
    #[serde(skip)]
    dataset: String,
}

impl Review {
    /// Without `labels`, the file that the run's experiment names.
    pub fn open(run: &Path, labels: Option<PathBuf>) -> Result<Self> {
        let run = if run.is_file() {
            run.parent().unwrap_or(run)
        } else {
            run
        };
        let records = sheet::read(&run.join("results.csv"))?;
        let labels = labels.map_or_else(|| labels_of(run), Ok)?;
        let mut review = Self {
            run: run.to_owned(),
            labels,
            records,
        };
        review.refresh()?;
        Ok(review)
    }

    pub fn labels_file(&self) -> &Path {
        &self.labels
    }

    /// Each distinct patch once.
    pub fn patches(&self) -> Vec<Unjudged> {
        let mut patches: Vec<Unjudged> = Vec::new();
        for record in &self.records {
            let Some(verdict) = record
                .verdict
                .filter(|&verdict| verdict != Verdict::Identical)
            else {
                continue;
            };
            if let Some(same) = patches
                .iter_mut()
                .find(|it| it.bug == record.bug && it.fingerprint == record.fingerprint)
            {
                same.techniques.push(record.technique.clone());
                continue;
            }
            let files = files_of(&self.run, record);
            let [patch, fix] = [files.patch, files.fix]
                .map(|file| graft_project::text::decode(&fs::read(file).unwrap_or_default()));
            patches.push(Unjudged {
                bug: record.bug.clone(),
                fingerprint: record.fingerprint.clone(),
                techniques: vec![record.technique.clone()],
                dataset: record.dataset.clone(),
                verdict,
                patch,
                fix,
            });
        }
        patches
    }

    /// Stores the label unless it stands already, and brings the run's results up to date with it.
    pub fn label(
        &mut self,
        patch: &Unjudged,
        verdict: Verdict,
        reason: &str,
        labeller: &str,
    ) -> Result<Label> {
        if reason.trim().is_empty() || labeller.trim().is_empty() {
            return Err(Problem::new(
                "a label needs its reason and who gave it",
                "give --reason and --labeller",
            )
            .into());
        }
        let label = Label {
            dataset: patch.dataset.clone(),
            bug: patch.bug.clone(),
            fingerprint: patch.fingerprint.clone(),
            verdict,
            reason: reason.trim().to_owned(),
            labeller: labeller.trim().to_owned(),
            format: FORMAT,
        };
        let guard = Guard::of_folder(&self.labels)?;
        let mut labels = read(&self.labels)?;
        let standing = labels.iter().rfind(|it| it.patch() == label.patch());
        if standing != Some(&label) {
            labels.push(label.clone());
            sheet::write(&self.labels, &labels)?;
        }
        drop(guard);
        self.refresh().map(|()| label)
    }

    fn refresh(&mut self) -> Result<()> {
        let _guard = Guard::of_folder(&self.run.join("results.csv"))?;
        for file in results_files(&self.run)
            .into_iter()
            .chain([self.run.join("results.csv")])
        {
            self.records = sheet::read(&file)?;
            let before = self.records.clone();
            apply(&self.labels, &mut self.records)?;
            if self.records != before {
                sheet::write(&file, &self.records)?;
            }
        }
        Ok(())
    }
}
