//! Replay, training and evaluation.
