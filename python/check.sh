#!/usr/bin/env bash
# Builds the wheel, installs it in a fresh environment, and checks the package and the notebook.
# The environment stays in target/python/venv.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/target/python

step() { printf '\n== %s\n' "$*"; "$@"; }

rm -rf "$work"
step python3 -m venv "$work/venv"
source "$work/venv/bin/activate"
step pip install --quiet --disable-pip-version-check --requirement python/requirements.txt

step cargo clippy --locked --package mirtle-python --no-deps -- -D warnings
step maturin build --locked --profile dev --manifest-path python/Cargo.toml --out "$work/wheels"
step pip install --quiet --disable-pip-version-check "$work"/wheels/mirtle-*-abi3-*.whl

step pytest -q python/tests
step mypy --strict python/mirtle
step python -m mypy.stubtest mirtle._native
step notebooks-export/export.sh "$work/notebook"
