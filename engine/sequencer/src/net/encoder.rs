//! Two bidirectional layers over the source, and the bridge from their last states to the decoder.

use std::ops::Range;

use super::Network;
use super::dropout::{Dropout, Mask};
use super::lstm::{State, Tape};
use super::matrix::{Matrix, add};
use super::packing::{Embedded, Packing};

/// What the decoder starts from, or its gradient.
pub(crate) struct Encoding {
    /// For each source, a row for each token.
    pub(crate) memories: Vec<Matrix>,
    /// For each layer, a row for each source.
    pub(crate) starts: [State; 2],
}

pub(crate) struct Encoder<'n> {
    network: &'n Network,
    packing: Packing,
    embedded: Embedded,
    layers: [Layer; 2],
    between: Matrix,
    mask: Mask,
}

struct Layer {
    ways: [Tape; 2],
    /// Both directions side by side, a row for each source.
    last: State,
}

impl<'n> Encoder<'n> {
    pub(crate) fn run(
        network: &'n Network,
        sources: &[&[u32]],
        dropout: &mut Dropout,
    ) -> (Self, Encoding) {
        let (layout, weights, packing) =
            (&network.layout, &network.weights[..], Packing::new(sources));
        let rows = packing.rows();
        let embedded = Embedded::new(
            layout.source_embedding,
            weights,
            packing.places().map(|(it, step)| sources[it][step]),
        );
        let [lower, upper] = &layout.encoder;
        let tapes = lower
            .each_ref()
            .map(|it| Tape::new(it.recurrent, embedded.apply(&it.input, weights)));
        let (lower, mut between) = Layer::run(tapes, weights, &packing);
        let mask = dropout.mask(rows, layout.width());
        mask.apply(&(0..rows), &mut between.values);
        let tapes = upper
            .each_ref()
            .map(|it| Tape::new(it.recurrent, it.input.apply(weights, &between)));
        let (upper, top) = Layer::run(tapes, weights, &packing);
        let bridged = |part: usize, last: &Matrix| {
            let mut start = layout.bridge[part].apply(weights, last);
            start.values.iter_mut().for_each(|it| *it = it.max(0.0));
            start
        };
        let encoding = Encoding {
            memories: (0..sources.len())
                .map(|it| top.picked(&packing.rows_of(it)))
                .collect(),
            starts: [&lower, &upper].map(|it| State {
                hidden: bridged(0, &it.last.hidden),
                cell: bridged(1, &it.last.cell),
            }),
        };
        (
            Self {
                network,
                packing,
                embedded,
                layers: [lower, upper],
                between,
                mask,
            },
            encoding,
        )
    }

    pub(crate) fn learn(mut self, encoding: &Encoding, d_encoding: Encoding, gradient: &mut [f32]) {
        let (layout, weights, rows) = (
            &self.network.layout,
            &self.network.weights[..],
            self.packing.rows(),
        );
        let d_lasts = [0, 1].map(|layer| {
            let mut unbridged = |part: usize, of: fn(&State) -> &Matrix| {
                let (mut d_start, last) = (
                    of(&d_encoding.starts[layer]).clone(),
                    of(&self.layers[layer].last),
                );
                for (d, start) in
                    std::iter::zip(&mut d_start.values, &of(&encoding.starts[layer]).values)
                {
                    *d *= f32::from(u8::from(*start > 0.0));
                }
                layout.bridge[part].learn(last, &d_start, gradient);
                let mut d_last = Matrix::zeros(last.rows(), last.columns);
                layout.bridge[part]
                    .weight
                    .pass_back(weights, d_start.view(), &mut d_last.values);
                d_last
            };
            State {
                hidden: unbridged(0, |it| &it.hidden),
                cell: unbridged(1, |it| &it.cell),
            }
        });
        let mut d_outputs = Matrix::zeros(rows, layout.width());
        for (source, d_memory) in d_encoding.memories.iter().enumerate() {
            d_outputs.add_at(&self.packing.rows_of(source), d_memory);
        }
        let [lower, upper] = &mut self.layers;
        upper.run_back(weights, &self.packing, &d_outputs, &d_lasts[1]);
        d_outputs.values.fill(0.0);
        for (tape, lstm) in std::iter::zip(&upper.ways, &layout.encoder[1]) {
            tape.learn(gradient);
            lstm.input.learn(&self.between, &tape.gates, gradient);
            lstm.input
                .weight
                .pass_back(weights, tape.gates.view(), &mut d_outputs.values);
        }
        self.mask.apply(&(0..rows), &mut d_outputs.values);
        lower.run_back(weights, &self.packing, &d_outputs, &d_lasts[0]);
        for (tape, lstm) in std::iter::zip(&lower.ways, &layout.encoder[0]) {
            tape.learn(gradient);
            self.embedded
                .learn(&lstm.input, weights, &tape.gates, gradient);
        }
    }
}

impl Layer {
    /// Also returns its outputs.
    fn run(mut ways: [Tape; 2], weights: &[f32], packing: &Packing) -> (Self, Matrix) {
        let [(ahead, ahead_last), (back, back_last)] = both_ways(&mut ways, |way, tape| {
            let units = tape.gates.columns / 4;
            let (mut state, mut outputs) = (
                State::zeros(packing.seated.len(), units),
                Matrix::zeros(packing.rows(), units),
            );
            for rows in steps(packing, way == 1) {
                tape.step(weights, rows, &mut state);
                outputs
                    .span_mut(rows)
                    .copy_from_slice(state.hidden.span(&(0..rows.len())));
            }
            (outputs, state.map(|it| it.picked(&packing.seats)))
        });
        let last = State {
            hidden: Matrix::beside(&ahead_last.hidden, &back_last.hidden),
            cell: Matrix::beside(&ahead_last.cell, &back_last.cell),
        };
        (Self { ways, last }, Matrix::beside(&ahead, &back))
    }

    fn run_back(&mut self, weights: &[f32], packing: &Packing, d_outputs: &Matrix, d_last: &State) {
        both_ways(&mut self.ways, |way, tape| {
            let (mut d_state, units) = (
                d_last.map(|it| it.half(way).picked(&packing.seated)),
                d_outputs.columns / 2,
            );
            for rows in steps(packing, way == 0) {
                for (seat, row) in rows.clone().enumerate() {
                    add(
                        d_state.hidden.row_mut(seat),
                        &d_outputs.row(row)[way * units..],
                    );
                }
                tape.step_back(weights, rows, &mut d_state);
            }
        });
    }
}

fn both_ways<R: Send>(
    [ahead, back]: &mut [Tape; 2],
    work: impl Fn(usize, &mut Tape) -> R + Sync,
) -> [R; 2] {
    rayon::join(|| work(0, ahead), || work(1, back)).into()
}

fn steps(packing: &Packing, is_reversed: bool) -> impl Iterator<Item = &Range<usize>> {
    let count = packing.steps.len();
    (0..count).map(move |it| &packing.steps[if is_reversed { count - 1 - it } else { it }])
}
