#!/bin/sh
set -eu
umask 022

usage() {
    cat <<END
Install, upgrade or remove the edgetrack service. Its log and your settings are never touched.

usage: sudo $0 [OPTION]...
  --camera NAME   set up one of several cameras, as edgetrack@NAME, with a config, socket and log of its own
  --source SOURCE the source in a new config, such as picamera:1 or /dev/video0 (default: picamera)
  --detector      pick up people with a detector, in place of motion: fetch yolox-nano, and name it in the config
  --extras LIST   also install these extras: onnx, tools or onnx,tools
  --user NAME     the user that the service runs as (default: edgetrack, which is created)
  --prefix DIR    where the program goes (default: /opt/edgetrack)
  --root DIR      lay the files out under DIR, and leave apt and systemd alone
  --uninstall     remove the program and the units; with --camera, only stop that one for good
END
}

fail() {
    echo "install.sh: $*" >&2
    exit 2
}

source=$(cd "$(dirname "$0")/.." && pwd)
python=/usr/bin/python3 # the one that apt's picamera2 is for
root='' user='' prefix='' extras='' detector='' camera='' input='' action=install_all

while [ $# -gt 0 ]; do
    case $1 in
    --*=*)
        option=$1 && shift
        set -- "${option%%=*}" "${option#*=}" "$@" && continue
        ;;
    --camera | --source | --extras | --user | --prefix | --root)
        [ -n "${2-}" ] || fail "$1 needs a value"
        case $1 in
        --camera) camera=$(printf %s "$2" | tr '[:upper:]' '[:lower:]') ;;
        --source) input=$2 ;;
        --extras) extras="[$2]" ;;
        --user) user=$2 ;;
        --prefix) prefix=${2%/} ;;
        --root) root=$(realpath -m "$2") ;;
        esac
        shift
        ;;
    --detector)
        detector=yolox-nano
        case ${2--} in -*) ;; *) detector=$2 && shift ;; esac
        ;;
    --uninstall) action=uninstall ;;
    -h | --help) usage && exit ;;
    *) fail "there is no option ${1%%[:@?]*} (see --help)" ;;
    esac
    shift
done

unit=$root/etc/systemd/system/edgetrack.service
users=$root/etc/sysusers.d/edgetrack.conf
template=$root/etc/systemd/system/edgetrack@.service
cameras=$root/etc/edgetrack/cameras
config=$root/etc/edgetrack/config.toml service=edgetrack
[ -z "$camera" ] || config=$cameras/$camera.toml service=edgetrack@$camera
command=$root/usr/local/bin/edgetrack
models=$root/usr/local/share/edgetrack/models

# An upgrade or removal keeps to what the last install chose.
installed() { [ ! -f "$unit" ] || sed -n "s|$1|\\1|p" "$unit"; }
: "${user:=$(installed '^User=\(.*\)')}" "${user:=edgetrack}"
: "${prefix:=$(installed '^ExecStart=\(.*\)/bin/edgetrack .*')}" "${prefix:=/opt/edgetrack}"
venv=$root$prefix
mark=$venv/.installed-by-edgetrack

case $user in root | [!a-z_]* | *[!a-z0-9_-]*) fail "--user $user: give the name of an unprivileged user" ;; esac
case $camera in [!a-z0-9]* | *[!a-z0-9_-]* | ?????????????????????????????????*) fail "--camera: give up to 32 letters, digits, - and _" ;; esac
case $input in *[\'[:cntrl:]]*) fail "--source: write a quotation mark as %27" ;; esac
[ -z "$input" ] || [ ! -e "$config" ] || fail "--source: ${config#"$root"} is there already; set the source in it"
# A board that has only named cameras gets no unnamed one from an upgrade.
[ -n "$camera$input" ] || [ -e "$config" ] || [ ! -d "$cameras" ] || service=''
case $extras in '' | '[onnx]' | '[tools]' | '[onnx,tools]' | '[tools,onnx]') ;; *) fail "the extras are onnx and tools" ;; esac
case $detector in '' | yolox-nano) ;; *) fail "--detector $detector: the one that can be fetched is yolox-nano" ;; esac
case $detector$extras in yolox-nano) extras='[onnx]' ;; 'yolox-nano[tools]') extras='[onnx,tools]' ;; esac
case $prefix in
[!/]* | *[!A-Za-z0-9/._-]*) fail "--prefix $prefix: give an absolute path of letters, digits and . _ -" ;;
/home/* | /root/* | /tmp/* | /var/tmp/*) fail "--prefix $prefix: the service may not see home or temporary folders" ;;
esac
[ -e "$mark" ] || [ -z "$(ls -A "$venv" 2>/dev/null)" ] || fail "$venv holds other files; choose another --prefix"
[ -n "$root" ] || [ "$(id -u)" = 0 ] || fail "run this with sudo"

apt_install() { DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"; }

# The units that start at boot.
enabled() { find "$root/etc/systemd/system/multi-user.target.wants" -name 'edgetrack[.@]*' -printf '%f ' 2>/dev/null || true; }

# shellcheck disable=SC2046 # a unit's name is one word
for_enabled() { [ -n "$root" ] || [ -z "$(enabled)" ] || systemctl "$@" $(enabled); }

install_packages() {
    apt-get update -qq || echo "apt's lists could not be refreshed; going on with the old ones"
    apt_install --no-upgrade python3-venv python3-numpy binutils
    have=$(dpkg-query -W -f '${Version}' python3-picamera2 2>/dev/null) || true
    if dpkg --compare-versions "$have" lt 0.3.20 && apt-cache show python3-picamera2 >/dev/null 2>&1; then
        apt_install python3-picamera2 # an older one cannot give up on a camera that has failed
    fi
}

pip() { TMPDIR=$scratch "$venv/bin/python" -m pip --quiet --no-cache-dir --disable-pip-version-check "$@"; }

install_program() {
    scratch=$(mktemp -d -p /var/tmp) # /tmp can be in memory, which a Zero 2 W cannot spare
    trap 'rm -rf "$scratch"' EXIT
    mkdir -p "$venv" "$(dirname "$command")"
    touch "$mark"
    "$python" -m venv --system-site-packages "$venv"

    wheel=$(find "$source/dist" -name "edgetrack-*_$(uname -m).whl" 2>/dev/null | sort -V | tail -n 1)
    if [ -z "$wheel" ]; then
        echo "Compiling the kernels, since dist/ has no wheel for this machine. On a small board this takes a while."
        trap 'rm -rf "$scratch"; for_enabled start' EXIT
        for_enabled stop # the compiler needs their memory
        pip wheel --no-deps --wheel-dir "$scratch" "$source"
        wheel=$(echo "$scratch"/edgetrack-*.whl)
    fi

    echo "Installing $(basename "$wheel") into $prefix"
    # picamera2 is compiled against the system's numpy, which OpenCV would otherwise replace.
    "$python" -Ic 'import numpy; print("numpy==" + numpy.__version__)' >"$scratch/keep.txt"
    pip install --force-reinstall --no-deps "$wheel" # even if the version is the same
    pip install --constraint "$scratch/keep.txt" "$wheel$extras"
    ln -sfn "$prefix/bin/edgetrack" "$command"
}

install_service() {
    mkdir -p "$(dirname "$unit")" "$(dirname "$users")"
    printf 'g edgetrack -\nu %s -:edgetrack "edgetrack service" /var/lib/edgetrack\n' "$user" >"$users"
    [ "${SUDO_USER:-root}" = root ] || echo "m $SUDO_USER edgetrack" >>"$users"
    systemd-sysusers --root="${root:-/}" "$users"
    group=$(sed -n 's/^edgetrack:[^:]*:\([0-9]*\):.*/\1/p' "$root/etc/group")
    sed "s|/opt/edgetrack|$prefix|; s|^User=.*|User=$user|" "$source/systemd/edgetrack.service" >"$unit"
    sed 's|^Description=.*|& (camera %i)|; s|edit edgetrack$|&@NAME|
        s|--config /etc/edgetrack/config.toml|--camera %i --config /etc/edgetrack/cameras/%i.toml|
        s|^RuntimeDirectory=edgetrack|&-%i|; s|/run/edgetrack|&-%i|' "$unit" >"$template"
}

install_config() {
    mkdir -p "$(dirname "$config")"
    # Only the group may read it, since a camera's address can hold a password.
    install -m 640 -g "$group" /dev/null "$config"
    input=$input awk -v service="$service" '
        /^source = / && ENVIRON["input"] != "" { $0 = "source = \047" ENVIRON["input"] "\047" }
        /^#/ { gsub(/(reload|restart) edgetrack/, "&" substr(service, 10)) }
        /^#/ && service ~ /@/ { gsub(/edgetrack (doctor|ctl status)/, "& --camera " substr(service, 11)) }
        { print }' "$source/systemd/config.toml" >"$config"
}

install_detector() {
    EDGETRACK_MODELS=$models "$venv/bin/edgetrack" get "$detector" >/dev/null
    if [ ! -e "$config" ]; then
        echo "To use the detector, put method = \"$detector\" under [acquire] in a camera's config."
    elif grep -q '^#method = "motion"$' "$config" && ! grep -q '^method' "$config"; then
        sed -i "s|^#method = \"motion\"\$|method = \"$detector\"|" "$config"
    elif ! grep -q "^method = \"$detector\"" "$config"; then
        echo "To use the detector, put method = \"$detector\" under [acquire] in ${config#"$root"}."
    fi
}

install_all() {
    "$python" "$source/kernels/host.py"
    [ -n "$root" ] || install_packages
    # An upgrade leaves off what was turned off.
    if [ -z "$camera" ] && [ -e "$unit" ] && [ -e "$config" ]; then wanted=''; else wanted=$service; fi
    install_program
    install_service
    [ -z "$service" ] || [ -e "$config" ] || install_config
    [ -z "$detector" ] || install_detector
    [ -z "$root" ] || return 0
    systemctl daemon-reload
    [ -z "$wanted" ] || systemctl enable --quiet "$wanted"
    for_enabled restart || fail "a service did not start; see journalctl -u 'edgetrack*' and edgetrack doctor"
    flag=${camera:+ --camera $camera}
    echo "edgetrack is running. Log in again to join the group edgetrack, then try: edgetrack doctor$flag; edgetrack watch$flag"
}

uninstall() {
    [ -f "$unit" ] || [ -e "$mark" ] || fail "edgetrack is not installed"
    if [ -n "$camera" ]; then
        [ -e "$config" ] || fail "there is no camera $camera"
        [ -n "$root" ] || systemctl disable --now --quiet "$service"
        echo "The camera $camera is stopped. Its config and its log are kept."
        return
    fi
    for_enabled disable --now --quiet
    [ -n "$root" ] || systemctl stop 'edgetrack.servic[e]' 'edgetrack@*' # those that were started by hand
    rm -rf "$venv" "$unit" "$template" "$users" "$command" "$(dirname "$models")"
    [ -n "$root" ] || systemctl daemon-reload
    echo "Removed. The config in /etc/edgetrack, the log in /var/lib/edgetrack, and their user and group are kept."
}

$action
