//! The classifiers that the papers compare with, by smartcore. None is served, so each answers a whole test set.

use smartcore::linalg::basic::arrays::Array;
use smartcore::linear::logistic_regression::{LogisticRegression, LogisticRegressionParameters};
use smartcore::naive_bayes::gaussian::GaussianNB;
use smartcore::svm::Kernels;
use smartcore::svm::svc::{SVC, SVCParameters};
use smartcore::tree::decision_tree_classifier::{DecisionTreeClassifier, DecisionTreeClassifierParameters};
use spredict::methods::layers::sigmoid;

use super::{Matrix, svr};
use crate::error::Result;

/// Takes z-scored rows, their labels and the test rows. Gives each test row a score that is above 0.5 for `true`.
pub type Binary = fn(&Matrix, &[bool], &Matrix) -> Result<Vec<f32>>;

pub fn logistic_regression(rows: &Matrix, labels: &[bool], test: &Matrix) -> Result<Vec<f32>> {
    let model = LogisticRegression::fit(rows, &signs(labels), LogisticRegressionParameters::default().with_alpha(1.0))?;
    let term = |column: usize, value: f64| model.coefficients().get((0, column)) * value;
    Ok(scores(test, *model.intercept().get((0, 0)), term))
}

pub fn naive_bayes(rows: &Matrix, labels: &[bool], test: &Matrix) -> Result<Vec<f32>> {
    let classes: Vec<u32> = labels.iter().map(|&label| label.into()).collect();
    let model = GaussianNB::fit(rows, &classes, Default::default())?;
    // smartcore gives labels only, and none at all once a column is constant within a class.
    let log_density = |class: usize, column: usize, value: f64| {
        let variance = model.var()[class][column] + 1e-9;
        -((value - model.theta()[class][column]).powi(2) / variance + variance.ln()) / 2.0
    };
    let prior = (model.class_priors()[1] / model.class_priors()[0]).ln();
    Ok(scores(test, prior, |column, value| log_density(1, column, value) - log_density(0, column, value)))
}

pub fn svm(rows: &Matrix, labels: &[bool], test: &Matrix) -> Result<Vec<f32>> {
    let kernel = Kernels::rbf().with_gamma(svr::gamma(rows.shape().1));
    let (labels, parameters) = (signs(labels), SVCParameters::default().with_kernel(kernel).with_seed(Some(0)));
    let margins = SVC::fit(rows, &labels, &parameters)?.decision_function(test)?;
    Ok(margins.into_iter().map(|margin| sigmoid(margin as f32)).collect())
}

pub fn cart(rows: &Matrix, classes: &[usize], depth: u16, test: &Matrix) -> Result<Vec<usize>> {
    let parameters = DecisionTreeClassifierParameters { max_depth: Some(depth), seed: Some(0), ..Default::default() };
    Ok(DecisionTreeClassifier::fit(rows, &classes.to_vec(), parameters)?.predict(test)?)
}

fn signs(labels: &[bool]) -> Vec<i32> {
    labels.iter().map(|&label| if label { 1 } else { -1 }).collect()
}

/// For models whose log odds are a sum of one term for each column.
fn scores(test: &Matrix, bias: f64, term: impl Fn(usize, f64) -> f64) -> Vec<f32> {
    let (rows, columns) = test.shape();
    let log_odds = |row| bias + (0..columns).map(|column| term(column, *test.get((row, column)))).sum::<f64>();
    (0..rows).map(|row| sigmoid(log_odds(row) as f32)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::matrix;
    use crate::sampling::shuffled;
    use crate::testing::wavy;

    #[test]
    fn each_recovers_a_boundary_and_fails_without_one() {
        let ((rows, _), (test, _)) = (wavy(300, 1), wavy(400, 2));
        let side = |row: &[f32; 3]| row[0] > 0.3;
        let labels: Vec<bool> = rows.iter().map(side).collect();
        let tree: Binary = |rows, labels, test| {
            let classes: Vec<usize> = labels.iter().map(|&label| label.into()).collect();
            Ok(cart(rows, &classes, 6, test)?.into_iter().map(|class| class as f32).collect())
        };
        for classifier in [logistic_regression, naive_bayes, svm, tree] {
            let right = |labels: &[bool]| {
                let scores = classifier(&matrix(&rows).unwrap(), labels, &matrix(&test).unwrap()).unwrap();
                scores.iter().zip(&test).filter(|&(&score, row)| (score > 0.5) == side(row)).count()
            };
            assert!(right(&labels) > 370 && right(&shuffled(labels.clone())) < 300);
        }
    }
}
