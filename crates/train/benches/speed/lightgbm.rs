//! LightGBM's single-row fast path, called directly so that no wrapper's allocation counts against it.

use std::ffi::CString;
use std::ptr::null_mut;

use lightgbm3_sys::*;
use spredict::forest::Forest;
use spredict_train::lightgbm_text::from_forest;

/// Lives until the benchmark ends.
pub struct FastPath {
    config: FastConfigHandle,
    features: usize,
}

impl FastPath {
    pub fn new(forest: &Forest) -> Self {
        let (text, features) = (CString::new(from_forest(forest)).unwrap(), forest.features());
        let (mut booster, mut config, mut trees) = (null_mut(), null_mut(), 0);
        let (raw, single, settings) =
            (C_API_PREDICT_RAW_SCORE as _, C_API_DTYPE_FLOAT32 as _, c"num_threads=1".as_ptr());
        // SAFETY: the texts are terminated, and the outputs are live locals.
        unsafe {
            assert_eq!(LGBM_BoosterLoadModelFromString(text.as_ptr(), &mut trees, &mut booster), 0);
            let status = LGBM_BoosterPredictForMatSingleRowFastInit(
                booster,
                raw,
                0,
                -1,
                single,
                features as _,
                settings,
                &mut config,
            );
            assert_eq!(status, 0);
        }
        Self { config, features }
    }

    pub fn score(&self, row: &[f32]) -> f64 {
        assert_eq!(row.len(), self.features);
        let (mut count, mut score) = (0, 0.0);
        // SAFETY: the row has the length that `config` was made for, and the model has one output.
        unsafe { LGBM_BoosterPredictForMatSingleRowFast(self.config, row.as_ptr().cast(), &mut count, &mut score) };
        score
    }
}
