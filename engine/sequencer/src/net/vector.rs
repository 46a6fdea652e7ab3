//! Functions of single numbers and rows, written so that the compiler vectorizes them.

const LANES: usize = 32;

/// Runs `work` with wider registers where the processor has them. Only what is inlined gains.
#[inline(always)]
pub(crate) fn widely<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor was just seen to have the feature.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Within ±30, which keeps products clear of the slow subnormal numbers.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.clamp(-30.0, 30.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]
        .iter()
        .fold(1.0 / 720.0, |sum, factor| sum * rest + factor);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

#[inline(always)]
pub(crate) fn softmax(row: &mut [f32]) {
    let highest = row.iter().fold(f32::MIN, |a, &b| if b > a { b } else { a });
    row.iter_mut().for_each(|it| *it = exp(*it - highest));
    let share = 1.0 / row.iter().sum::<f32>();
    row.iter_mut().for_each(|it| *it *= share);
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in std::iter::zip(a, b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let quarters: [f32; 8] =
        std::array::from_fn(|it| (sums[it] + sums[it + 8]) + (sums[it + 16] + sums[it + 24]));
    quarters.iter().sum::<f32>()
        + std::iter::zip(a_rest, b_rest)
            .map(|(a, b)| a * b)
            .sum::<f32>()
}

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f32], factor: f32, terms: &[f32]) {
    std::iter::zip(sums, terms).for_each(|(sum, term)| *sum += factor * term);
}

#[inline(always)]
pub(crate) fn multiply(values: &mut [f32], factors: &[f32]) {
    std::iter::zip(values, factors).for_each(|(value, factor)| *value *= factor);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_functions_agree_with_the_exact_ones() {
        for x in (-3000..=3000).map(|it| it as f32 / 100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 4e-6, "{x}");
            assert!((tanh(x) - x.tanh()).abs() < 1e-6, "{x}");
        }
        let row: Vec<f32> = (0..70).map(|it| it as f32).collect();
        assert_eq!(dot(&row, &[2.0; 70]), 69.0 * 70.0);
    }
}
