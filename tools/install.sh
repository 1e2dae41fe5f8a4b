#!/usr/bin/env bash
# install.sh [--system-site-packages] FOLDER PIP_ARGUMENT...
# Install at the pinned versions into a virtual environment, which is made if it is not there.
set -euo pipefail
options=()
pins=$(dirname "$0")/../requirements.lock
if [ "$1" = --system-site-packages ]; then
  options=("$1")
  shift
  # The `distro` extra holds numpy to the system's major version, and these must follow it.
  loosened=$(mktemp)
  trap 'rm "$loosened"' EXIT
  grep --extended-regexp --invert-match '^(numpy|opencv-python|scipy)==' "$pins" > "$loosened"
  pins=$loosened
fi
folder=$1
shift
[ -x "$folder/bin/pip" ] || "${PYTHON:-python3}" -m venv "${options[@]}" "$folder"
"$folder/bin/pip" install --quiet --disable-pip-version-check --constraint "$pins" "$@"
