#!/bin/sh
# Runs test_on_windows.py with conda-forge's Windows Python under wine. Needs wine and micromamba.
set -eu
DIR="${WINDOWS_DIR:-$PWD/.windows}"
export WINEPREFIX="$DIR/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
if [ ! -d "$DIR/python" ]; then
    mkdir -p "$DIR"
    micromamba create --quiet --yes --prefix "$DIR/python" --platform win-64 --channel conda-forge python=3.12
fi
[ -d "$WINEPREFIX" ] || wineboot --init
# pip hangs under wine, so the packages are put in place from outside.
.tools/bin/uv pip install --quiet --python .venv --python-platform windows --python-version 3.12 \
    --target "$DIR/python/Lib/site-packages" --reinstall-package handoff-md .
export WINDOWS_PYTHON="$DIR/python/python.exe"
exec .venv/bin/python -m pytest -v -o addopts= tests/windows "$@"
