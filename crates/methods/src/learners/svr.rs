//! Support vector regression with a Gaussian kernel, by smartcore.

use serde::Deserialize;
use smartcore::svm::Kernels;
use smartcore::svm::svr::{SVR, SVRParameters};
use spredict::methods::lsn::KernelSum;

use super::{fields_of, matrix, widened};
use crate::error::Result;
use crate::sampling::sample;

/// Time and memory grow with the square of the rows, so support vector machines learn from a sample of this many.
pub const SAMPLE: usize = 2000;

/// Rows and targets should be z-scored.
pub fn fit<const N: usize>(rows: &[[f32; N]], targets: &[f32]) -> Result<KernelSum> {
    #[derive(Deserialize)]
    struct Fitted {
        instances: Vec<Vec<f32>>,
        w: Vec<f32>,
        b: f32,
    }
    let x = matrix(&sample(rows, SAMPLE).collect::<Vec<_>>())?;
    let y = widened(&sample(targets, SAMPLE).copied().collect::<Vec<_>>());
    let fitted: Fitted = fields_of(&SVR::fit(&x, &y, &parameters(N))?)?;
    Ok(KernelSum { gamma: gamma(N) as f32, bias: fitted.b, weights: fitted.w, vectors: fitted.instances.concat() })
}

pub(super) fn gamma(columns: usize) -> f64 {
    1.0 / columns as f64
}

fn parameters(columns: usize) -> SVRParameters<f64> {
    SVRParameters::default().with_kernel(Kernels::rbf().with_gamma(gamma(columns)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, wavy};

    #[test]
    fn the_exported_kernel_sum_answers_as_smartcore_does() {
        let ((rows, targets), (unseen, _)) = (wavy(150, 1), wavy(50, 2));
        let (x, y, probe, parameters) =
            (matrix(&rows).unwrap(), widened(&targets), matrix(&unseen).unwrap(), parameters(3));
        let theirs = SVR::fit(&x, &y, &parameters).unwrap().predict(&probe).unwrap();
        let kernel = fit(&rows, &targets).unwrap();
        assert_close(unseen.iter().map(|row| kernel.at(row)), theirs);
    }
}
