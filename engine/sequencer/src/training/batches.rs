//! Which samples each step learns from. It follows from the seed alone, so a run can resume.

use super::Recipe;
use crate::vocabulary::Encoded;

/// So many batches are sorted by length together, which keeps the decoder's steps full.
const POOL: usize = 100;

/// Each step's batch and a seed for its dropout, from the first step on and without end.
pub(super) fn batches<'a>(
    samples: &'a [Encoded],
    recipe: &Recipe,
) -> impl Iterator<Item = (Vec<&'a Encoded>, u64)> + use<'a> {
    let (mut random, size) = (fastrand::Rng::with_seed(!recipe.seed), recipe.batch);
    std::iter::repeat_with(move || {
        let mut order = Vec::from_iter(samples);
        random.shuffle(&mut order);
        order
            .chunks_mut(POOL * size)
            .for_each(|pool| pool.sort_by_key(|it| it.target.len()));
        let mut epoch: Vec<_> = order
            .chunks(size)
            .map(|batch| (batch.to_vec(), random.u64(..)))
            .collect();
        random.shuffle(&mut epoch);
        epoch
    })
    .flatten()
}
