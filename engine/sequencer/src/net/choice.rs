//! The chance of each next token, whether it is generated or copied from the source.

use super::Network;
use super::attention::Look;
use super::matrix::{Matrix, product};
use super::vector::{sigmoid, softmax, widely};
use crate::vocabulary::PADDING;

const SMALLEST_CHANCE: f32 = 1e-20;

/// A row for each of the decoder's outputs.
pub(crate) struct Choices {
    /// The chance of each word if the token is generated; later, the gradient of its score.
    words: Matrix,
    /// The chance that it is copied; later, the gradient of its score.
    copying: Matrix,
}

impl Choices {
    pub(crate) fn new(network: &Network, outputs: &Matrix) -> Self {
        let (layout, weights) = (&network.layout, &network.weights[..]);
        let (mut words, mut copying) = (
            layout.generator.apply(weights, outputs),
            layout.copy_gate.apply(weights, outputs),
        );
        widely(
            #[inline(always)]
            || {
                for row in words.values.chunks_exact_mut(words.columns) {
                    row[PADDING as usize] = f32::MIN;
                    softmax(row);
                }
            },
        );
        copying
            .values
            .iter_mut()
            .for_each(|it| *it = if network.copies { sigmoid(*it) } else { 0.0 });
        Self { words, copying }
    }

    /// Of the words, then of the source's other tokens.
    pub(crate) fn chances(&self, row: usize, source: &[u32], look: &Look) -> Vec<f32> {
        let gate = self.copying.values[row];
        let mut chances: Vec<f32> = self
            .words
            .row(row)
            .iter()
            .map(|it| it * (1.0 - gate))
            .collect();
        let tokens = source.iter().max().map_or(0, |&it| it as usize + 1);
        chances.resize(tokens.max(chances.len()), 0.0);
        for (&token, weight) in std::iter::zip(source, &look.weights) {
            chances[token as usize] += gate * weight;
        }
        chances
    }

    /// Turns the row, and its look, into their gradients of `share` times the loss, which it returns.
    pub(crate) fn blame(
        &mut self,
        row: usize,
        source: &[u32],
        look: &mut Look,
        wanted: u32,
        share: f32,
    ) -> f32 {
        let (gate, words) = (self.copying.values[row], self.words.row_mut(row));
        let generated = words.get(wanted as usize).copied().unwrap_or(0.0);
        let matches = || source.iter().map(|&it| f32::from(u8::from(it == wanted)));
        let copied: f32 = std::iter::zip(matches(), &look.weights)
            .map(|(a, b)| a * b)
            .sum();
        let chance = (1.0 - gate) * generated + gate * copied + SMALLEST_CHANCE;
        let pull = share / chance;
        let of_words = pull * (1.0 - gate) * generated;
        words.iter_mut().for_each(|it| *it *= of_words);
        if let Some(word) = words.get_mut(wanted as usize) {
            *word -= of_words;
        }
        self.copying.values[row] = pull * (generated - copied) * gate * (1.0 - gate);
        look.d_weights = matches().map(|it| -pull * gate * it).collect();
        -chance.ln()
    }

    /// Once every row is blamed, returns the gradient of the outputs.
    pub(crate) fn learn(self, network: &Network, outputs: &Matrix, gradient: &mut [f32]) -> Matrix {
        let (layout, weights) = (&network.layout, &network.weights[..]);
        layout.generator.learn(outputs, &self.words, gradient);
        layout.copy_gate.learn(outputs, &self.copying, gradient);
        let mut d_outputs = product(self.words.view(), layout.generator.weight.of(weights));
        layout
            .copy_gate
            .weight
            .pass_back(weights, self.copying.view(), &mut d_outputs.values);
        d_outputs
    }
}
