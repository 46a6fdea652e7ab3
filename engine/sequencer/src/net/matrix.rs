//! Matrices of `f32`, and their products.

use std::ops::Range;

/// A product of fewer multiplications is not worth a second thread.
const SHARED_WORK: usize = 1 << 21;
/// A multiple of every kernel's width.
const COLUMN_GROUP: usize = 32;

/// Stored by rows.
#[derive(Debug, Clone, Default)]
pub(crate) struct Matrix {
    pub(crate) values: Vec<f32>,
    pub(crate) columns: usize,
}

/// Some of a matrix, or its transpose.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl Matrix {
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self {
            values: vec![0.0; rows * columns],
            columns,
        }
    }

    pub(crate) fn of_rows<'a>(columns: usize, rows: impl IntoIterator<Item = &'a [f32]>) -> Self {
        let rows = rows.into_iter();
        let mut values = Vec::with_capacity(rows.size_hint().0 * columns);
        rows.for_each(|row| values.extend_from_slice(row));
        Self { values, columns }
    }

    /// Each row is that of `left`, then that of `right`.
    pub(crate) fn beside(left: &Self, right: &Self) -> Self {
        let halves = (0..left.rows()).flat_map(|row| [left.row(row), right.row(row)]);
        let mut values = Vec::with_capacity(left.values.len() + right.values.len());
        halves.for_each(|half| values.extend_from_slice(half));
        Self {
            values,
            columns: left.columns + right.columns,
        }
    }

    /// The left half of each row, or the right.
    pub(crate) fn half(&self, side: usize) -> Self {
        let width = self.columns / 2;
        Self::of_rows(
            width,
            (0..self.rows()).map(|row| &self.row(row)[side * width..][..width]),
        )
    }

    pub(crate) fn picked(&self, rows: &[usize]) -> Self {
        Self::of_rows(self.columns, rows.iter().map(|&row| self.row(row)))
    }

    /// The inverse of [`Self::picked`] for gradients: adds each row of `picked` where it came from.
    pub(crate) fn add_at(&mut self, rows: &[usize], picked: &Self) {
        for (from, &to) in rows.iter().enumerate() {
            add(self.row_mut(to), picked.row(from));
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub(crate) fn row(&self, row: usize) -> &[f32] {
        self.span(&(row..row + 1))
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        self.span_mut(&(row..row + 1))
    }

    pub(crate) fn span(&self, rows: &Range<usize>) -> &[f32] {
        &self.values[rows.start * self.columns..rows.end * self.columns]
    }

    pub(crate) fn span_mut(&mut self, rows: &Range<usize>) -> &mut [f32] {
        &mut self.values[rows.start * self.columns..rows.end * self.columns]
    }

    pub(crate) fn view(&self) -> View<'_> {
        View::new(&self.values, self.columns)
    }

    pub(crate) fn part(&self, rows: &Range<usize>) -> View<'_> {
        View::new(self.span(rows), self.columns)
    }

    /// Adds the sum of its rows to `sums`.
    pub(crate) fn sum_into(&self, sums: &mut [f32]) {
        self.values
            .chunks_exact(self.columns)
            .for_each(|row| add(sums, row));
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            rows: values.len() / columns,
            columns,
            row_step: columns,
            column_step: 1,
        }
    }

    pub(crate) fn transposed(self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            row_step: self.column_step,
            column_step: self.row_step,
            ..self
        }
    }
}

pub(crate) fn add(sums: &mut [f32], terms: &[f32]) {
    std::iter::zip(sums, terms).for_each(|(sum, term)| *sum += term);
}

pub(crate) fn product(a: View<'_>, b: View<'_>) -> Matrix {
    let mut result = Matrix::zeros(a.rows, b.columns);
    add_product(&mut result.values, a, b);
    result
}

/// `sums += a × b`. Threads share the columns, so their number has no bearing on the result.
pub(crate) fn add_product(sums: &mut [f32], a: View<'_>, b: View<'_>) {
    assert!(a.columns == b.rows && sums.len() == a.rows * b.columns);
    let threads = rayon::current_num_threads().min(a.rows * a.columns * b.columns / SHARED_WORK);
    let width = b
        .columns
        .div_ceil(threads.max(1))
        .next_multiple_of(COLUMN_GROUP);
    if !sums.is_empty() && a.columns > 0 {
        add_columns(&Shared(sums.as_mut_ptr()), a, b, 0..b.columns, width);
    }
}

struct Shared(*mut f32);

// SAFETY: each thread writes only the columns that it was given.
unsafe impl Sync for Shared {}

fn add_columns(sums: &Shared, a: View<'_>, b: View<'_>, columns: Range<usize>, width: usize) {
    if columns.len() > width {
        let middle = columns.start + columns.len().div_ceil(width) / 2 * width;
        rayon::join(
            || add_columns(sums, a, b, columns.start..middle, width),
            || add_columns(sums, a, b, middle..columns.end, width),
        );
        return;
    }
    // SAFETY: a view's steps keep within its values, `add_product` checked that the three sizes
    // agree, and no other thread has these columns of the sums.
    unsafe {
        matrixmultiply::sgemm(
            a.rows,
            a.columns,
            columns.len(),
            1.0,
            a.values.as_ptr(),
            a.row_step as isize,
            a.column_step as isize,
            b.values[columns.start * b.column_step..].as_ptr(),
            b.row_step as isize,
            b.column_step as isize,
            1.0,
            sums.0.add(columns.start),
            b.columns as isize,
            1,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_is_the_same_on_any_number_of_threads() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any = |rows: usize, columns| Matrix {
            values: (0..rows * columns).map(|_| random.f32() - 0.5).collect(),
            columns,
        };
        let (a, b) = (any(70, 300), any(333, 300));
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| product(a.view(), b.view().transposed()))
        });
        assert_eq!(one.values, three.values);
        for (row, column) in [(0, 0), (69, 332), (31, 128)] {
            let plain: f32 = std::iter::zip(a.row(row), b.row(column))
                .map(|(x, y)| x * y)
                .sum();
            assert!((three.row(row)[column] - plain).abs() < 1e-4);
        }
    }
}
