#!/usr/bin/env bash
# Run a command in the colcon workspace, whose set-up also sources the distribution that it was built on.
set -e
# shellcheck source=/dev/null
source "$ENVQA_WORKSPACE/install/setup.bash"
exec "$@"
