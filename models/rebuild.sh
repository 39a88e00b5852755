#!/usr/bin/env bash
# Retrains one bundled model: models/rebuild.sh METHOD TRAINING_FOLDER
# The folder holds faces/ and scenes/, as docs/model-card.md describes.
set -euo pipefail
method=${1:?which method?}
photos=${2:?which training folder?}
here=$(dirname "$0")

inputs=("$photos/faces")
data="FairFace (Kärkkäinen and Joo, CC BY 4.0); US Congress portraits (public domain); Face Research\
 Lab London and Young Adult White Faces (DeBruine and Jones, CC BY 4.0); stock and synthetic\
 portraits (CC0)"
case $method in
  net) options=(--steps 32480) ;;
  net-fast) options=(--steps 80000) ;;
  cascade) options=(--max-faces 12000 --stages 4 --region 12 --anchors 28) ;;
  patch-pairs) options=(--max-faces 8000) ;;
  adaboost | scsr | zeyde | anr) options=(--max-faces 2000) ;;
  *) echo "$method has no bundled model" >&2 && exit 2 ;;
esac
if [[ $method == net* ]]; then
  inputs+=("$photos/scenes")
  data+="; scenes from gb82 (CC0), CLIC 2025 (Unsplash licence), COCO and Open Images (CC BY 2.0)"
fi

model=$here/$method.safetensors
train() {
  "${FACESR:-$here/../build/facesr}" train "${inputs[@]}" -m "$method" "$@" \
    --data "$data" --licence Apache-2.0 -o "$model" --overwrite
}
train "${options[@]}"
if [[ $method == net ]]; then train --from "$model" --steps 50000 --rate 0.003 --seed 1; fi
