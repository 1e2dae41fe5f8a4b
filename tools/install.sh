#!/usr/bin/env bash
# install.sh [--system-site-packages] FOLDER PIP_ARGUMENT...
# Install at the pinned versions into a virtual environment, which is made if it is not there.
set -euo pipefail
options=()
if [ "$1" = --system-site-packages ]; then
  options=("$1")
  shift
fi
folder=$1
shift
[ -x "$folder/bin/pip" ] || "${PYTHON:-python3}" -m venv "${options[@]}" "$folder"
"$folder/bin/pip" install --quiet --disable-pip-version-check --constraint "$(dirname "$0")/../requirements.lock" "$@"
