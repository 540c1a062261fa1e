//! From a submission to a decision: configuration, cluster facts and the policy.
