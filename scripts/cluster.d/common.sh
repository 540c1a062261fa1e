# Names and helpers shared by every part of scripts/cluster.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/spredict

say() { echo "cluster: $*" >&2; }

die() {
    say "$@"
    exit 1
}

# wait_for WHAT COMMAND...: polls until the command succeeds. The deadline allows for a very busy machine.
wait_for() {
    local what=$1 deadline=$((SECONDS + 180))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || die "gave up waiting for $what"
        sleep 0.1
    done
}

# The cluster's folder, which has the same path inside and outside.
dir=${SPREDICT_CLUSTER:-}

# enter FOLDER USER COMMAND...
enter() {
    (($# >= 3)) || die "usage: enter FOLDER USER COMMAND..."
    local folder=$1 user=$2 init
    shift 2
    read -r init <"$folder/init.pid"
    # shellcheck disable=SC1091 # Written when the cluster starts.
    . "$folder/environment"
    export HOME=$folder/home/$user USER=$user LOGNAME=$user
    exec nsenter --target "$init" --mount --net --pid --uts --ipc \
        setpriv --reuid "$user" --regid "$user" --init-groups env --chdir "$HOME" "$@"
}
