#!/usr/bin/env bash
# Builds the release wheel, installs it in an environment of its own, and checks the package and the notebook.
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
step maturin build --locked --release --manifest-path python/Cargo.toml --out "$work/wheels"
step pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "$work"/wheels/mirtle-*-abi3-*.whl

step pytest -q python/tests
step mypy --strict python/mirtle
step python -m mypy.stubtest mirtle._native
step notebooks-export/export.sh "$work/notebook"

# The other ways to install. Each compiles the crate again, so these do without optimisation.
export CARGO_TARGET_DIR=$PWD/target
export MATURIN_PEP517_ARGS="--profile dev --config profile.dev.opt-level=0"
step maturin sdist --manifest-path python/Cargo.toml --out "$work/wheels"
for source in "$work"/wheels/mirtle-*.tar.gz "git+file://$PWD@$(git rev-parse HEAD)#subdirectory=python"; do
  rm -rf "$work/other"
  step pip install --quiet --disable-pip-version-check --no-cache-dir --no-build-isolation --no-deps \
    --target "$work/other" "$source"
  (cd "$work/other" && python -c 'import mirtle; print(mirtle.__file__, mirtle.simulate(models=9, items=70))')
done
