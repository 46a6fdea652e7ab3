//! The first weights, and how a gradient changes them.

use rayon::prelude::*;

use super::{Optimizer, Recipe};
use crate::net::layout::Layout;
use crate::net::vector::{add_scaled, dot, widely};

const LONGEST_GRADIENT: f32 = 5.0;
const MOMENTUM: f32 = 0.9;
const SCALE_MEMORY: f32 = 0.98;
const WEIGHT_DECAY: f32 = 0.1;
const WARM_UP_STEPS: usize = 100;
/// How many parameters a thread takes at once.
const SHARE: usize = 1 << 16;

pub(super) fn first_weights(layout: &Layout, recipe: &Recipe) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(recipe.seed);
    let mut weights: Vec<f32> = (0..layout.parameters())
        .map(|_| 0.2 * random.f32() - 0.1)
        .collect();
    if recipe.optimizer == Optimizer::Adam {
        // Its steps are small, so tokens have to differ from the start, and cells have to remember.
        for table in [layout.source_embedding, layout.target_embedding] {
            weights[table.range()].iter_mut().for_each(|it| *it *= 5.0);
        }
        for lstm in layout.encoder.iter().flatten().chain(&layout.decoder) {
            let units = lstm.recurrent.columns;
            weights[lstm.input.biases[0].range()][units..2 * units].fill(1.0);
        }
    }
    weights
}

/// Adam's running means of the gradient and of its square.
pub(super) struct Moments(pub(super) [Vec<f32>; 2]);

impl Moments {
    /// Takes step number `step`, from 0. Does nothing, and says `false`, if the gradient overflowed.
    pub(super) fn descend(
        &mut self,
        recipe: &Recipe,
        step: usize,
        gradient: &[f32],
        weights: &mut [f32],
    ) -> bool {
        let length = widely(
            #[inline(always)]
            || dot(gradient, gradient),
        )
        .sqrt();
        if !length.is_finite() {
            return false;
        }
        let clip = (LONGEST_GRADIENT / length).min(1.0);
        if recipe.optimizer == Optimizer::Sgd {
            add_scaled(weights, -recipe.rate * clip, gradient);
            return true;
        }
        let (done, warm_up) = (
            step as f32 + 1.0,
            WARM_UP_STEPS.min(recipe.steps / 10).max(1),
        );
        let rate = recipe.rate
            * (done / warm_up as f32).min(1.0)
            * (1.0 - step as f32 / recipe.steps as f32);
        let (first_debias, second_debias) = (
            1.0 / (1.0 - MOMENTUM.powf(done)),
            1.0 / (1.0 - SCALE_MEMORY.powf(done)),
        );
        let [first, second] = &mut self.0;
        let shares = (
            weights.par_chunks_mut(SHARE),
            gradient.par_chunks(SHARE),
            first.par_chunks_mut(SHARE),
            second.par_chunks_mut(SHARE),
        );
        shares
            .into_par_iter()
            .for_each(|(weights, gradient, first, second)| {
                widely(
                    #[inline(always)]
                    || {
                        for (((weight, slope), first), second) in
                            weights.iter_mut().zip(gradient).zip(first).zip(second)
                        {
                            // A word that is not seen for long would decay into the slow subnormal numbers.
                            let slope = slope * clip + 1e-15;
                            *first += (1.0 - MOMENTUM) * (slope - *first);
                            *second += (1.0 - SCALE_MEMORY) * (slope * slope - *second);
                            *weight -= rate
                                * (*first * first_debias
                                    / ((*second * second_debias).sqrt() + 1e-8)
                                    + WEIGHT_DECAY * *weight);
                        }
                    },
                );
            });
        true
    }
}
