//! The service that runs beside slurmctld.
