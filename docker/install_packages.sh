#!/usr/bin/env bash
# As root, install the Debian or Ubuntu packages that a file lists.
set -euo pipefail
apt-get update -qq
grep -v '^#' "$1" | DEBIAN_FRONTEND=noninteractive xargs apt-get install -y -qq --no-install-recommends
