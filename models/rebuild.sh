#!/usr/bin/env bash
# Retrains one bundled model: models/rebuild.sh METHOD TRAINING_FOLDER [FURTHER_FOLDER]
# The first folder holds faces/ and scenes/, as docs/model-card.md describes. The networks also need
# the second, which models/gather.py makes. Run it again to go on with an interrupted network.
set -euo pipefail
method=${1:?which method?}
photos=${2:?which training folder?}
here=$(dirname "$0")
model=${MODEL:-$here/$method.safetensors}

inputs=("$photos/faces")
data="FairFace (Kärkkäinen and Joo, CC BY 4.0); US Congress portraits (public domain); Face Research\
 Lab London and Young Adult White Faces (DeBruine and Jones, CC BY 4.0); stock and synthetic\
 portraits (CC0)"
case $method in
  net) options=(--layout pyramid --blocks 4 --branch-blocks 5 --deep-blocks 2 --steps 10000 --rate 0.005) ;;
  net-fast) options=(--layout scales --max-faces 6000 --steps 11000 --rate 0.006) ;;
  cascade) options=(--max-faces 12000 --stages 4 --region 12 --anchors 28) ;;
  patch-pairs) options=(--max-faces 8000) ;;
  adaboost | scsr | zeyde | anr) options=(--max-faces 2000) ;;
  *) echo "$method has no bundled model" >&2 && exit 2 ;;
esac
if [[ $method == net* ]]; then
  inputs+=("$photos/scenes" "${3:?which folder of further pictures?}")
  data+="; Wikimedia Commons portraits (public domain, CC0, CC BY); scenes from gb82 (CC0), CLIC 2025\
 (Unsplash licence), COCO and Open Images (CC BY 2.0)"
  # Each network grows from that of release 0.1.1.
  start=$(mktemp -d)/$method.safetensors
  trap 'rm -r "${start%/*}"' EXIT
  git -C "$here" show "d8fce4f:./$method.safetensors" >"$start"
  options+=(--from "$start")
  if [[ -e $model.checkpoint ]]; then options+=(--resume); fi
fi

"${FACESR:-$here/../build/facesr}" train "${inputs[@]}" -m "$method" "${options[@]}" \
  --data "$data" --licence Apache-2.0 -o "$model" --overwrite
