#!/usr/bin/env bash
# Runs walkthrough.ipynb and writes walkthrough.md and its figures here, or in the folder given.
# Needs mirtle's Python package, nbconvert and ipykernel.
set -euo pipefail
here=$(dirname "$0")
out=${1:-$here}

rm -rf "$out/walkthrough_files"
# Plain text rather than HTML for tables, since Markdown viewers print pandas' style sheets.
python3 -m nbconvert --to markdown --execute --output-dir "$out" \
  --NbConvertBase.display_data_priority image/svg+xml \
  --NbConvertBase.display_data_priority text/plain \
  "$here/walkthrough.ipynb"
