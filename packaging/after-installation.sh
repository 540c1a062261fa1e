#!/bin/sh
# Runs after the package is installed or upgraded. Never fails: without a build, the loader passes jobs through.
/usr/sbin/spredict-build-plugin || true
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
    systemctl try-restart spredict.service || true
fi
