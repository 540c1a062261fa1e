# The options of `run`, as variables.

parse_options() {
    release=newest users=() nodes=1 cpus=4 memory=64000 gpus=0 conf=() spredict='' library='' folder=''
    accounting=false controller=true outlive_thread=false
    payload=(bash --norc)
    while (($#)); do
        case $1 in
        --slurm) release=${2:?} && shift ;;
        --user) { [[ " ${users[*]} " == *" ${2:?} "* ]] || users+=("$2"); } && shift ;;
        --nodes) nodes=${2:?} && shift ;;
        --cpus) cpus=${2:?} && shift ;;
        --memory) memory=${2:?} && shift ;;
        --gpus) gpus=${2:?} && shift ;;
        --conf) conf+=("${2:?}") && shift ;;
        --command) spredict=${2:?} && shift ;;
        --plugin) library=${2:?} && shift ;;
        --folder) folder=${2:?} && shift ;;
        --accounting) accounting=true ;;
        --no-controller) controller=false ;;
        --outlive-thread) outlive_thread=true ;;
        --) payload=("${@:2}") && break ;;
        *) die "unknown option '$1'; see 'scripts/cluster help'" ;;
        esac
        shift
    done
    ((${#users[@]})) || users=(alice bob)
    local user
    for user in "${users[@]}"; do
        [[ $user =~ ^[A-Za-z0-9_][A-Za-z0-9_.-]*$ ]] || die "'$user' cannot be the name of a user"
        [[ $user != @(root|slurm|nobody) ]] || die "the user '$user' is always there"
    done
    [[ "$nodes,$cpus,$memory,$gpus" =~ ^([1-9][0-9]*,){3}[0-9]+$ ]] || die "the sizes must be whole numbers"
}
