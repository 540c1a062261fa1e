# Starts, stops and signals the daemons. Runs inside the cluster.

# launch DAEMON USER COMMAND...: in the foreground of a session of its own, with the variables in env/DAEMON.
launch() {
    local name=$1 user=$2 variables=()
    shift 2
    [[ ! -e $dir/env/$name ]] || mapfile -t variables <"$dir/env/$name"
    (
        setsid setpriv --reuid "$user" --regid "$user" --init-groups \
            env --default-signal --chdir "$dir/state" "${variables[@]}" "$@" </dev/null &>>"$dir/log/$name.log" &
        echo $! >"$dir/pid/$name"
    )
}

is_running() { [[ -e $dir/pid/$1 ]] && kill -0 "$(<"$dir/pid/$1")" 2>/dev/null; }

is_stopped() { ! is_running "$1"; }

is_listening() { [[ $(ss -Hltn "sport = $1") ]]; }

# is_ready DAEMON: gives up at once if it has exited.
is_ready() {
    is_running "$1" || die "$1 exited:"$'\n'"$(tail -n 20 "$dir/log/$1.log")"
    case $1 in
    munged) munge --no-input ;;
    mariadbd) mariadb-admin --no-defaults --socket=/run/mariadb/socket ping ;;
    slurmdbd) is_listening 6819 ;;
    slurmctld) is_listening 6817 && [[ $(scontrol ping) == *' UP'* ]] ;;
    node*) is_listening $((17000 + ${1#node})) ;;
    esac &>/dev/null
}

# Small, in memory, and sharing no temporary file with another cluster.
# Snapshot isolation, the default from MariaDB 11.6, makes slurmdbd exit when two of its threads write one row.
mariadb_options=(--no-defaults --datadir=/run/mariadb/data --innodb-log-file-size=8M --innodb-buffer-pool-size=32M
    --innodb-use-native-aio=0 --skip-name-resolve --tmpdir=/run/mariadb --loose-innodb-snapshot-isolation=0)

launch_daemon() {
    ! is_running "$1" || die "$1 is already running"
    case $1 in
    munged) launch munged root munged --foreground --force --key-file=/run/munge/key --seed-file=/run/munge/seed ;;
    mariadbd)
        launch mariadbd root mariadbd "${mariadb_options[@]}" --user=root --skip-grant-tables \
            --socket=/run/mariadb/socket --bind-address=127.0.0.1 --innodb-lock-wait-timeout=900
        ;;
    slurmdbd | slurmctld) launch "$1" slurm "$1" -D ;;
    node*) launch "$1" root slurmd -D -N "$1" ;;
    *) die "there is no daemon '$1'" ;;
    esac
}

# start DAEMON: returns when it answers.
start() {
    launch_daemon "${1:?DAEMON}"
    wait_for "$1 to start" is_ready "$1"
}

# signal DAEMON SIGNAL: after KILL, returns when it is gone.
signal() {
    is_running "${1:?DAEMON}" || die "$1 is not running"
    kill -s "${2:?SIGNAL}" "$(<"$dir/pid/$1")"
    [[ $2 != KILL ]] || wait_for "$1 to die" is_stopped "$1"
}

stop() {
    signal "${1:?DAEMON}" CONT
    signal "$1" TERM
    wait_for "$1 to stop" is_stopped "$1"
}

start_accounting() {
    mkdir /run/mariadb
    mariadb-install-db "${mariadb_options[@]}" --user=root --skip-test-db &>"$dir/log/mariadbd.log" ||
        die "cannot make a database:"$'\n'"$(<"$dir/log/mariadbd.log")"
    start mariadbd
    # slurmdbd would make it on a second try, but MariaDB Connector/C 3.4.10 cannot reuse a failed connection.
    mariadb --no-defaults --socket=/run/mariadb/socket --execute 'create database slurm_acct_db'
    start slurmdbd
    {
        sacctmgr -i add cluster testbed
        sacctmgr -i add account science
        sacctmgr -i add user "$(IFS=, && echo "${users[*]}")" account=science
    } >"$dir/log/sacctmgr.log"
}

nodes_have_registered() {
    local states
    states=$(sinfo --noheader --Node --format %T)
    [[ $states != *@(unknown|\*|inval)* ]]
}

start_all() {
    local node
    install -d /run/munge
    head -c 128 /dev/urandom | install -m 600 /dev/stdin /run/munge/key
    start munged
    ! $accounting || start_accounting
    ! $controller || start slurmctld
    for ((node = 1; node <= nodes; node++)); do launch_daemon "node$node"; done
    for ((node = 1; node <= nodes; node++)); do wait_for "node$node to start" is_ready "node$node"; done
    ! $controller || wait_for "the nodes to register" nodes_have_registered
}
