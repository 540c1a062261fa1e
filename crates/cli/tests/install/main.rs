//! The demo, `make install`, the packages, and Slurm upgrades. Whatever is really installed goes into a cluster's
//! private `/usr` and `/etc`.

mod demo;
mod make_install;
mod packages;
mod site;
mod upgrade;
