#!/usr/bin/env bash
# Checks, outside the checkout, what users install: the CMake package, the .debs and the wheel.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
build=$(realpath "${1:?which build folder?}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
cp "$source/examples/tiny.png" photo.png

echo "== The installed program, and a separate CMake project"
cmake --install "$build" --prefix prefix >/dev/null
prefix/bin/facesr upscale photo.png -o installed.png
cp -r "$source/examples/cpp" project
cmake -S project -B project/build -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build project/build >/dev/null
vips copy photo.png photo.ppm[strip]
project/build/enlarge <photo.ppm >enlarged.ppm
prefix/bin/facesr score installed.png enlarged.ppm | grep "PSNR inf"

echo "== The .deb packages"
cpack --config "$build/CPackConfig.cmake" -B debs >/dev/null
for deb in debs/*.deb; do dpkg-deb --extract "$deb" root; done
root/usr/bin/facesr upscale photo.png -o packaged.png
cmp installed.png packaged.png
desktop-file-validate root/usr/share/applications/facesr.desktop
root/usr/bin/facesr serve --no-open --idle 0.01 | grep '^http://127.0.0.1:'
depends=$(dpkg-deb --field debs/facesr_*.deb Depends)
[[ $depends == *libvips* && $depends != *libavcodec* && $depends != *libtorch* ]]

echo "== The wheel, built from the last commit through a git URL"
python3 -m venv venv
"$source/scripts/wheel.sh" "git+file://$source" . 2>&1 | tail -3
(($(stat --format %s facesr-*manylinux*.whl) < 70000000))
venv/bin/pip install --quiet --disable-pip-version-check facesr-*.whl pillow
venv/bin/python - <<'PYTHON'
import facesr, numpy
from PIL import Image
result = facesr.Upscaler()(numpy.asarray(Image.open("photo.png")))
assert (result.image == numpy.asarray(Image.open("installed.png"))).all()
# It may use only the libraries that every Python needs.
mapped = {line.split("/")[-1].split(".so")[0] for line in open("/proc/self/maps") if " /usr/lib/x" in line}
assert not mapped & {"libX11", "libdnnl", "libgomp", "libopencv_core"}, mapped
print(f"{len(result.faces)} faces, as the program gives them")
PYTHON
