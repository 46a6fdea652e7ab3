//! Everything but the samples that decides what a training run ends with.

use graft_project::Problem;
use serde::{Deserialize, Serialize};

use crate::sample::{MAX_CONTEXT, MAX_LINE};

/// A step keeps about 80 bytes for each unit of each token.
const MOST_STATES: usize = 1 << 26;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub steps: usize,
    pub batch: usize,
    /// Of the embeddings and of every state.
    pub width: usize,
    /// Beside the four special words.
    pub words: usize,
    /// The most tokens of a source, unless the line alone has more.
    pub context: usize,
    pub copies: bool,
    pub aliases: bool,
    pub dropout: f32,
    pub optimizer: Optimizer,
    pub rate: f32,
    pub seed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    /// With decoupled weight decay, and a rate that rises quickly and then falls to nothing.
    Adam,
    /// At a constant rate.
    Sgd,
}

impl Recipe {
    pub const SHIPPED: Self = Self {
        steps: 5000,
        batch: 32,
        width: 256,
        words: 1000,
        context: 160,
        copies: true,
        aliases: true,
        dropout: 0.2,
        optimizer: Optimizer::Adam,
        rate: 0.002,
        seed: 1,
    };

    pub const PUBLISHED: Self = Self {
        steps: 10_000,
        context: MAX_CONTEXT,
        aliases: false,
        dropout: 0.3,
        optimizer: Optimizer::Sgd,
        rate: 1.0,
        ..Self::SHIPPED
    };

    pub fn check(&self) -> Result<(), Problem> {
        let rules = [
            (
                "steps",
                (1..=100_000_000).contains(&self.steps),
                "from 1 to 100000000",
            ),
            ("batch", (1..=256).contains(&self.batch), "from 1 to 256"),
            (
                "width",
                (2..=1024).contains(&self.width) && self.width.is_multiple_of(2),
                "even, from 2 to 1024",
            ),
            (
                "words",
                (2..=10_000).contains(&self.words),
                "from 2 to 10000",
            ),
            ("context", self.context <= MAX_CONTEXT, "from 0 to 1000"),
            (
                "batch",
                self.batch
                    .saturating_mul(self.width)
                    .saturating_mul(self.context.max(MAX_LINE))
                    <= MOST_STATES,
                "smaller, or else --width or --context: a step would take over 5 GB",
            ),
            (
                "dropout",
                (0.0..=0.9).contains(&self.dropout),
                "from 0 to 0.9",
            ),
            (
                "rate",
                self.rate > 0.0 && self.rate <= 10.0,
                "above 0, and at most 10",
            ),
        ];
        match rules.iter().find(|it| !it.1) {
            Some((name, _, range)) => Err(Problem::new(
                format!("--{name} is out of range"),
                format!("make it {range}"),
            )),
            None => Ok(()),
        }
    }
}
