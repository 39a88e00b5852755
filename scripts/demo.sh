#!/usr/bin/env bash
# Makes the README's picture: two tiny faces enlarged, and a large, soft one restored at its own size.
set -euo pipefail
build=${1:?which build folder?}
examples=$(dirname "$0")/../examples
out=$build/demo
mkdir -p "$out"

vips gaussblur "$examples/astronaut.jpg" "$out/soft.png" 2
row() {
  "$build/facesr" upscale "$examples/tiny.png" -m "$1" -o "$out/small.png" --overwrite
  "$build/facesr" upscale "$out/soft.png" -m "$1" -s 1 -o "$out/large.png" --overwrite
  vips join "$out/small.png" "$out/large.png" "$out/$2.png" horizontal
}
row bicubic before
row net faithful
row natural after
(cd "$out" && vips arrayjoin "before.png faithful.png after.png" before-after.png --across 1)
echo "Bicubic, net and natural: $out/before-after.png"
