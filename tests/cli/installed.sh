#!/usr/bin/env bash
# Installs a build, or takes an installation, and moves it. Then builds the example plugin and
# client against it and runs them:
#   installed.sh BUILD_FOLDER|PREFIX [CMAKE OPTIONS]
set -euo pipefail
examples=$(realpath "$(dirname "$0")/../../examples")
origin=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [[ -f $origin/cmake_install.cmake ]]; then
  cmake --install "$origin" --prefix first >/dev/null
else
  cp -r "$origin" first
fi
mv first prefix
for example in plugin client; do
  cp -r "$examples/$example" "$example-source"
  cmake -S "$example-source" -B "$example" -DCMAKE_PREFIX_PATH="$work/prefix" "$@" >/dev/null
  cmake --build "$example"
done

accuracy_over() {
  awk -v least="$1" '{ print } $1 == "accuracy" && $2 > least { met = 1 } END { exit !met }'
}

dbn=prefix/bin/dbn
$dbn plugins --check ternary --plugin-path plugin
$dbn train plugin-source/net.yaml "$examples/digits-train.csv" --target digit -o net.dbn \
  --plugin-path plugin --set finetune.epochs=50
DBN_PLUGIN_PATH=$work/plugin $dbn evaluate net.dbn "$examples/digits-test.csv" | accuracy_over 0.95
client/digits "$examples/digits-train.csv" "$examples/digits-test.csv" | accuracy_over 0.95
