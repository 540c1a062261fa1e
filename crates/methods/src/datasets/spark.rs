//! Timed runs of Spark jobs, a file for each type of job.

use std::collections::BTreeMap;
use std::path::PathBuf;

use spredict::methods::lstm::Run;

use super::{problem, records};
use crate::error::Result;

const LAYOUT: &str = "tab-separated values under a header that has slots, memory, data_size_MB and gross_runtime";

pub struct SparkRuns {
    /// Runs are of one configuration if all their columns but the runtime agree.
    pub(crate) by_configuration: Vec<Vec<Run>>,
}

impl SparkRuns {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut configurations = BTreeMap::<_, Vec<Run>>::new();
        for (job_type, path) in (0..).zip(paths) {
            let rows: Vec<BTreeMap<String, String>> =
                records(path, csv::ReaderBuilder::new().delimiter(b'\t'), LAYOUT)?;
            for (at, mut row) in (1..).zip(rows) {
                let number = |column: &str| {
                    let value = row.get(column).and_then(|text| text.parse::<u32>().ok());
                    value.ok_or_else(|| {
                        problem(path, format!("row {at} has no whole number for {column}; expected {LAYOUT}"))
                    })
                };
                let (memory_mib, data_size) = (number("memory")? as f32, number("data_size_MB")? as f32);
                let run =
                    Run { job_type, cpus: number("slots")?, memory_mib, data_size, seconds: number("gross_runtime")? };
                row.remove("gross_runtime");
                configurations.entry((job_type, row)).or_default().push(run);
            }
        }
        Ok(Self { by_configuration: configurations.into_values().collect() })
    }
}
