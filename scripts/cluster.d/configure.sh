# Writes Slurm's configuration.

slurm_is_at_least() { printf '%s\n' "$1" "$SLURM_VERSION" | sort -CV; }

default_conf() {
    local plugins job_submit=() gres=''
    plugins=$(find "$SLURM_PREFIX"/lib*/ -maxdepth 3 -name select_cons_tres.so -printf '%h\n' -quit)
    cat <<END
ClusterName=testbed
SlurmctldHost=testbed(127.0.0.1)
SlurmUser=slurm
AuthType=auth/munge
PluginDir=$dir/plugins:$plugins
StateSaveLocation=$dir/state
SlurmctldPidFile=$dir/state/slurmctld.pid
SlurmdPidFile=$dir/spool/%n.pid
SlurmdSpoolDir=$dir/spool/%n
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/backfill
SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0
PriorityType=priority/multifactor
PriorityWeightAge=1000
ReturnToService=2
MessageTimeout=60
KillWait=2
MinJobAge=3600
PartitionName=main Nodes=ALL Default=YES DefaultTime=12:00:00 MaxTime=2-00:00:00 State=UP
END
    if ((gpus)); then
        echo GresTypes=gpu
        gres=" Gres=gpu:a100:$gpus"
    fi
    echo "NodeName=node[1-$nodes] NodeHostname=testbed NodeAddr=127.0.0.1 Port=[17001-$((17000 + nodes))]" \
        "CPUs=$cpus RealMemory=$memory$gres"
    if $accounting; then
        printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=localhost
        ((gpus == 0)) || echo AccountingStorageTRES=gres/gpu
    fi
    [[ ! -e $dir/etc/job_submit.lua ]] || job_submit+=(lua)
    [[ -z $library ]] || job_submit+=(spredict)
    ((${#job_submit[@]} == 0)) || (IFS=, && echo "JobSubmitPlugins=${job_submit[*]}")
}

write_slurm_conf() {
    local line key overridden=" ${conf[*]%%=*} "
    while read -r line; do
        key=${line%%=*}
        [[ ${overridden,,} == *" ${key,,} "* ]] || echo "$line"
    done < <(default_conf)
    printf '%s\n' "${conf[@]}"
}

configure() {
    write_slurm_conf >"$SLURM_CONF"
    if slurm_is_at_least 24.05; then
        echo CgroupPlugin=disabled >/etc/slurm/cgroup.conf
    else
        echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
    fi
    if ((gpus)); then
        local gpu
        for ((gpu = 0; gpu < gpus; gpu++)); do
            mknod "/run/gpu$gpu" c 1 3 # Another name for /dev/null.
            echo "Name=gpu Type=a100 File=/run/gpu$gpu"
        done >/etc/slurm/gres.conf
    fi
    install -m 600 -o slurm /dev/stdin /etc/slurm/slurmdbd.conf <<END
DbdHost=localhost
SlurmUser=slurm
AuthType=auth/munge
PidFile=$dir/state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
END
}
