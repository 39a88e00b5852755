#!/usr/bin/env bash
# Installs whichever Debian packages are missing from the named groups; those that end in ? only
# if the system offers them. GCC 16 and CMake 4.4 are newer than Debian's, and must be there already.
set -euo pipefail

declare -A groups=(
  [library]="make pkg-config ca-certificates libeigen3-dev libfmt-dev libhwy-dev
    nlohmann-json3-dev libssl-dev libturbojpeg0-dev libwebp-dev libdnnl-dev libopencv-core-dev
    libopencv-imgproc-dev libprotozero-dev"
  [video]="libavformat-dev libavcodec-dev libavfilter-dev"
  [trainer]="libtorch-dev? libx264-dev"
  [demo]="libvips-tools"
  [test]="libgtest-dev libgmock-dev libbenchmark-dev python3-dev python3-venv ffmpeg
    libimage-exiftool-perl chromium? curl desktop-file-utils dpkg-dev file git time"
  [lint]="clang-format-22 clang-tidy-22 libomp-22-dev eslint"
  [sanitize]="clang-22 libclang-rt-22-dev libomp-22-dev"
)
groups[build]="${groups[library]} libvips-dev libcli11-dev libexif-dev libtiff-dev libisal-dev
  liblcms2-dev libjpeg-dev libpng-dev libpugixml-dev zlib1g-dev libcpp-httplib-dev libarchive-dev
  libheif-plugin-x265? libheif-plugin-aomenc?"

missing=()
optional=()
set -f
for group in "$@"; do
  for entry in ${groups[$group]}; do
    package=${entry%'?'}
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) != installed ]] || continue
    if [[ $package == "$entry" || $(apt-cache search --names-only "^$package$") ]]; then
      missing+=("$package")
    else
      optional+=("?exact-name($package)")  # Fresh lists may have it, and a pattern may match nothing.
    fi
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}" "${optional[@]}"
