//! A training run in its folder: begun or resumed, checkpointed, and finished.

mod batches;
mod descent;
mod recipe;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use graft_project::Problem;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use self::descent::{Moments, first_weights};
pub use self::recipe::{Optimizer, Recipe};
use crate::model::Model;
use crate::net::dropout::Dropout;
use crate::net::layout::Layout;
use crate::net::{Fit, Network};
use crate::sample::{Sample, truncated};
use crate::store::{self, Description, Stored};
use crate::vocabulary::{Encoded, Vocabulary};

pub(crate) const MODEL_FILE: &str = "model.safetensors";
const CHECKPOINT_FILE: &str = "checkpoint.safetensors";
const MOMENT_PREFIXES: [&str; 2] = ["moment1.", "moment2."];

/// How well the targets' tokens are foreseen, each given those before it.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Figures {
    pub accuracy: f64,
    pub perplexity: f64,
}

impl Figures {
    fn of(fit: Fit) -> Option<Self> {
        let tokens = fit.tokens as f64;
        (fit.tokens > 0).then(|| Self {
            accuracy: fit.foreseen as f64 / tokens,
            perplexity: (fit.loss / tokens).exp(),
        })
    }
}

pub struct Training {
    folder: PathBuf,
    model: Model,
    moments: Moments,
    samples: Vec<Encoded>,
    _lock: File,
}

impl Training {
    /// Goes on from the checkpoint in `folder`, if it has one.
    pub fn open(folder: &Path, recipe: Recipe, mut samples: Vec<Sample>) -> Result<Self> {
        recipe.check()?;
        if samples.is_empty() {
            bail!(Problem::new(
                "there are no samples to train on",
                "give `graft sequencer prepare` more one-line fixes"
            ));
        }
        let lock = lock(folder)?;
        samples
            .iter_mut()
            .for_each(|it| it.source = truncated(&it.source, recipe.context).to_vec());
        let mut digest = Xxh3::new();
        samples
            .iter()
            .try_for_each(|it| serde_json::to_writer(&mut digest, it))?;
        let digest = format!("{:016x}", digest.digest());
        let checkpoint = folder.join(CHECKPOINT_FILE);
        let (model, moments) = if checkpoint.exists() {
            resumed(&checkpoint, &recipe, &digest)?
        } else if folder.join(MODEL_FILE).exists() {
            bail!(Problem::new(
                format!(
                    "{} has a model, but no checkpoint to go on from",
                    folder.display()
                ),
                "name another folder with --out"
            ));
        } else {
            fresh(recipe, &samples, digest)
        };
        let samples = samples
            .iter()
            .map(|it| model.vocabulary.encode(it, model.network.copies))
            .collect();
        Ok(Self {
            folder: folder.to_owned(),
            model,
            moments,
            samples,
            _lock: lock,
        })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn steps_done(&self) -> usize {
        self.model.description.steps_done
    }

    /// Takes `steps` more, or as many as the recipe has left, and writes a checkpoint. Returns the
    /// figures of those steps. `on_step` hears how many are done.
    pub fn advance(&mut self, steps: usize, on_step: &dyn Fn(usize)) -> Result<Option<Figures>> {
        let Model {
            network,
            description,
            ..
        } = &mut self.model;
        let recipe = &description.recipe;
        let planned = batches::batches(&self.samples, recipe)
            .take(recipe.steps)
            .skip(description.steps_done);
        let (mut gradient, mut fit) = (vec![0.0; network.weights.len()], Fit::default());
        for (batch, seed) in planned.take(steps) {
            gradient.fill(0.0);
            fit += network.fit(
                &batch,
                Dropout {
                    rate: recipe.dropout,
                    seed,
                },
                Some(&mut gradient),
            );
            if !self.moments.descend(
                recipe,
                description.steps_done,
                &gradient,
                &mut network.weights,
            ) {
                bail!(Problem::new(
                    format!(
                        "the gradient overflowed at step {}",
                        description.steps_done + 1
                    ),
                    "train into a new folder with a lower --rate"
                ));
            }
            description.steps_done += 1;
            on_step(description.steps_done);
        }
        let moments = std::iter::zip(MOMENT_PREFIXES, self.moments.0.iter().map(Vec::as_slice));
        let sets: Vec<_> = [("", &network.weights[..])]
            .into_iter()
            .chain(moments)
            .collect();
        store::write(
            &self.folder.join(CHECKPOINT_FILE),
            description,
            &network.layout,
            &sets,
        )?;
        Ok(Figures::of(fit))
    }

    /// `None` without samples.
    pub fn validate(&self, samples: &[Sample]) -> Option<Figures> {
        let Model {
            network,
            vocabulary,
            description,
            ..
        } = &self.model;
        let cut = |it: &Sample| Sample {
            source: truncated(&it.source, description.recipe.context).to_vec(),
            target: it.target.clone(),
        };
        let mut samples: Vec<_> = samples
            .iter()
            .map(|it| vocabulary.encode(&cut(it), network.copies))
            .collect();
        samples.sort_by_key(|it| it.target.len());
        let mut fit = Fit::default();
        for batch in samples.chunks(description.recipe.batch) {
            fit += network.fit(&Vec::from_iter(batch), Dropout::default(), None);
        }
        Figures::of(fit)
    }

    /// Writes the weights alone, and says where.
    pub fn finish(self) -> Result<PathBuf> {
        let (
            path,
            Model {
                network,
                description,
                ..
            },
        ) = (self.folder.join(MODEL_FILE), &self.model);
        store::write(
            &path,
            description,
            &network.layout,
            &[("", &network.weights)],
        )?;
        Ok(path)
    }
}

fn lock(folder: &Path) -> Result<File, Problem> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    let file = file.map_err(|error| store::unwritable(folder, &error))?;
    match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Err(Problem::new(
            format!("another graft is training in {}", folder.display()),
            "wait for it, or name another folder with --out",
        )),
        // Some network file systems have no locks.
        _ => Ok(file),
    }
}

fn fresh(recipe: Recipe, samples: &[Sample], digest: String) -> (Model, Moments) {
    let vocabulary = Vocabulary::of(samples, recipe.words, recipe.aliases);
    let layout = Layout::new(vocabulary.words.len(), recipe.width);
    let moments = Moments([(); 2].map(|()| vec![0.0; layout.parameters()]));
    let network = Network {
        weights: first_weights(&layout, &recipe),
        layout,
        copies: recipe.copies,
    };
    let description = Description {
        recipe,
        steps_done: 0,
        samples: samples.len(),
        digest,
        words: vocabulary.words.clone(),
    };
    (
        Model {
            network,
            vocabulary,
            description,
            checksum: String::new(),
        },
        moments,
    )
}

fn resumed(checkpoint: &Path, recipe: &Recipe, digest: &str) -> Result<(Model, Moments)> {
    let (name, bytes) = (checkpoint.display().to_string(), store::read(checkpoint)?);
    let stored = Stored::open(&name, &bytes)?;
    let (then, now) = (
        serde_json::to_value(&stored.description.recipe)?,
        serde_json::to_value(recipe)?,
    );
    let changed = then
        .as_object()
        .into_iter()
        .flatten()
        .find(|(key, value)| now[key] != **value);
    let changed = changed.map(|(key, _)| format!("another setting of `{key}`"));
    if let Some(changed) = changed
        .or_else(|| (stored.description.digest != digest).then(|| "other samples".to_owned()))
    {
        bail!(Problem::new(
            format!("{name} was trained with {changed}"),
            "repeat the first command to resume it, or name another folder with --out"
        ));
    }
    let model = Model::of(&stored)?;
    let [first, second] = MOMENT_PREFIXES.map(|it| stored.values(it, &model.network.layout));
    Ok((model, Moments([first?, second?])))
}
