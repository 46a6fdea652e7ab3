//! Sequences of different lengths in one matrix, without padding.

use std::ops::Range;

use super::layout::{Affine, Slot};
use super::matrix::{Matrix, add};
use crate::vocabulary::UNKNOWN;

/// The rows go by step, and within a step by *seat*. The longest sequence has the first seat, so
/// those that still run are always the first few.
pub(crate) struct Packing {
    pub(crate) steps: Vec<Range<usize>>,
    /// The sequence in each seat.
    pub(crate) seated: Vec<usize>,
    /// The seat of each sequence.
    pub(crate) seats: Vec<usize>,
}

impl Packing {
    pub(crate) fn new(sequences: &[&[u32]]) -> Self {
        let mut seated: Vec<usize> = (0..sequences.len()).collect();
        seated.sort_by_key(|&it| std::cmp::Reverse(sequences[it].len()));
        let mut seats = vec![0; seated.len()];
        seated
            .iter()
            .enumerate()
            .for_each(|(seat, &it)| seats[it] = seat);
        let mut end = 0;
        let rows_of = |step| {
            let start = end;
            end += seated.partition_point(|&it| sequences[it].len() > step);
            start..end
        };
        let longest = seated.first().map_or(0, |&it| sequences[it].len());
        Self {
            steps: (0..longest).map(rows_of).collect(),
            seated,
            seats,
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.steps.last().map_or(0, |it| it.end)
    }

    pub(crate) fn rows_of(&self, sequence: usize) -> Vec<usize> {
        let seat = self.seats[sequence];
        self.steps
            .iter()
            .take_while(|it| it.len() > seat)
            .map(|it| it.start + seat)
            .collect()
    }

    /// The sequence and the step of each row.
    pub(crate) fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        let steps = self.steps.iter().enumerate();
        steps.flat_map(|(step, rows)| self.seated[..rows.len()].iter().map(move |&it| (it, step)))
    }
}

/// A layer's input in which equal rows stand once. Tokens repeat so much that this saves most of
/// the work of the first layers.
pub(crate) struct Embedded {
    distinct: Matrix,
    /// For each token, its row of `distinct`.
    rows: Vec<usize>,
    words: Vec<usize>,
    table: Slot,
}

impl Embedded {
    pub(crate) fn new(table: Slot, weights: &[f32], tokens: impl Iterator<Item = u32>) -> Self {
        let (mut words, mut places) = (Vec::new(), vec![None; table.rows]);
        let row_of = |token: u32| {
            let word = if (token as usize) < table.rows {
                token
            } else {
                UNKNOWN
            } as usize;
            *places[word].get_or_insert_with(|| {
                words.push(word);
                words.len() - 1
            })
        };
        let rows = tokens.map(row_of).collect();
        let distinct = Matrix::of_rows(
            table.columns,
            words.iter().map(|&it| &weights[table.row(it)]),
        );
        Self {
            distinct,
            rows,
            words,
            table,
        }
    }

    pub(crate) fn apply(&self, layer: &Affine, weights: &[f32]) -> Matrix {
        layer.apply(weights, &self.distinct).picked(&self.rows)
    }

    /// Adds the gradients of `layer` and of the embeddings.
    pub(crate) fn learn(
        &self,
        layer: &Affine,
        weights: &[f32],
        d_outputs: &Matrix,
        gradient: &mut [f32],
    ) {
        let mut d_sums = Matrix::zeros(self.words.len(), d_outputs.columns);
        d_sums.add_at(&self.rows, d_outputs);
        layer.learn(&self.distinct, &d_sums, gradient);
        let mut d_distinct = Matrix::zeros(self.words.len(), self.table.columns);
        layer
            .weight
            .pass_back(weights, d_sums.view(), &mut d_distinct.values);
        for (row, &word) in self.words.iter().enumerate() {
            add(&mut gradient[self.table.row(word)], d_distinct.row(row));
        }
    }
}
