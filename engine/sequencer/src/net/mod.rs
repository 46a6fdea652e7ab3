//! The network, with its gradients written out. A name that starts with `d_` holds a gradient.
//!
//! Recording small operations for automatic differentiation costs more than they do themselves.
//! Here whatever does not depend on the previous step is one large product for the whole batch.

mod attention;
pub(crate) mod choice;
pub(crate) mod decoder;
pub(crate) mod dropout;
pub(crate) mod encoder;
pub(crate) mod layout;
mod lstm;
pub(crate) mod matrix;
mod packing;
pub(crate) mod vector;

use self::choice::Choices;
use self::decoder::{Carry, Decoder};
use self::dropout::Dropout;
use self::encoder::Encoder;
use self::layout::Layout;
use self::packing::Packing;
use crate::vocabulary::{Encoded, START};

pub(crate) struct Network {
    pub(crate) layout: Layout,
    pub(crate) weights: Vec<f32>,
    pub(crate) copies: bool,
}

/// How well the targets' tokens are foreseen, each given those before it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Fit {
    pub(crate) loss: f64,
    pub(crate) tokens: usize,
    /// How many were the likeliest choice.
    pub(crate) foreseen: usize,
}

impl std::ops::AddAssign for Fit {
    fn add_assign(&mut self, other: Self) {
        self.loss += other.loss;
        self.tokens += other.tokens;
        self.foreseen += other.foreseen;
    }
}

impl Network {
    /// Adds the gradient of the loss for each sample to `gradient`, if there is one.
    pub(crate) fn fit(
        &self,
        batch: &[&Encoded],
        mut dropout: Dropout,
        gradient: Option<&mut [f32]>,
    ) -> Fit {
        let sources: Vec<&[u32]> = batch.iter().map(|it| &it.source[..]).collect();
        let targets: Vec<&[u32]> = batch.iter().map(|it| &it.target[..]).collect();
        let (encoder, encoding) = Encoder::run(self, &sources, &mut dropout);
        let packing = Packing::new(&targets);
        let previous = packing
            .places()
            .map(|(it, step)| step.checked_sub(1).map_or(START, |step| targets[it][step]));
        let mut decoder = Decoder::new(self, &previous.collect::<Vec<_>>(), &mut dropout);
        let memories: Vec<_> = packing
            .seated
            .iter()
            .map(|&it| &encoding.memories[it])
            .collect();
        let mut carry = Carry::start(&encoding, &packing.seated);
        packing
            .steps
            .iter()
            .for_each(|rows| decoder.step(rows, &memories, &mut carry));

        let (mut choices, mut fit) = (Choices::new(self, &decoder.outputs), Fit::default());
        for ((row, (sample, step)), look) in packing.places().enumerate().zip(&mut decoder.looks) {
            let (source, wanted) = (sources[sample], targets[sample][step]);
            let chances = choices.chances(row, source, look);
            fit += Fit {
                foreseen: usize::from(chances.iter().all(|it| *it <= chances[wanted as usize])),
                loss: choices
                    .blame(row, source, look, wanted, 1.0 / batch.len() as f32)
                    .into(),
                tokens: 1,
            };
        }
        if let Some(gradient) = gradient {
            let d_outputs = choices.learn(self, &decoder.outputs, gradient);
            let d_encoding = decoder.learn(&packing, &memories, d_outputs, gradient);
            encoder.learn(&encoding, d_encoding, gradient);
        }
        fit
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vocabulary::{END, UNKNOWN};

    fn tiny(copies: bool) -> Network {
        let (layout, mut random) = (Layout::new(9, 6), fastrand::Rng::with_seed(7));
        // With smaller ones, the attention's gradient drowns in the rounding of the loss.
        let weights = (0..layout.parameters())
            .map(|_| 3.0 * random.f32() - 1.5)
            .collect();
        Network {
            layout,
            weights,
            copies,
        }
    }

    /// Of different lengths, in an order that packing changes. Tokens from 9 up can only be copied.
    fn samples(copies: bool) -> Vec<Encoded> {
        let copied = |token| if copies { token } else { UNKNOWN };
        let pairs = [
            (vec![4, 9], vec![copied(9), 4, 8, END]),
            (vec![5, 9, 10, 5, 6], vec![END]),
            (vec![9, 7, 10], vec![UNKNOWN, copied(10), 7, 7, END]),
        ];
        pairs
            .map(|(source, target)| Encoded { source, target })
            .into()
    }

    #[test]
    fn the_published_configuration_has_the_published_size() {
        assert_eq!(Layout::new(1004, 256).parameters(), 3_205_869);
    }

    #[test]
    fn every_gradient_agrees_with_the_change_in_the_loss() {
        for copies in [true, false] {
            let (mut network, samples) = (tiny(copies), samples(copies));
            let (batch, dropout) = (
                Vec::from_iter(&samples),
                Dropout {
                    rate: 0.25,
                    seed: 3,
                },
            );
            let mut gradient = vec![0.0; network.weights.len()];
            network.fit(&batch, dropout, Some(&mut gradient));
            for (name, slot) in network.layout.tensors.clone() {
                let (mut error, mut size) = (0.0, 0.0);
                for index in slot.range() {
                    let (weight, nudge) = (network.weights[index], 0.004);
                    let [above, below] = [nudge, -nudge].map(|it| {
                        network.weights[index] = weight + it;
                        network.fit(&batch, dropout, None).loss / batch.len() as f64
                    });
                    network.weights[index] = weight;
                    let slope = (above - below) / (2.0 * f64::from(nudge));
                    error += (slope - f64::from(gradient[index])).powi(2);
                    size += slope * slope;
                }
                assert_eq!(
                    size > 0.0,
                    copies || !name.starts_with("copy_gate"),
                    "{name}"
                );
                assert!(
                    error.sqrt() <= 0.02 * size.sqrt(),
                    "{name}: {error} of {size}"
                );
            }
        }
    }

    #[test]
    fn a_sample_fares_the_same_in_any_batch() {
        let (network, samples) = (tiny(true), samples(true));
        let loss = |batch: &[&Encoded]| network.fit(batch, Dropout::default(), None).loss;
        let apart: f64 = samples.iter().map(|it| loss(&[it])).sum();
        assert!((loss(&Vec::from_iter(&samples)) - apart).abs() < 1e-4);
    }
}
