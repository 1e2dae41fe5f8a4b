#!/usr/bin/env bash
# test_on_jazzy.sh PYTHON base|nodes [PYTEST_ARGUMENT...]
# Run tests in a virtual environment of that Python, with Jazzy's wheels and no torch. As on a distribution, numpy is 1
# and nothing is held to requirements.lock.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$1 part=$2
shift 2
folder=$PWD/.venv-jazzy-$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
[ -x "$folder/bin/pip" ] || "$python" -m venv --upgrade-deps "$folder"
export PATH=$folder/bin:$PATH ROS_DISTRO=jazzy OMP_NUM_THREADS=1
export ROS_PYTHON_CHECK_FIELDS=1 # Humble's messages always check what is assigned to them

is_stale() {
  [ ! -e "$folder/$1" ] || [ -n "$(find "${@:2}" -newer "$folder/$1" -type f)" ]
}

if is_stale .dependencies pyproject.toml tools/jazzy.txt; then
  pip install --quiet --no-compile --requirement tools/jazzy.txt --editable ".[distro,camera,video,sim,thor,eval,mcp]" \
    hatchling hypothesis jsonschema playwright psutil pytest pytest-timeout unified-planning
  touch "$folder/.dependencies"
fi
if is_stale .interfaces src/envqa_interfaces tools/jazzy.txt; then
  pip install --quiet --no-build-isolation --no-deps --force-reinstall ./src/envqa_interfaces
  touch "$folder/.interfaces"
fi

case $part in
  base) tests=(tests/{envqa,people} --ignore=tests/envqa/{doctor,nodes,viewer/test_page.py}) ;;
  nodes) tests=(tests/{envqa/nodes,envqa_sim/nodes,faults,envqa_research/evaluation/test_live.py}) ;;
esac
exec pytest "${tests[@]}" "$@"
