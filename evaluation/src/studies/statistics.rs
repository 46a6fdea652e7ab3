//! Compares two series of figures.

/// The two-sided p-value of Wilcoxon's signed-rank test, exact even with ties. Pairs that are
/// equal are left out; `None` if all are.
pub(super) fn wilcoxon(pairs: &[(f64, f64)]) -> Option<f64> {
    // Rounded, so that equal differences tie.
    let differences: Vec<i64> = pairs
        .iter()
        .map(|(x, y)| ((x - y) * 1e9).round() as i64)
        .filter(|&it| it != 0)
        .collect();
    differences.first()?;
    // Twice the rank, which is whole even where ties are averaged.
    let rank = |own: i64| {
        differences
            .iter()
            .map(|it| usize::from(it.abs() < own.abs()) + usize::from(it.abs() <= own.abs()))
            .sum::<usize>()
            + 1
    };
    let total = differences.len() * (differences.len() + 1);
    let positive: usize = differences
        .iter()
        .filter(|&&it| it > 0)
        .map(|&it| rank(it))
        .sum();
    let mut chances = vec![0.0; positive.min(total - positive) + 1];
    chances[0] = 1.0;
    for rank in differences.iter().map(|&it| rank(it)) {
        for sum in (0..chances.len()).rev() {
            chances[sum] =
                (chances[sum] + sum.checked_sub(rank).map_or(0.0, |it| chances[it])) / 2.0;
        }
    }
    Some(f64::min(1.0, 2.0 * chances.iter().sum::<f64>()))
}

/// Cliff's delta of the pairs' first figures over their second, and the name of its size.
pub(super) fn cliffs_delta(pairs: &[(f64, f64)]) -> (f64, &'static str) {
    let wins = pairs.iter().flat_map(|(x, _)| {
        pairs
            .iter()
            .map(move |(_, y)| f64::from(x > y) - f64::from(x < y))
    });
    let delta = wins.sum::<f64>() / pairs.len().pow(2) as f64;
    let sizes = [(0.147, "negligible"), (0.33, "small"), (0.474, "medium")];
    (
        delta,
        sizes
            .into_iter()
            .find(|it| delta.abs() < it.0)
            .map_or("large", |it| it.1),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_counts_every_way_to_sign_the_ranks() {
        let of = |differences: &[f64]| {
            wilcoxon(&Vec::from_iter(differences.iter().map(|&it| (it, 0.0))))
        };
        assert_eq!(of(&[1.0, 2.0, 3.0, 4.0, 5.0, 0.0]), Some(2.0 / 32.0));
        // Of the 32 ways, those with a sum of at most 2 are {}, {1} and {2}.
        assert_eq!(of(&[1.0, -2.0, 3.0, 4.0, 5.0]), Some(6.0 / 32.0));
        // The ranks are 1.5, 1.5, 3 and 4.
        assert_eq!(of(&[1.0, -1.0, 3.0, 4.0]), Some(6.0 / 16.0));
        assert_eq!(of(&[0.0]), None);
    }

    #[test]
    fn the_delta_compares_every_figure_with_every_other() {
        assert_eq!(cliffs_delta(&[(3.0, 1.0), (2.0, 3.0)]), (0.25, "small"));
    }
}
