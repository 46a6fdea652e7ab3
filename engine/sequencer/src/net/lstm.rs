//! One LSTM layer, a step at a time, forwards and back.

use std::ops::Range;

use super::layout::Slot;
use super::matrix::Matrix;
use super::vector::{sigmoid, tanh, widely};

/// A row for each seat. On the way back it holds their gradients.
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) hidden: Matrix,
    pub(crate) cell: Matrix,
}

impl State {
    pub(crate) fn zeros(seats: usize, units: usize) -> Self {
        Self {
            hidden: Matrix::zeros(seats, units),
            cell: Matrix::zeros(seats, units),
        }
    }

    pub(crate) fn map(&self, change: impl Fn(&Matrix) -> Matrix) -> Self {
        Self {
            hidden: change(&self.hidden),
            cell: change(&self.cell),
        }
    }
}

/// What the way back needs of each row.
pub(crate) struct Tape {
    /// At first the input's part of the gates, then their values, and last their gradients.
    pub(crate) gates: Matrix,
    before: State,
    squashed_cell: Matrix,
    recurrent: Slot,
}

impl Tape {
    pub(crate) fn new(recurrent: Slot, gates: Matrix) -> Self {
        let (rows, units) = (gates.rows(), recurrent.columns);
        Self {
            gates,
            before: State::zeros(rows, units),
            squashed_cell: Matrix::zeros(rows, units),
            recurrent,
        }
    }

    /// Moves on the first seats of `state`, one for each of `rows`.
    pub(crate) fn step(&mut self, weights: &[f32], rows: &Range<usize>, state: &mut State) {
        let (seats, units) = (0..rows.len(), self.recurrent.columns);
        self.before
            .hidden
            .span_mut(rows)
            .copy_from_slice(state.hidden.span(&seats));
        self.before
            .cell
            .span_mut(rows)
            .copy_from_slice(state.cell.span(&seats));
        self.recurrent.apply(
            weights,
            state.hidden.part(&seats),
            self.gates.span_mut(rows),
        );
        widely(
            #[inline(always)]
            || {
                for (seat, row) in rows.clone().enumerate() {
                    let [input, forget, news, output] = quarters(self.gates.row_mut(row), units);
                    for gate in [&mut *input, &mut *forget, &mut *output] {
                        gate.iter_mut().for_each(|it| *it = sigmoid(*it));
                    }
                    news.iter_mut().for_each(|it| *it = tanh(*it));
                    let (cell, hidden) = (
                        &mut state.cell.row_mut(seat)[..units],
                        &mut state.hidden.row_mut(seat)[..units],
                    );
                    let squashed = &mut self.squashed_cell.row_mut(row)[..units];
                    for unit in 0..units {
                        cell[unit] = forget[unit] * cell[unit] + input[unit] * news[unit];
                        squashed[unit] = tanh(cell[unit]);
                        hidden[unit] = output[unit] * squashed[unit];
                    }
                }
            },
        );
    }

    /// Turns the gradient of the state after this step into that of the state before it.
    pub(crate) fn step_back(&mut self, weights: &[f32], rows: &Range<usize>, d_state: &mut State) {
        let (seats, units) = (0..rows.len(), self.recurrent.columns);
        widely(
            #[inline(always)]
            || {
                for (seat, row) in rows.clone().enumerate() {
                    let [input, forget, news, output] = quarters(self.gates.row_mut(row), units);
                    let (d_cell, d_hidden) = (
                        &mut d_state.cell.row_mut(seat)[..units],
                        &d_state.hidden.row(seat)[..units],
                    );
                    let (squashed, before) = (
                        &self.squashed_cell.row(row)[..units],
                        &self.before.cell.row(row)[..units],
                    );
                    for unit in 0..units {
                        let (i, f, n, o, s) = (
                            input[unit],
                            forget[unit],
                            news[unit],
                            output[unit],
                            squashed[unit],
                        );
                        let d = d_cell[unit] + d_hidden[unit] * o * (1.0 - s * s);
                        input[unit] = d * n * i * (1.0 - i);
                        forget[unit] = d * before[unit] * f * (1.0 - f);
                        news[unit] = d * i * (1.0 - n * n);
                        output[unit] = d_hidden[unit] * s * o * (1.0 - o);
                        d_cell[unit] = d * f;
                    }
                }
            },
        );
        let d_hidden = d_state.hidden.span_mut(&seats);
        d_hidden.fill(0.0);
        self.recurrent
            .pass_back(weights, self.gates.part(rows), d_hidden);
    }

    /// After every step has been taken back.
    pub(crate) fn learn(&self, gradient: &mut [f32]) {
        self.recurrent
            .learn(&self.before.hidden, &self.gates, gradient);
    }
}

#[inline(always)]
fn quarters(row: &mut [f32], units: usize) -> [&mut [f32]; 4] {
    let (first, rest) = row.split_at_mut(units);
    let (second, rest) = rest.split_at_mut(units);
    let (third, rest) = rest.split_at_mut(units);
    [first, second, third, &mut rest[..units]]
}
