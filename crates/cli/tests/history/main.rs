//! `spredict history`, `export` and `synthetic`.

mod cluster;
mod files;
