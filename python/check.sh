#!/usr/bin/env bash
# Builds the wheel, installs it in an environment of its own, and checks the package and the notebook.
# The environment stays in target/python/venv, and is made again when the requirements change.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/target/python

step() { printf '\n== %s\n' "$*"; "$@"; }

if ! cmp -s python/requirements.txt "$work/requirements.txt"; then
  step python3 -m venv --clear "$work/venv"
  step "$work/venv/bin/pip" install --quiet --disable-pip-version-check --requirement python/requirements.txt
  cp python/requirements.txt "$work"
fi
source "$work/venv/bin/activate"

rm -rf "$work/wheels"
step maturin build --locked --profile dev --manifest-path python/Cargo.toml --out "$work/wheels"
step pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "$work"/wheels/mirtle-*-abi3-*.whl

step pytest -q python/tests
step mypy --strict python/mirtle
step python -m mypy.stubtest mirtle._native
step notebooks-export/export.sh "$work/notebook"
