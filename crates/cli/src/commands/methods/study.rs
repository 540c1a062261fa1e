//! `spredict study`.

use std::path::PathBuf;

use spredict_methods::datasets::{AlibabaTasks, Coflows, SparkRuns};
use spredict_methods::study;
use spredict_simulate::site::Site;

use super::Experiment;

#[derive(clap::Subcommand)]
pub enum Paper {
    /// Raw names, LSN, affinity propagation and LCS under three learners, with feature importance
    Lsn(Experiment),
    /// E-R against its baselines, split by time and at random
    ExtraRandom(Experiment),
    /// MDFF with each part switched off, against a two-stage forest and GBDT+LR
    Mdff {
        #[command(flatten)]
        experiment: Experiment,
        /// Use tasks of Alibaba's 2018 trace instead of a history
        #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "split"])]
        alibaba: Option<PathBuf>,
    },
    /// The LSTM and the search for its width, against a perceptron, ARIMA and SVR
    Lstm {
        #[command(flatten)]
        experiment: Experiment,
        /// Use Spark runs instead of a history, a file for each type of job
        #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["files", "split"])]
        spark: Vec<PathBuf>,
    },
    /// Size classes of job arrays against CART and boosted trees, and in a queue against FIFO, D-CLAS and MCS
    Elm {
        #[command(flatten)]
        experiment: Experiment,
        /// The CPUs of the simulated cluster [default: the most that the history had in use]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        cpus: Option<u32>,
        /// Use coflows in the format of the Facebook trace instead of a history
        #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "split", "cpus"])]
        coflows: Option<PathBuf>,
    },
}

impl Paper {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Lsn(experiment) => experiment.on_history(study::lsn),
            Self::ExtraRandom(experiment) => experiment.on_history(study::extra_random),
            Self::Mdff { experiment, alibaba: None } => experiment.on_history(study::mdff),
            Self::Mdff { experiment, alibaba: Some(file) } => {
                experiment.report(|progress| Ok(study::mdff_on_alibaba(&AlibabaTasks::read(&file)?, progress)?))
            }
            Self::Lstm { experiment, spark } if spark.is_empty() => experiment.on_history(study::lstm),
            Self::Lstm { experiment, spark } => {
                experiment.report(|progress| Ok(study::lstm_on_spark(&SparkRuns::read(&spark)?, progress)?))
            }
            Self::Elm { experiment, cpus, coflows: None } => experiment.on_history(|history, split, progress| {
                study::elm(history, split, cpus.unwrap_or_else(|| Site::at_peak_of(history).cpus), progress)
            }),
            Self::Elm { experiment, coflows: Some(file), .. } => {
                experiment.report(|progress| Ok(study::elm_on_coflows(&Coflows::read(&file)?, progress)?))
            }
        }
    }
}
