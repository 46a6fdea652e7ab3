//! Two layers with attention, which are fed the previous token and their own previous output.

use std::ops::Range;

use rayon::prelude::*;

use super::Network;
use super::attention::{Look, attend, attend_back, memory_gradient};
use super::dropout::{Dropout, Mask};
use super::encoder::Encoding;
use super::lstm::{State, Tape};
use super::matrix::{Matrix, add, product};
use super::packing::{Embedded, Packing};
use super::vector::tanh;

/// What one step hands to the next, a row for each seat.
pub(crate) struct Carry {
    layers: [State; 2],
    output: Matrix,
}

impl Carry {
    /// Each seat starts on the source that `seated` names.
    pub(crate) fn start(encoding: &Encoding, seated: &[usize]) -> Self {
        let layers = encoding
            .starts
            .each_ref()
            .map(|it| it.map(|it| it.picked(seated)));
        Self {
            output: Matrix::zeros(seated.len(), layers[0].hidden.columns),
            layers,
        }
    }

    pub(crate) fn picked(&self, seats: &[usize]) -> Self {
        Self {
            layers: self
                .layers
                .each_ref()
                .map(|it| it.map(|it| it.picked(seats))),
            output: self.output.picked(seats),
        }
    }
}

/// Each matrix has a row for each previous token.
pub(crate) struct Decoder<'n> {
    network: &'n Network,
    embedded: Embedded,
    layers: [Tape; 2],
    fed: Matrix,
    between: Matrix,
    queries: Matrix,
    /// What attention found, then the upper layer's state.
    joined: Matrix,
    undropped: Matrix,
    masks: [Mask; 2],
    pub(crate) looks: Vec<Look>,
    pub(crate) outputs: Matrix,
}

impl<'n> Decoder<'n> {
    pub(crate) fn new(network: &'n Network, previous: &[u32], dropout: &mut Dropout) -> Self {
        let (layout, weights, rows) = (&network.layout, &network.weights[..], previous.len());
        let embedded = Embedded::new(layout.target_embedding, weights, previous.iter().copied());
        let ([lower, upper], zeros) = (&layout.decoder, || Matrix::zeros(rows, layout.width()));
        Self {
            network,
            layers: [
                Tape::new(lower.recurrent, embedded.apply(&lower.input, weights)),
                Tape::new(upper.recurrent, upper.input.bias(weights, rows)),
            ],
            embedded,
            fed: zeros(),
            between: zeros(),
            queries: zeros(),
            joined: Matrix::zeros(rows, 2 * layout.width()),
            undropped: zeros(),
            masks: [(); 2].map(|()| dropout.mask(rows, layout.width())),
            looks: vec![Look::default(); rows],
            outputs: zeros(),
        }
    }

    /// `memories` has that of each seat.
    pub(crate) fn step(&mut self, rows: &Range<usize>, memories: &[&Matrix], carry: &mut Carry) {
        let (layout, weights, seats) = (
            &self.network.layout,
            &self.network.weights[..],
            0..rows.len(),
        );
        let ([lower, upper], [lower_state, upper_state]) = (&mut self.layers, &mut carry.layers);
        self.fed
            .span_mut(rows)
            .copy_from_slice(carry.output.span(&seats));
        layout
            .feed
            .apply(weights, self.fed.part(rows), lower.gates.span_mut(rows));
        lower.step(weights, rows, lower_state);
        self.between
            .span_mut(rows)
            .copy_from_slice(lower_state.hidden.span(&seats));
        self.masks[0].apply(rows, self.between.span_mut(rows));
        layout.decoder[1].input.weight.apply(
            weights,
            self.between.part(rows),
            upper.gates.span_mut(rows),
        );
        upper.step(weights, rows, upper_state);

        layout.query.apply(
            weights,
            upper_state.hidden.part(&seats),
            self.queries.span_mut(rows),
        );
        attend(
            &memories[seats.clone()],
            self.queries.span(rows),
            &mut self.looks[rows.clone()],
            self.joined.span_mut(rows),
        );
        for (seat, row) in rows.clone().enumerate() {
            self.joined.row_mut(row)[layout.width()..]
                .copy_from_slice(upper_state.hidden.row(seat));
        }
        let undropped = self.undropped.span_mut(rows);
        layout
            .output
            .apply(weights, self.joined.part(rows), undropped);
        undropped.iter_mut().for_each(|it| *it = tanh(*it));
        let outputs = self.outputs.span_mut(rows);
        outputs.copy_from_slice(undropped);
        self.masks[1].apply(rows, outputs);
        carry.output.span_mut(&seats).copy_from_slice(outputs);
    }

    /// Takes every step back, from the gradients of the outputs and of the looks.
    pub(crate) fn learn(
        mut self,
        packing: &Packing,
        memories: &[&Matrix],
        mut d_outputs: Matrix,
        gradient: &mut [f32],
    ) -> Encoding {
        let (layout, weights) = (&self.network.layout, &self.network.weights[..]);
        let (width, seats) = (layout.width(), packing.seated.len());
        let [lower, upper] = &mut self.layers;
        let [mut d_lower, mut d_upper] = [(); 2].map(|()| State::zeros(seats, width));
        let (mut d_joined, mut d_queries) = (
            Matrix::zeros(packing.rows(), 2 * width),
            Matrix::zeros(packing.rows(), width),
        );
        for (step, rows) in packing.steps.iter().enumerate().rev() {
            let seats = 0..rows.len();
            let d_sums = d_outputs.span_mut(rows);
            self.masks[1].apply(rows, d_sums);
            std::iter::zip(d_sums, self.undropped.span(rows))
                .for_each(|(d, output)| *d *= 1.0 - output * output);
            layout
                .output
                .pass_back(weights, d_outputs.part(rows), d_joined.span_mut(rows));
            attend_back(
                &memories[seats.clone()],
                d_joined.span(rows),
                &mut self.looks[rows.clone()],
                d_queries.span_mut(rows),
            );
            for (seat, row) in rows.clone().enumerate() {
                add(d_upper.hidden.row_mut(seat), &d_joined.row(row)[width..]);
            }
            layout.query.pass_back(
                weights,
                d_queries.part(rows),
                d_upper.hidden.span_mut(&seats),
            );
            upper.step_back(weights, rows, &mut d_upper);

            let mut d_between = product(
                upper.gates.part(rows),
                layout.decoder[1].input.weight.of(weights),
            );
            self.masks[0].apply(rows, &mut d_between.values);
            add(d_lower.hidden.span_mut(&seats), &d_between.values);
            lower.step_back(weights, rows, &mut d_lower);
            if let Some(earlier) = step.checked_sub(1).map(|it| packing.steps[it].start) {
                layout.feed.pass_back(
                    weights,
                    lower.gates.part(rows),
                    d_outputs.span_mut(&(earlier..earlier + rows.len())),
                );
            }
        }
        layout.output.learn(&self.joined, &d_outputs, gradient);
        layout
            .query
            .learn(&self.joined.half(1), &d_queries, gradient);
        upper.learn(gradient);
        layout.decoder[1]
            .input
            .learn(&self.between, &upper.gates, gradient);
        lower.learn(gradient);
        layout.feed.learn(&self.fed, &lower.gates, gradient);
        self.embedded
            .learn(&layout.decoder[0].input, weights, &lower.gates, gradient);
        let d_memory = |source| {
            memory_gradient(
                &packing.rows_of(source),
                &self.looks,
                &self.queries,
                &d_joined,
            )
        };
        Encoding {
            memories: (0..seats).into_par_iter().map(d_memory).collect(),
            starts: [d_lower, d_upper].map(|it| it.map(|it| it.picked(&packing.seats))),
        }
    }
}
