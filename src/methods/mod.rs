//! Serves the published methods.

use serde::{Deserialize, Serialize};

use crate::{FailurePrediction, JobEvent, JobRequest, RuntimePrediction, Timestamp};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Published {}

impl Published {
    pub fn name(&self) -> &str {
        match *self {}
    }

    pub fn check(&self) -> Result<(), String> {
        match *self {}
    }

    pub fn check_built_in(&self) -> Result<(), String> {
        match *self {}
    }

    pub fn observe(&mut self, _: &JobEvent) {
        match *self {}
    }

    pub fn amend_runtime(&self, _: &JobRequest, _: Timestamp, _: &mut RuntimePrediction) {
        match *self {}
    }

    pub fn amend_failure(&self, _: &JobRequest, _: Timestamp, _: &mut FailurePrediction) {
        match *self {}
    }
}
