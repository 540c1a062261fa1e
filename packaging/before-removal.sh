#!/bin/sh
# Undoes what spredict set on queued and running jobs, while the command is still there. Never stops a removal.
if [ -d /run/systemd/system ]; then
    systemctl disable --now spredict.service || true
fi
(
    set -a
    # shellcheck disable=SC1091 # The site's own file.
    [ ! -r "${SYSCONFDIR:-/etc}/default/spredict" ] || . "${SYSCONFDIR:-/etc}/default/spredict"
    ! command -v scontrol >/dev/null || timeout 300 spredict off
) || echo "spredict off failed: jobs in the queue may keep an estimate or a filled limit." >&2
echo "A job_submit_spredict.so in Slurm's plugin folder stays, and passes jobs through, so that slurmctld still starts."
echo "Delete it once JobSubmitPlugins no longer names spredict."
