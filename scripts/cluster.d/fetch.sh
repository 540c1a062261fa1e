# Downloads Slurm, MariaDB and munge with a private apt, and unpacks them into the cache. Needs no root, and installs
# nothing on the machine.

packages=(slurmctld slurmd slurmdbd slurm-client libslurm-dev munge mariadb-server-core mariadb-client-core
    mariadb-server libfaketime)
# Slurm's plugins in packages of their own, which only some releases have.
optional_packages='^slurm-wlm-mysql-plugin$'

os_release() { sed -n "s/^$1=//p" /etc/os-release | tr -d '"'; }

# The suite of this distribution that carries a release. A Slurm given by path gets its munge and MariaDB from ours.
suite_of() {
    case $(os_release ID)/$1 in
    debian/22.05) echo bookworm ;;
    debian/24.11) echo trixie ;;
    debian/newest) echo forky ;;
    ubuntu/24.11) echo questing ;;
    ubuntu/newest) echo resolute ;;
    debian/distro | ubuntu/distro | debian//* | ubuntu//*) os_release VERSION_CODENAME ;;
    *//*) echo none ;;
    */22.05 | */24.11 | */newest | */distro) die "$(os_release NAME) has no package of Slurm '$1'" ;;
    *) die "'$1' is not a Slurm release: give 22.05, 24.11, newest, distro or the absolute path of an installation" ;;
    esac
}

mirror() {
    # shellcheck disable=SC2016 # apt expands the field.
    apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' "Codename: $(os_release VERSION_CODENAME)" \
        "Label: $(os_release ID | sed 's/./\u&/')" | sed -n 1p
}

# download SUITE FOLDER: the empty status file makes apt fetch every dependency, whatever the machine has.
download() {
    local suite=$1 work=$2 mirror components=main
    mirror=$(mirror)
    [[ $mirror ]] || die "apt knows no mirror of this distribution: run 'apt-get update' as root"
    [[ $(os_release ID) == ubuntu ]] && components='main universe'
    mkdir -p "$work"/{lists,archives}/partial "$work/none"
    : >"$work/status"
    echo "deb [signed-by=/usr/share/keyrings/$(os_release ID)-archive-keyring.gpg] $mirror $suite $components" \
        >"$work/sources.list"
    # A file, because options cannot clear the machine's hooks.
    cat >"$work/apt.conf" <<END
#clear APT::Update;
#clear DPkg;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::CNF;
Acquire { Languages "none"; Retries "3"; };
APT { Install-Recommends "false"; Sandbox::User "$(id -un)"; Default-Release ""; };
Debug::NoLocking "true";
Dir::Cache "$work";
Dir::Cache::Archives "$work/archives";
Dir::Etc { SourceList "$work/sources.list"; SourceParts "$work/none"; PreferencesParts "$work/none"; };
Dir::State "$work";
Dir::State { Lists "$work/lists"; Status "$work/status"; };
END
    local optional
    apt-get -qq -c "$work/apt.conf" --error-on=any update >&2
    mapfile -t optional < <(apt-cache -c "$work/apt.conf" pkgnames slurm | grep "$optional_packages")
    apt-get -qq -c "$work/apt.conf" --download-only install "${packages[@]}" "${optional[@]}" >&2
}

# The tree is laid over the machine's /usr, so an older library in it would break the machine's own programs.
machine_has_newer() {
    local installed
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Version}' "$1:$3" 2>/dev/null) &&
        [[ $installed == installed* ]] && dpkg --compare-versions "${installed#* }" gt "$2"
}

# unpack ARCHIVES TREE
unpack() {
    local tree=$2 deb name version architecture folder daemon
    for folder in bin sbin lib lib64; do
        mkdir -p "$tree/usr/$folder"
        ln -s "usr/$folder" "$tree/$folder"
    done
    mkdir "$tree/debs"
    for deb in "$1"/*.deb; do
        # shellcheck disable=SC2016 # dpkg-deb expands the fields.
        read -r name version architecture < <(dpkg-deb -W --showformat '${Package} ${Version} ${Architecture}\n' "$deb")
        if [[ $name == *slurm* ]]; then
            cp "$deb" "$tree/debs/$name.deb" # The upgrade tests install these with dpkg.
        elif machine_has_newer "$name" "$version" "$architecture"; then
            continue
        fi
        dpkg-deb --fsys-tarfile "$deb" |
            tar -x -C "$tree" --keep-directory-symlink --same-permissions --exclude=./usr/share/{doc,man,locale,info}
    done
    for daemon in "$tree"/usr/sbin/*-wlm; do
        [[ ! -e $daemon ]] || ln -sf "${daemon##*/}" "${daemon%-wlm}"
    done
}

# fetch RELEASE: prints the folder of the unpacked tree.
fetch() (
    umask 022
    suite=$(suite_of "$1")
    tree=$cache/slurm/$suite
    mkdir -p "$cache/slurm"
    exec 9>"$tree.lock"
    flock 9
    if [[ $suite == none ]]; then
        mkdir -p "$tree/usr"
    elif [[ ! -d $tree ]]; then
        say "downloading Slurm, MariaDB and munge of $suite into $tree (nothing is installed)"
        work=$tree.partial
        rm -rf "$work"
        trap 'rm -rf "$work"' EXIT
        download "$suite" "$work"
        unpack "$work/archives" "$work/tree"
        mv "$work/tree" "$tree"
    fi
    echo "$tree"
)

# version_of RELEASE: such as 24.11.5.
version_of() {
    local prefix=$1 number
    [[ $prefix == /* ]] || prefix=$(fetch "$1")/usr
    [[ -r $prefix/include/slurm/slurm.h ]] || die "$prefix has no include/slurm/slurm.h"
    number=$(cat "$prefix"/include/slurm/slurm*.h | sed -n 's/^#define SLURM_VERSION_NUMBER *\(0x[0-9a-fA-F]*\).*/\1/p')
    printf '%d.%02d.%d\n' $((number >> 16)) $((number >> 8 & 255)) $((number & 255))
}
