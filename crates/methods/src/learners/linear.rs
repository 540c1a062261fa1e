//! Least squares.

use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::traits::cholesky::CholeskyDecomposable;
use spredict::methods::layers::Dense;

use super::Matrix;
use crate::error::Result;

/// The normal equations, summed row by row, so that rows may be many and sparse.
pub struct LeastSquares {
    /// One more than the inputs, for the bias.
    columns: usize,
    outputs: usize,
    gram: Vec<f64>,
    moments: Vec<f64>,
}

impl LeastSquares {
    pub fn new(inputs: usize, outputs: usize) -> Self {
        let columns = inputs + 1;
        Self { columns, outputs, gram: vec![0.0; columns * columns], moments: vec![0.0; columns * outputs] }
    }

    pub fn add(&mut self, row: &[f32], targets: &[f32]) {
        let present = row.iter().chain(&[1.0]).map(|&value| f64::from(value)).enumerate();
        let present: Vec<_> = present.filter(|&(_, value)| value != 0.0).collect();
        for &(column, value) in &present {
            let products = &mut self.gram[column * self.columns..];
            present.iter().for_each(|&(other, other_value)| products[other] += value * other_value);
            let moments = self.moments[column * self.outputs..].iter_mut();
            moments.zip(targets).for_each(|(moment, &target)| *moment += value * f64::from(target));
        }
    }

    /// `ridge` is above zero, so that columns may repeat each other.
    pub fn solve(mut self, ridge: f64) -> Result<Dense> {
        let Self { columns, outputs, .. } = self;
        self.gram.iter_mut().step_by(columns + 1).for_each(|diagonal| *diagonal += ridge);
        let moments = Matrix::new(columns, outputs, self.moments, false)?;
        let solution = Matrix::new(columns, columns, self.gram, false)?.cholesky_solve_mut(moments)?;
        let mut weights: Vec<f32> =
            (0..columns * outputs).map(|at| *solution.get((at / outputs, at % outputs)) as f32).collect();
        let bias = weights.split_off((columns - 1) * outputs);
        Ok(Dense { weights, bias })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, wavy};

    #[test]
    fn recovers_two_planes_at_once() {
        let mut squares = LeastSquares::new(3, 2);
        wavy(50, 1).0.iter().for_each(|row| squares.add(row, &[2.0 * row[0] - row[2] + 5.0, row[1]]));
        let Dense { weights, bias } = squares.solve(1e-9).unwrap();
        assert_close(weights.into_iter().chain(bias), vec![2.0, 0.0, 0.0, 1.0, -1.0, 0.0, 5.0, 0.0]);
    }
}
