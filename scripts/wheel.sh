#!/usr/bin/env bash
# Makes a manylinux wheel that carries its libraries: scripts/wheel.sh SOURCE OUTPUT_FOLDER
# The source is a folder or a URL, as pip takes them.
set -euo pipefail
source=${1:?which source?}
output=${2:?which output folder?}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/venv"
PATH=$scratch/venv/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel patchelf
pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$scratch" "$source"

# Debian's OpenCV links X11, which auditwheel expects every system to have. Servers do not, so it is
# carried under another name.
system=/usr/lib/$(uname -m)-linux-gnu
patchelf --set-soname libX11-own.so.6 --output "$scratch/libX11-own.so.6" "$system/libX11.so.6"
patchelf --replace-needed libX11.so.6 libX11-own.so.6 --output "$scratch/libGLX.so.0" "$system/libGLX.so.0"
AUDITWHEEL_LD_LIBRARY_PATH=$scratch auditwheel repair --wheel-dir "$output" "$scratch"/facesr-*.whl
