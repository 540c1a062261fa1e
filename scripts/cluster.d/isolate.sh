# The cluster's private view of the machine. Runs as the first process of the new namespaces.

# overlay FOLDER [LAYER]: makes a folder privately writable, optionally with a layer on top of it.
overlay() {
    mkdir -p "/run/overlay$1"/{upper,work}
    mount -t overlay overlay -o "lowerdir=${2:+$2:}$1,upperdir=/run/overlay$1/upper,workdir=/run/overlay$1/work" "$1"
}

# The machine may have a Slurm or an spredict of its own: hide their plugins, state and configuration.
hide_installed() {
    local plugins
    for plugins in "$dir"/tree/usr/lib/*/slurm-wlm "$dir/tree/usr/include/slurm"; do
        [[ -d $plugins ]] || continue
        plugins=${plugins#"$dir/tree"}
        comm -23 <(ls -A "$plugins") <(ls -A "$dir/tree$plugins") | (cd "$plugins" && xargs -r -d '\n' rm -rf)
    done
    rm -f /usr/lib/*/slurm-wlm/mpi_pmix*.so # They fill the logs with errors, since PMIx is absent.
    mkdir -p /etc/slurm /var/lib/spredict "$dir/spredict"
    mount --bind "$dir/etc" /etc/slurm
    mount --bind "$dir/spredict" /var/lib/spredict
}

# add_user NAME UID
add_user() {
    echo "$1:x:$2:$2::$dir/home/$1:/bin/bash" >>/etc/passwd
    echo "$1:x:$2:" >>/etc/group
    install -d -o "$2" -g "$2" "$dir/home/$1"
}

add_users() {
    local user uid=2000
    # dpkg refuses to run if an owner in its statoverride file is unknown.
    rm -f /etc/{passwd,group,shadow,gshadow,nsswitch.conf,hosts} /var/lib/dpkg/statoverride
    printf '%s: files\n' passwd group hosts >/etc/nsswitch.conf
    add_user root 0
    add_user slurm 64030
    add_user nobody 65534
    for user in "${users[@]}"; do
        add_user "$user" $((++uid))
    done
    chown slurm: "$dir"/{state,log,spredict}
}

isolate() {
    local init
    (($$ == 1)) || die "_init is internal"
    read -r init _ </proc/self/stat # Still the machine's /proc, so this is the id by which others can enter.
    echo "$init" >"$dir/init.pid"
    mount -t proc proc /proc
    mount -t tmpfs -o mode=755 tmpfs /run
    mount -t tmpfs tmpfs /sys/fs/cgroup # Out of reach, since a real slurmd may be using it.
    ip link set lo up
    # getaddrinfo(AI_ADDRCONFIG) finds nothing while 127.0.0.1 is the only address.
    ip address add 127.0.0.2/8 dev lo
    hostname testbed
    overlay /etc
    overlay /var
    overlay /usr "$dir/tree/usr"
    # shellcheck disable=SC1091 # Written by supervise.
    . "$dir/environment"
    hide_installed
    add_users
    echo '127.0.0.1 localhost testbed' >/etc/hosts
}
