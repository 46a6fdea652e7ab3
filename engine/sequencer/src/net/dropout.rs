//! Leaves out some units at random, in training only.

use std::ops::Range;

use super::matrix::Matrix;
use super::vector::multiply;

#[derive(Clone, Copy, Default)]
pub(crate) struct Dropout {
    pub(crate) rate: f32,
    pub(crate) seed: u64,
}

/// The factor of each unit, if any is left out.
#[derive(Default)]
pub(crate) struct Mask(Option<Matrix>);

impl Dropout {
    pub(crate) fn mask(&mut self, rows: usize, columns: usize) -> Mask {
        Mask((self.rate > 0.0).then(|| {
            let (mut random, mut lots) =
                (fastrand::Rng::with_seed(self.seed), vec![0; rows * columns]);
            random.fill(&mut lots);
            self.seed = random.u64(..);
            let dropped = (self.rate * 256.0).round() as u8;
            let kept = 256.0 / (256.0 - f32::from(dropped));
            Matrix {
                values: lots
                    .iter()
                    .map(|&lot| f32::from(u8::from(lot >= dropped)) * kept)
                    .collect(),
                columns,
            }
        }))
    }
}

impl Mask {
    /// Serves for the values of `rows` and for their gradients alike.
    pub(crate) fn apply(&self, rows: &Range<usize>, values: &mut [f32]) {
        if let Some(factors) = &self.0 {
            multiply(values, factors.span(rows));
        }
    }
}
