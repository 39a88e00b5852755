#!/usr/bin/env bash
# Retrains one bundled model: models/rebuild.sh METHOD TRAINING_FOLDER [FURTHER_FOLDER]
# The first folder holds faces/ and scenes/, as docs/model-card.md describes. The second is made by
# models/gather.py for the networks, and by models/label.py for the detector. Run it again to go on
# after an interruption: finished rounds and checkpoints are kept in build/rounds.
set -euo pipefail
method=${1:?which method?}
photos=${2:?which training folder?}
here=$(dirname "$0")
kept=${ROUNDS:-$here/../build/rounds}

trainer=("${FACESR:-$here/../build/facesr}" train -m "$method" "$photos/faces")
data="FairFace (Kärkkäinen and Joo, CC BY 4.0); US Congress portraits (public domain); Face Research\
 Lab London and Young Adult White Faces (DeBruine and Jones, CC BY 4.0); stock and synthetic\
 portraits (CC0)"
# Each round starts from the one before. The first starts from nothing, or from the model of the
# commit named, whose own copy of this script made it.
origin=
case $method in
  net) origin=61421de rounds=("--branch-blocks 6 --deep-blocks 3 --batch 64 --steps 14000 --rate 0.003") ;;
  net-fast) origin=d8fce4f rounds=("--layout scales --max-faces 6000 --batch 32 --steps 11000 --rate 0.006") ;;
  detector) rounds=("--steps 16000 --rate 0.004") ;;
  cascade) rounds=("--max-faces 12000 --stages 4 --region 12 --anchors 28") ;;
  patch-pairs) rounds=("--max-faces 8000") ;;
  adaboost | scsr | zeyde | anr) rounds=("--max-faces 2000") ;;
  *) echo "$method has no bundled model" >&2 && exit 2 ;;
esac
if [[ $method == net* ]]; then
  trainer+=("$photos/scenes" "${3:?which folder of further pictures?}")
elif [[ $method == detector ]]; then
  trainer=("${FACESR:-$here/../build/train_bundled}" detector "${3:?which folder of labelled photos?}/faces.csv"
    "$photos/landmarks.csv")
fi
if [[ $method == net* || $method == detector ]]; then
  data+="; Wikimedia Commons portraits (public domain, CC0, CC BY); scenes from gb82 (CC0), CLIC 2025\
 (Unsplash licence), COCO and Open Images (CC BY 2.0)"
fi

mkdir -p "$kept"
start=()
if [[ $origin ]]; then
  git -C "$here" show "$origin:./$method.safetensors" >"$kept/$method-0.safetensors"
  start=(--from "$kept/$method-0.safetensors")
fi
for round in "${!rounds[@]}"; do
  result=$kept/$method-$((round + 1)).safetensors
  read -ra options <<<"${rounds[round]}"
  if [[ -e $result.checkpoint ]]; then options+=(--resume); fi
  if [[ ! -e $result ]]; then
    "${trainer[@]}" "${start[@]}" "${options[@]}" --seed "$round" \
      --data "$data" --licence Apache-2.0 -o "$result"
  fi
  start=(--from "$result")
done
cp "$result" "${MODEL:-$here/$method.safetensors}"
