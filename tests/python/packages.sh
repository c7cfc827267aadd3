#!/usr/bin/env bash
# Installs the archive, the wheel and the last commit outside the checkout, and runs each:
#   packages.sh PYTHON ARCHIVE WHEEL
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
python=$1 archive=$(realpath "$2") wheel=$(realpath "$3")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

check_prefix() {
  "$checkout/tests/cli/installed.sh" "$1" -G Ninja
}

check_self_contained() {
  find "$1" -type f \( -name '*.so*' -o -name dbn \) -exec ldd {} + >libraries
  if grep -F -e "$checkout/" -e 'not found' libraries; then
    echo "$1 needs libraries that it does not hold" >&2
    exit 1
  fi
}

# check_python NAME PIP_ARGUMENT
check_python() {
  "$python" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-index --no-build-isolation "$2"
  "$1/bin/dbn" train "$checkout/models/digits.yaml" "$checkout/examples/digits-train.csv" \
    --target digit --set finetune.epochs=20 --quiet -o "$1.dbn"
  "$1/bin/dbn" evaluate "$1.dbn" "$checkout/examples/digits-test.csv" | grep accuracy
  "$1/bin/python" -m pytest -q "$checkout"/tests/python/test_{files,plugins}.py
}

echo "-- The archive"
mkdir archive
tar -xf "$archive" -C archive --strip-components 1
check_self_contained archive
check_prefix archive

echo "-- The wheel"
check_python wheel "$wheel"
wheel/bin/python -m pytest -q "$checkout/tests/python/test_process.py" -k torch
check_self_contained wheel/lib/python*/site-packages/deepbelief
check_prefix wheel/lib/python*/site-packages/deepbelief

echo "-- The last commit, by its git URL"
check_python git "git+file://$checkout"
