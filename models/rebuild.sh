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
net=$here/net.safetensors
case $name in
  net) recipe="--blocks 5 --deep-blocks 5 --batch 1536 --parts 4 --repeats 4 --steps 15000 --rate 0.006" ;;
  net-fast) recipe="--batch 768 --parts 3 --repeats 6 --steps 20000 --rate 0.008" ;;
  natural) recipe="--batch 12 --parts 2 --steps 7000 --rate 0.0017" ;;
  fusion) recipe="--max-faces 11000 --batch 24 --parts 2 --repeats 4 --steps 6500 --rate 0.002" ;;
  detector) recipe="--batch 64 --parts 1 --repeats 2 --steps 20000 --rate 0.004" ;;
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
    options+=(--from "$net" --features "${4:?which ResNet-18?}")
    ;;
  fusion) trainer=("$build/train_bundled" fusion) options+=(--from "$net") ;;
  detector) trainer=("$build/train_bundled" detector) inputs=("$3/faces.csv" "$photos/landmarks.csv") ;;
esac
if [[ -e $result.checkpoint ]]; then options+=(--resume); fi

"${trainer[@]}" "${inputs[@]}" "${options[@]}" --data "$data" --licence Apache-2.0 -o "$result"
mv "$result" "$here/$name.safetensors"
