//! Spearman's correlation, plain and partial.

use crate::table::Column;

const VANISHING: f64 = 1e-9;

/// Ranks, less their mean. Ties share a rank, and a missing cell has the mean.
#[derive(Clone)]
pub(crate) struct Ranks(Vec<f64>);

impl Ranks {
    pub(crate) fn of(column: &Column) -> Self {
        let cells = column.iter().enumerate();
        let mut known: Vec<(f64, usize)> = cells
            .filter_map(|(at, cell)| Some(((*cell)?.real(), at)))
            .collect();
        known.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ranks, mut below) = (vec![0.0; column.len()], 0);
        for tie in known.chunk_by(|a, b| a.0 == b.0) {
            let rank = below as f64 + (tie.len() as f64 - known.len() as f64) / 2.0;
            tie.iter().for_each(|&(_, at)| ranks[at] = rank);
            below += tie.len();
        }
        Self(ranks)
    }

    fn dot(&self, other: &Self) -> f64 {
        std::iter::zip(&self.0, &other.0).map(|(a, b)| a * b).sum()
    }

    /// The absolute correlation; 0 if either does not vary.
    pub(crate) fn likelihood(&self, other: &Self) -> f64 {
        let (own, others) = (self.dot(self), other.dot(other));
        if own.min(others) < VANISHING {
            return 0.0;
        }
        (self.dot(other).abs() / (own * others).sqrt()).min(1.0)
    }
}

/// The columns that are controlled for, made orthogonal.
#[derive(Default)]
pub(crate) struct Controls(Vec<Ranks>);

impl Controls {
    pub(crate) fn add(&mut self, ranks: &Ranks) {
        let residual = self.residual(ranks);
        if residual.dot(&residual) >= VANISHING {
            self.0.push(residual);
        }
    }

    pub(crate) fn partial_likelihood(&self, one: &Ranks, other: &Ranks) -> f64 {
        self.residual(one).likelihood(&self.residual(other))
    }

    fn residual(&self, ranks: &Ranks) -> Ranks {
        let mut left = ranks.clone();
        for control in &self.0 {
            let slope = left.dot(control) / control.dot(control);
            std::iter::zip(&mut left.0, &control.0).for_each(|(cell, by)| *cell -= slope * by);
        }
        left
    }
}

#[cfg(test)]
mod tests {
    use graft_jvm::Value;

    use super::*;

    fn ranks(values: &[i64]) -> Ranks {
        Ranks::of(&values.iter().map(|&it| Some(Value::Whole(it))).collect())
    }

    #[test]
    fn ties_share_their_rank_and_a_constant_has_no_correlation() {
        assert_eq!(ranks(&[9, 1, 9, 4]).0, [1.0, -1.5, 1.0, -0.5]);
        assert!(
            (ranks(&[1, 2, 3, 4, 5]).likelihood(&ranks(&[5, 6, 7, 8, 7])) - 0.820_782_68).abs()
                < 1e-8
        );
        assert_eq!(ranks(&[1, 2, 3]).likelihood(&ranks(&[7, 7, 7])), 0.0);
    }

    #[test]
    fn residuals_give_what_the_textbook_formula_does() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..100 {
            let [x, y, z] = [(); 3].map(|()| ranks(&[(); 20].map(|()| random.i64(0..9))));
            let r = |a: &Ranks, b: &Ranks| a.dot(b) / (a.dot(a) * b.dot(b)).sqrt();
            let formula = (r(&x, &y) - r(&x, &z) * r(&y, &z))
                / ((1.0 - r(&x, &z).powi(2)) * (1.0 - r(&y, &z).powi(2))).sqrt();
            let mut controls = Controls::default();
            controls.add(&z);
            assert!((controls.partial_likelihood(&x, &y) - formula.abs()).abs() < 1e-9);
            assert_eq!(controls.partial_likelihood(&z, &y), 0.0);
        }
    }
}
