# Packs what packaging/rpm/build has staged; that script gives `version`, `stage` and `scripts`.
%global __os_install_post %{nil}
%global _build_id_links none

Name: spredict
Version: %{version}
Release: 1
Summary: Runtime and failure prediction for Slurm jobs
License: MIT
Recommends: gcc
Suggests: slurm-devel

%description
A command, a library and a job_submit plugin that predict each job from the
history of the site. Installing changes nothing in slurm.conf.

%install
cp -a %{stage}/. %{buildroot}

%posttrans -f %{scripts}/after-installation.sh

%transfiletriggerin -- /usr/include/slurm /usr/sbin/slurmctld
/usr/sbin/spredict-build-plugin || true

%preun
[ "$1" = 0 ] || exit 0
%include %{scripts}/before-removal.sh

%postun
[ "$1" != 0 ] || rm -rf /usr/lib64/spredict

%files
%config(noreplace) /etc/default/spredict
%config(noreplace) /etc/slurm/spredict.toml
/usr/bin/spredict
/usr/sbin/spredict-build-plugin
/usr/include/spredict.h
/usr/lib64/libspredict.so*
/usr/lib64/pkgconfig/spredict.pc
/usr/lib64/spredict
/usr/lib/systemd/system/spredict.service
/usr/lib/systemd/system/slurmctld.service.d
/usr/share/spredict
/usr/share/bash-completion/completions/spredict
/usr/share/fish/vendor_completions.d/spredict.fish
/usr/share/zsh/site-functions/_spredict
%doc /usr/share/doc/spredict
%doc /usr/share/man/man*/spredict*
