//! Five published prediction methods.
