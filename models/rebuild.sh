#!/usr/bin/env bash
# Retrains one bundled model: models/rebuild.sh NAME TRAINING_FOLDER [FURTHER_FOLDER] [RESNET]
# The first folder holds faces/ and scenes/, as docs/model-card.md describes. The second is made by
# models/gather.py for the networks, and by models/label.py for the detector. natural also takes the
# file for its --features. Run it again to go on from the last checkpoint after an interruption.
set -euo pipefail
name=${1:?which model?}
photos=${2:?which training folder?}
here=$(dirname "$0")
build=${BUILD:-$here/../build}
result=$build/$name.safetensors

data="FairFace (Kärkkäinen and Joo, CC BY 4.0); US Congress portraits (public domain); Face Research\
 Lab London and Young Adult White Faces (DeBruine and Jones, CC BY 4.0); stock and synthetic\
 portraits (CC0)"
# A network with an origin goes on from the model of that commit, whose own copy of this script made
# it. natural and fusion go on from net.
origin= parent=$name
case $name in
  net) origin=230cbcb recipe="--deep-blocks 6 --batch 96 --steps 8500 --rate 0.0035 --seed 2" ;;
  net-fast) origin=d8fce4f recipe="--layout scales --max-faces 6000 --batch 32 --steps 11000 --rate 0.006" ;;
  natural) origin=230cbcb parent=net recipe="--batch 12 --parts 2 --steps 6000 --rate 0.0017" ;;
  fusion) origin=230cbcb parent=net recipe="--max-faces 11000 --batch 24 --parts 2 --repeats 4 --steps 6500 --rate 0.002" ;;
  detector) origin=2e3c55a recipe="--batch 24 --parts 2 --steps 32000 --rate 0.003" ;;
  cascade) recipe="--max-faces 12000 --stages 4 --region 12 --anchors 28" ;;
  patch-pairs) recipe="--max-faces 8000" ;;
  adaboost | scsr | zeyde | anr) recipe="--max-faces 2000" ;;
  *) echo "$name has no bundled model" >&2 && exit 2 ;;
esac
read -ra options <<<"$recipe"

trainer=("$build/facesr" train -m "$name")
inputs=("$photos/faces")
if [[ $name =~ ^(net|net-fast|natural|fusion|detector)$ ]]; then
  inputs+=("$photos/scenes" "${3:?which folder of further pictures?}")
  data+="; Wikimedia Commons portraits (public domain, CC0, CC BY); scenes from gb82 (CC0), CLIC 2025\
 (Unsplash licence), COCO and Open Images (CC BY 2.0)"
fi
case $name in
  natural)
    # Of FairFace, a fifth of the further crops, lest their softness be learned.
    inputs=("$photos"/faces/{canada,congress,london,stock,synthetic} "$3"/{canada,london,synthetic,wikimedia}
      "$3"/fairface/*[05].jpg)
    options+=(--features "${4:?which ResNet-18?}")
    ;;
  fusion) trainer=("$build/train_bundled" fusion) ;;
  detector) trainer=("$build/train_bundled" detector) inputs=("$3/faces.csv" "$photos/landmarks.csv") ;;
esac
if [[ $origin ]]; then
  git -C "$here" show "$origin:./$parent.safetensors" >"$result.origin"
  options+=(--from "$result.origin")
fi
if [[ -e $result.checkpoint ]]; then options+=(--resume); fi

"${trainer[@]}" "${inputs[@]}" "${options[@]}" --data "$data" --licence Apache-2.0 -o "$result"
mv "$result" "${MODEL:-$here/$name.safetensors}"
