#!/usr/bin/env bash
# Runs Windows Python under Wine: every test, the slow ones too, and then `autotune`.
#
#   benchmarks/wine.sh                       all of that
#   benchmarks/wine.sh -m pytest tests/link  or python with these arguments
#
# Needs Debian's wine, wine64 and binutils-mingw-w64-x86-64, micromamba, and the .venv that make builds.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=${HOVERPILOT_WINE:-$root/.venv-wine}
packages=$home/python/Lib/site-packages
export WINEPREFIX=$home/prefix WINEDEBUG=-all KMP_AFFINITY=disabled
# Use Microsoft's C and C++ runtimes, as Windows does. ONNX Runtime crashes on Wine's own.
export WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b;vcruntime140,vcruntime140_1,concrt140=n,b"
WINEDLLOVERRIDES+=";msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait=n,b"
export MLFLOW_DISABLE_TELEMETRY=true MLFLOW_MODEL_CATALOG_URI='' DVC_NO_ANALYTICS=1
WINEPATH="Z:$home/python;Z:$home/python/Library/bin;Z:$home/python/Library/cmd"
export WINEPATH=${WINEPATH//\//\\}

# Wine's Python wants no terminal: its input is empty, and its output is a pipe.
wine() { /usr/lib/wine/wine64 "$@" < /dev/null 2>&1 | cat; }
python() { wine "$home/python/python.exe" "$@"; }

install() {
  mkdir -p "$WINEPREFIX"
  wine winecfg -v win10
  micromamba create --yes --quiet --prefix "$home/python" --channel conda-forge --platform win-64 python=3.11
  # gunicorn is for Unix, and antlr4 has no wheel. pip judges markers by this system, so name Windows's own.
  "$root/.venv/bin/pip" install --quiet --no-deps --only-binary=:all: --platform win_amd64 \
    --python-version 3.11 --target "$packages" --upgrade \
    --requirement <(grep -v -e ^gunicorn -e ^antlr4 "$root/constraints.txt") tzdata setuptools pywin32 waitress
  cp -r "$root"/.venv/lib/python3.*/site-packages/{antlr4*,hoverpilot-*.dist-info} "$packages"
  echo "Z:$root/src" > "$packages/hoverpilot.pth"
  # Wheels built with Rust need a library that Wine 8 lacks.
  printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$home/prng.def"
  x86_64-w64-mingw32-ld -shared -e 0 -o "$home/python/bcryptprimitives.dll" "$home/prng.def"
  cp "$root/constraints.txt" "$home/installed"
}

cmp -s "$root/constraints.txt" "$home/installed" || install
if [ $# -gt 0 ]; then
  python "$@"
  exit
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# A crash in Wine can end with exit code 0, so each step must leave its last file.
cd "$root"
python -m pytest -n 2 --dist worksteal -m "" --junitxml "Z:$work/tests.xml"
test -f "$work/tests.xml"
cd "$work"
python -m hoverpilot autotune simulator=emulator out=plane
test -f plane/evaluate/metrics.json
