# What happens outside the namespaces: making the cluster's folder, and seeing that nothing outlives the cluster.

make_folder() {
    if [[ $folder ]]; then
        dir=$(realpath -e "$folder")
        [[ $(ls -A "$dir") == @(|etc) ]] || die "$dir may hold nothing but etc/, because it is removed afterwards"
    else
        dir=$(mktemp -d /tmp/spredict-cluster.XXXXXX) # Not in TMPDIR, which the test users may be unable to reach.
    fi
    chmod 755 "$dir"
    # The janitor has a session of its own and wakes when the lock's last holder is gone, so even SIGKILL is cleaned up.
    exec 8>"$dir/alive"
    flock 8
    setsid -f flock "$dir/alive" rm -rf --one-file-system "$dir" 8>&- </dev/null &>/dev/null
    mkdir -p "$dir"/{bin,lib,plugins,etc,log,pid,home,state,spool,env}
}

# add_plugin PREFIX: builds it against the headers there.
add_plugin() {
    install -m 644 "$library" "$dir/lib/libspredict.so.0"
    MAKEFLAGS='' make -s -C "$scripts/../slurm-plugin" SLURM_INCLUDE="$1/include" OUT="$dir/plugins" \
        LIBRARY="$dir/lib/libspredict.so.0" >&2
}

supervise() {
    local tree version prefix=/usr headers
    umask 022
    version=$(version_of "$release")
    tree=$(fetch "$release")
    headers=$tree/usr
    [[ $release != /* ]] || prefix=$release headers=$release
    make_folder
    # Copies, because the test users may be unable to read the checkout.
    [[ -z $spredict ]] || install "$spredict" "$dir/bin/spredict"
    [[ -z $library ]] || add_plugin "$headers"
    printf 'export %s=%q\n' >"$dir/environment" \
        SPREDICT_CLUSTER "$dir" SLURM_CONF /etc/slurm/slurm.conf SLURM_PREFIX "$prefix" \
        PATH "$dir/bin:$prefix/sbin:$prefix/bin:/usr/sbin:/usr/bin"
    ln -s "$tree" "$dir/tree"
    # The kernel ends every process of a namespace with its first, and each of these ends with its parent.
    env -i PATH="$PATH" HOME="$dir/home/root" TERM="${TERM:-dumb}" LANG=C.UTF-8 SPREDICT_CLUSTER="$dir" \
        SLURM_VERSION="$version" \
        setpriv --pdeathsig KILL unshare --mount --net --uts --ipc --pid --kill-child "$self" _init "$@"
    exit
}
