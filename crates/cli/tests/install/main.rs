//! `make install`, the packages, and Slurm upgrades. All but DESTDIR is tried in a cluster's private `/usr` and `/etc`.

mod make_install;
mod packages;
mod site;
mod upgrade;
