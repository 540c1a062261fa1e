//! Why the policy leaves something as it was.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    #[error("not turned on in spredict.toml")]
    NotEnabled,
    #[error("`spredict off` is in force")]
    Off,
    #[error("spredict is not last in JobSubmitPlugins")]
    NotLastPlugin,
    #[error("the user is not in the cluster facts")]
    UnknownUser,
    #[error("the user, account or QOS is excluded")]
    Excluded,
    #[error("the service has backed off, because live accuracy fell")]
    BackedOff,
    #[error("Slurm is older than 25.05.4")]
    SlurmTooOld,
    #[error("SchedulerParameters lacks time_min_as_soft_limit")]
    NoSoftLimitFlag,
    #[error("SelectType is not select/cons_tres")]
    NotConsTres,
    #[error("PriorityType is not priority/multifactor")]
    NotMultifactor,
    #[error("age cannot overtake the head start: PriorityWeightAge is 0, or PriorityMaxAge is too short")]
    AgeCannotOvertake,
    #[error("the cluster facts are stale")]
    StaleFacts,
    #[error("a partition has changed since the cluster facts were gathered")]
    PartitionsChanged,
    #[error("the cluster is in a federation")]
    Federated,
    #[error("the partition, QOS or association is not in the cluster facts, or the job lists too many")]
    UnknownBounds,
    #[error("the limit exceeds MaxTime or MaxWall")]
    OverBound,
    #[error("a limit on TRES-minutes or GrpWall applies")]
    Metered,
    #[error("the QOS has the NoReserve flag")]
    NoReserveQos,
    #[error("the job could meet a reservation")]
    Reservation,
    #[error("the job is heterogeneous")]
    Heterogeneous,
    #[error("the job has a deadline")]
    Deadline,
    #[error("the job is from scrontab")]
    Cron,
    #[error("the job is interactive")]
    Interactive,
    #[error("the job uses --signal")]
    Signalled,
    #[error("the partition or QOS has a GraceTime")]
    GraceTime,
    #[error("the user gave --time-min")]
    OwnTimeMin,
    #[error("the user gave a limit")]
    OwnLimit,
    #[error("the job has no limit of its own or from DefaultTime")]
    NoLimit,
    #[error("the job names several partitions or QOS and no limit")]
    AmbiguousLimit,
    #[error("the service is not guarding limits")]
    NoGuard,
    #[error("too few similar jobs have completed")]
    WeakHistory,
    #[error("the prediction is not short enough to gain anything")]
    NoGain,
}

impl Skip {
    pub(crate) fn when(self, condition: bool) -> Result<(), Self> {
        if condition { Err(self) } else { Ok(()) }
    }

    pub(crate) fn unless(self, condition: bool) -> Result<(), Self> {
        self.when(!condition)
    }
}
