use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_sequencer::{Figures, Recipe, Split, Training, read_samples};
use serde_json::json;

use super::Threads;
use crate::args::count;
use crate::commands::Found;
use crate::output::{self, printable};
use crate::progress::StatusLine;

/// Train a model; the same command resumes, and ends with the same weights
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft sequencer train samples --out model
  graft sequencer train samples --out line-only --context 0 --steps 500")]
pub(crate) struct Args {
    /// The folder that `graft sequencer prepare` wrote
    samples: PathBuf,

    /// The folder for the checkpoint and the finished model
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,

    /// Validate and write a checkpoint after this many steps
    #[arg(long, value_name = "STEPS", default_value = "250", value_parser = count)]
    checkpoint_every: usize,

    #[command(flatten)]
    pub(super) threads: Threads,

    #[command(flatten)]
    choices: Choices,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Recipe (by default, that of the shipped model)")]
struct Choices {
    /// Start from the published recipe instead: SGD, 1000 tokens of context, no aliases
    #[arg(long)]
    published: bool,

    /// How many batches to learn from
    #[arg(long, value_name = "N")]
    steps: Option<usize>,

    /// How many samples a batch has
    #[arg(long, value_name = "N")]
    batch: Option<usize>,

    /// The size of the embeddings and states
    #[arg(long, value_name = "N")]
    width: Option<usize>,

    /// The size of the vocabulary
    #[arg(long, value_name = "N")]
    words: Option<usize>,

    /// The most tokens that the model reads; with 0, the line alone
    #[arg(long, value_name = "N")]
    context: Option<usize>,

    /// Only generate words of the vocabulary; implies --no-aliases
    #[arg(long)]
    no_copy: bool,

    /// Read every token outside the vocabulary as the same unknown word
    #[arg(long)]
    no_aliases: bool,

    /// The share of units that is left out at each step
    #[arg(long, value_name = "SHARE")]
    dropout: Option<f32>,

    /// The learning rate
    #[arg(long)]
    rate: Option<f32>,

    /// Starts the random choices
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Choices {
    fn recipe(&self) -> Recipe {
        let base = if self.published {
            Recipe::PUBLISHED
        } else {
            Recipe::SHIPPED
        };
        Recipe {
            steps: self.steps.unwrap_or(base.steps),
            batch: self.batch.unwrap_or(base.batch),
            width: self.width.unwrap_or(base.width),
            words: self.words.unwrap_or(base.words),
            context: self.context.unwrap_or(base.context),
            copies: !self.no_copy,
            aliases: base.aliases && !self.no_aliases && !self.no_copy,
            dropout: self.dropout.unwrap_or(base.dropout),
            rate: self.rate.unwrap_or(base.rate),
            seed: self.seed.unwrap_or(base.seed),
            optimizer: base.optimizer,
        }
    }
}

pub(super) fn run(args: &Args, json: bool) -> Result<Found> {
    let (recipe, status) = (args.choices.recipe(), StatusLine::new());
    recipe.check()?;
    status.set("Reading the samples");
    let read = |split: Split| read_samples(&args.samples.join(split.file_name()), recipe.context);
    let (samples, held_out) = (read(Split::Training)?, read(Split::Validation)?);
    let (count, steps) = (samples.len(), recipe.steps);
    let mut training = Training::open(&args.out, recipe.clone(), samples)?;
    let (resumed_at, parameters, start) = (
        training.steps_done(),
        training.model().parameters(),
        Instant::now(),
    );
    let counted = output::counted(count, "sample", "samples");
    status.say(&format!(
        "Training {parameters} parameters on {counted}; {resumed_at} of {steps} steps are done."
    ));
    let pace = |done: usize| start.elapsed().div_f64((done - resumed_at) as f64);
    let show = |done: usize| {
        let left = Duration::from_secs(pace(done).mul_f64((steps - done) as f64).as_secs());
        status.set(&format!(
            "Step {done} of {steps}, {} left",
            humantime::format_duration(left)
        ));
    };
    let mut validation = (resumed_at == steps)
        .then(|| training.validate(&held_out))
        .flatten();
    while training.steps_done() < steps {
        let fit = training.advance(args.checkpoint_every, &show)?;
        validation = training.validate(&held_out);
        let done = training.steps_done();
        status.say(&format!(
            "Step {done}, {:.2} s each. Training: {}. Validation: {}.",
            pace(done).as_secs_f64(),
            described(fit),
            described(validation)
        ));
    }
    let path = training.finish()?;
    drop(status);
    if json {
        output::json(
            &json!({ "model": path.to_string_lossy(), "parameters": parameters, "samples": count, "recipe": output::as_written(&recipe)?, "validation": validation }),
        )?;
    } else {
        output::lines([printable(&path.to_string_lossy())])?;
    }
    Ok(Found::Something)
}

fn described(figures: Option<Figures>) -> String {
    figures.map_or("no samples".to_owned(), |it| {
        format!(
            "{:.1}% of tokens, perplexity {:.3}",
            100.0 * it.accuracy,
            it.perplexity
        )
    })
}
