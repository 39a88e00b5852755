#!/usr/bin/env bash
# Installs whichever Debian 12 packages are missing from the named groups. GCC 16 and CMake 4.4
# are newer than Debian 12's, and must be there already.
set -euo pipefail

declare -A groups=(
  [library]="make pkg-config ca-certificates libeigen3-dev libfmt-dev libhwy-dev
    nlohmann-json3-dev libssl-dev libturbojpeg0-dev libwebp-dev libdnnl-dev libopencv-core-dev
    libopencv-imgproc-dev libprotozero-dev"
  [video]="libavformat-dev libavcodec-dev libavfilter-dev"
  [trainer]="libtorch-dev libx264-dev"
  [demo]="libvips-tools"
  [test]="libgtest-dev libgmock-dev libbenchmark-dev python3-dev python3-venv ffmpeg
    libimage-exiftool-perl chromium curl desktop-file-utils dpkg-dev file git time"
  [lint]="clang-format-22 clang-tidy-22 libomp-22-dev eslint"
  [sanitize]="clang-22 libclang-rt-22-dev libomp-22-dev"
)
groups[build]="${groups[library]} libvips-dev libcli11-dev libexif-dev libtiff-dev libisal-dev
  liblcms2-dev libjpeg-dev libpng-dev libpugixml-dev zlib1g-dev libcpp-httplib-dev libarchive-dev"

missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}"
