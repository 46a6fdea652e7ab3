//! Where each tensor lies among the network's parameters, which are one flat list.

use std::ops::Range;

use super::matrix::{Matrix, View, add, add_product};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    start: usize,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

impl Slot {
    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.start + self.rows * self.columns
    }

    pub(crate) fn of(self, parameters: &[f32]) -> View<'_> {
        View::new(&parameters[self.range()], self.columns)
    }

    pub(crate) fn row(self, row: usize) -> Range<usize> {
        self.start + row * self.columns..self.start + (row + 1) * self.columns
    }

    /// Adds the map of each row of `inputs` to `outputs`.
    pub(crate) fn apply(self, weights: &[f32], inputs: View<'_>, outputs: &mut [f32]) {
        add_product(outputs, inputs, self.of(weights).transposed());
    }

    /// Adds the gradient of the inputs, from that of the outputs.
    pub(crate) fn pass_back(self, weights: &[f32], d_outputs: View<'_>, d_inputs: &mut [f32]) {
        add_product(d_inputs, d_outputs, self.of(weights));
    }

    /// Adds its own gradient.
    pub(crate) fn learn(self, inputs: &Matrix, d_outputs: &Matrix, gradient: &mut [f32]) {
        add_product(
            &mut gradient[self.range()],
            d_outputs.view().transposed(),
            inputs.view(),
        );
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Affine {
    pub(crate) weight: Slot,
    /// An LSTM has two, as the published network does.
    pub(crate) biases: Vec<Slot>,
}

impl Affine {
    /// `rows` outputs, for inputs of zero.
    pub(crate) fn bias(&self, weights: &[f32], rows: usize) -> Matrix {
        let mut bias = vec![0.0; self.weight.rows];
        self.biases
            .iter()
            .for_each(|it| add(&mut bias, &weights[it.range()]));
        Matrix {
            values: bias.repeat(rows),
            columns: bias.len(),
        }
    }

    pub(crate) fn apply(&self, weights: &[f32], inputs: &Matrix) -> Matrix {
        let mut outputs = self.bias(weights, inputs.rows());
        self.weight
            .apply(weights, inputs.view(), &mut outputs.values);
        outputs
    }

    pub(crate) fn learn(&self, inputs: &Matrix, d_outputs: &Matrix, gradient: &mut [f32]) {
        self.weight.learn(inputs, d_outputs, gradient);
        let mut sums = vec![0.0; d_outputs.columns];
        d_outputs.sum_into(&mut sums);
        self.biases
            .iter()
            .for_each(|it| add(&mut gradient[it.range()], &sums));
    }
}

/// The gates lie in the order input, forget, cell, output.
#[derive(Debug, Clone)]
pub(crate) struct Lstm {
    pub(crate) input: Affine,
    pub(crate) recurrent: Slot,
}

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub(crate) source_embedding: Slot,
    /// By layer, then forward and backward.
    pub(crate) encoder: [[Lstm; 2]; 2],
    /// For the hidden states and for the cells.
    pub(crate) bridge: [Affine; 2],
    pub(crate) target_embedding: Slot,
    pub(crate) decoder: [Lstm; 2],
    /// The first decoder layer's weights for the previous output.
    pub(crate) feed: Slot,
    pub(crate) query: Slot,
    pub(crate) output: Slot,
    pub(crate) generator: Affine,
    pub(crate) copy_gate: Affine,
    pub(crate) tensors: Vec<(String, Slot)>,
}

#[derive(Default)]
struct Shelf(Vec<(String, Slot)>);

impl Shelf {
    fn slot(&mut self, name: &str, rows: usize, columns: usize) -> Slot {
        let slot = Slot {
            start: self.0.last().map_or(0, |it| it.1.range().end),
            rows,
            columns,
        };
        self.0.push((name.to_owned(), slot));
        slot
    }

    fn affine(&mut self, name: &str, outputs: usize, inputs: usize) -> Affine {
        Affine {
            weight: self.slot(&format!("{name}.weight"), outputs, inputs),
            biases: vec![self.slot(&format!("{name}.bias"), 1, outputs)],
        }
    }

    fn lstm(&mut self, name: &str, units: usize, inputs: usize) -> Lstm {
        let mut input = self.affine(&format!("{name}.input"), 4 * units, inputs);
        let recurrent = self.affine(&format!("{name}.recurrent"), 4 * units, units);
        input.biases.extend(recurrent.biases);
        Lstm {
            input,
            recurrent: recurrent.weight,
        }
    }
}

impl Layout {
    pub(crate) fn new(words: usize, width: usize) -> Self {
        let mut shelf = Shelf::default();
        Self {
            source_embedding: shelf.slot("encoder.embedding", words, width),
            encoder: [0, 1].map(|layer| {
                ["forward", "backward"]
                    .map(|way| shelf.lstm(&format!("encoder.{layer}.{way}"), width / 2, width))
            }),
            bridge: ["hidden", "cell"]
                .map(|it| shelf.affine(&format!("bridge.{it}"), width, width)),
            target_embedding: shelf.slot("decoder.embedding", words, width),
            decoder: [0, 1].map(|layer| shelf.lstm(&format!("decoder.{layer}"), width, width)),
            feed: shelf.slot("decoder.0.feed.weight", 4 * width, width),
            query: shelf.slot("attention.query.weight", width, width),
            output: shelf.slot("attention.output.weight", width, 2 * width),
            generator: shelf.affine("generator", words, width),
            copy_gate: shelf.affine("copy_gate", 1, width),
            tensors: shelf.0,
        }
    }

    pub(crate) fn parameters(&self) -> usize {
        self.tensors.last().map_or(0, |it| it.1.range().end)
    }

    pub(crate) fn width(&self) -> usize {
        self.query.columns
    }
}
