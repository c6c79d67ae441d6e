#!/bin/sh
# Installs those of the named Debian packages that are missing. Does nothing on other systems.
set -eu
command -v apt-get >/dev/null || exit 0

installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
missing=
for package; do
    echo "$installed" | grep -qxF "installed $package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
sudo=
if [ "$(id -u)" != 0 ]; then
    sudo=$(command -v sudo) || { echo "As root, run: apt-get install$missing" >&2; exit 1; }
fi
# One unreachable source fails the update, though the others may have all that we need.
$sudo apt-get update -qq || true
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    -o DPkg::Lock::Timeout=120 $missing
