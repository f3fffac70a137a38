# shellcheck shell=bash
# Shared by the set-up scripts, which source it from the top of the checkout.

build_packages=(
    gcc libc6-dev meson ninja-build pkg-config
    libglib2.0-dev libgstreamer1.0-dev gstreamer1.0-tools
    libcsv-dev libjson-glib-dev liblapacke-dev libopenblas-dev
    libsuitesparse-dev libigraph-dev libcairo2-dev libpango1.0-dev fonts-dejavu-core
    libhdf5-dev liblzf-dev libzip-dev libexpat1-dev libopenmpi-dev
    gobject-introspection libgirepository1.0-dev gir1.2-gstreamer-1.0
)
# shellcheck disable=SC2034
test_packages=(graphviz gstreamer1.0-plugins-base iproute2 openmpi-bin python3-gi python3-pandas)

# Installs those of the named Debian packages that are missing, with sudo unless run as root.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Install the equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds in the folder $1. The other arguments are Meson options for a folder that is new.
build() {
    install_packages "${build_packages[@]}"
    [[ -f $1/build.ninja ]] || meson setup "$@"
    meson compile -C "$1"
}

# Installs the conda-forge packages named after $1 into the folder $1, unless it exists.
install_from_conda_forge() {
    local folder=$1 client
    shift
    [[ -d $folder/bin ]] && return
    if ! client=$(command -v micromamba || command -v mamba || command -v conda); then
        echo "Installing $* from conda-forge needs micromamba, mamba or conda." >&2
        return 1
    fi
    "$client" create -y -q -p "$PWD/$folder" --override-channels -c conda-forge "$@"
}
