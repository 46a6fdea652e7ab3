//! Where in its source each row of the decoder looks.

use rayon::prelude::*;

use super::matrix::{Matrix, add_product};
use super::vector::{add_scaled, dot, softmax, widely};

/// One row's view of a source.
#[derive(Clone, Default)]
pub(crate) struct Look {
    /// The weight of each token.
    pub(crate) weights: Vec<f32>,
    /// At first the gradient that copying gives the weights, then that of their scores.
    pub(crate) d_weights: Vec<f32>,
}

/// Fills each seat's look, and the left half of its row of `joined`.
pub(crate) fn attend(
    memories: &[&Matrix],
    queries: &[f32],
    looks: &mut [Look],
    joined: &mut [f32],
) {
    let width = memories[0].columns;
    (
        looks,
        memories,
        queries.par_chunks(width),
        joined.par_chunks_mut(2 * width),
    )
        .into_par_iter()
        .for_each(|(look, memory, query, joined)| {
            look.weights = vec![0.0; memory.rows()];
            widely(
                #[inline(always)]
                || {
                    for (weight, token) in
                        std::iter::zip(&mut look.weights, memory.values.chunks_exact(width))
                    {
                        *weight = dot(query, token);
                    }
                    softmax(&mut look.weights);
                    for (&weight, token) in
                        std::iter::zip(&look.weights, memory.values.chunks_exact(width))
                    {
                        add_scaled(joined, weight, token);
                    }
                },
            );
        });
}

pub(crate) fn attend_back(
    memories: &[&Matrix],
    d_joined: &[f32],
    looks: &mut [Look],
    d_queries: &mut [f32],
) {
    let width = memories[0].columns;
    (
        looks,
        memories,
        d_joined.par_chunks(2 * width),
        d_queries.par_chunks_mut(width),
    )
        .into_par_iter()
        .for_each(|(look, memory, d_joined, d_query)| {
            widely(
                #[inline(always)]
                || {
                    for (d, token) in
                        std::iter::zip(&mut look.d_weights, memory.values.chunks_exact(width))
                    {
                        *d += dot(&d_joined[..width], token);
                    }
                    let mean = dot(&look.weights, &look.d_weights);
                    for ((d, weight), token) in std::iter::zip(&mut look.d_weights, &look.weights)
                        .zip(memory.values.chunks_exact(width))
                    {
                        *d = weight * (*d - mean);
                        add_scaled(d_query, *d, token);
                    }
                },
            );
        });
}

/// The gradient of one source's memory, from all the `rows` that looked at it.
pub(crate) fn memory_gradient(
    rows: &[usize],
    looks: &[Look],
    queries: &Matrix,
    d_joined: &Matrix,
) -> Matrix {
    let tokens = looks[rows[0]].weights.len();
    let weights = Matrix::of_rows(tokens, rows.iter().map(|&it| &looks[it].weights[..]));
    let d_scores = Matrix::of_rows(tokens, rows.iter().map(|&it| &looks[it].d_weights[..]));
    let mut d_memory = Matrix::zeros(tokens, queries.columns);
    add_product(
        &mut d_memory.values,
        weights.view().transposed(),
        d_joined.picked(rows).half(0).view(),
    );
    add_product(
        &mut d_memory.values,
        d_scores.view().transposed(),
        queries.picked(rows).view(),
    );
    d_memory
}
