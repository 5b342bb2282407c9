#!/bin/sh
# arm-root.sh bookworm|trixie FOLDER: unpack the Python stack of that Raspberry Pi OS, for qemu-aarch64 -L FOLDER.
# Nothing in it is run here, so this needs neither root nor a binfmt handler.
set -eu
suite=$1 root=$2

case $suite in
bookworm)
    python=3.11 debs=python3,libstdc++6
    wheels="numpy==1.24.2 opencv-python-headless==4.11.* msgspec mcap"
    ;;
trixie)
    python=3.13 debs=python3,libstdc++6,python3-libcamera,libcamera-ipa,python3-libarchive-c
    wheels="numpy==2.2.4 opencv-python-headless msgspec mcap pillow piexif simplejpeg videodev2 av tqdm jsonschema OpenEXR"
    ;;
esac

rm -rf "$root"
mkdir -p "$root"
mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 --include="$debs" "$suite" "$root"
rm -rf "${root:?}/dev" "$root/tmp" # qemu would show these in place of the host's
[ -e "$root/lib" ] || ln -s usr/lib "$root/lib"

add() {
    pip install --quiet --no-compile --no-warn-conflicts --target "$root/site" --python-version "$python" \
        --only-binary=:all: \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 "$@"
}
set -f
# shellcheck disable=SC2086
add $wheels
if [ "$suite" = trixie ]; then
    add --no-deps picamera2
    mkdir -p "$root/usr/share/libcamera/pipeline/virtual"
    cat >"$root/usr/share/libcamera/pipeline/virtual/virtual.yaml" <<END
Virtual0:
  supported_formats: [{width: 640, height: 480, frame_rates: [30]}]
  test_pattern: bars
END
fi
