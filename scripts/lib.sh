# Shared by the scripts, which run from the project's root. Tools are installed under .tools/.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
tools=$root/.tools
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}

have() { command -v "$1" >/dev/null; }

# conda_tool FOLDER PACKAGE...: installs conda-forge packages under .tools/FOLDER, once.
conda_tool() {
    local prefix=$tools/$1
    shift
    [ -d "$prefix/conda-meta" ] && return
    have micromamba || { echo "error: install $* or micromamba" >&2 && return 1; }
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
}

# need_conda PROGRAM PACKAGE: puts PROGRAM on the PATH, from conda-forge if it is not there yet.
need_conda() {
    have "$1" && return
    conda_tool "${2%%=*}" "$2"
    PATH=$PATH:$tools/${2%%=*}/bin
}

# need_debian PROGRAM PACKAGE: the same from Debian's packages.
need_debian() {
    have "$1" && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$2" >/dev/null
}

# need_python NAME: activates the virtual environment .tools/NAME, after installing pip's other arguments into it.
need_python() {
    local venv=$tools/$1
    shift
    [ -d "$venv" ] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
    export VIRTUAL_ENV=$venv
    PATH=$venv/bin:$PATH
}

# with_wasm_target COMMAND...: runs it with a Rust toolchain that can build for wasm32-unknown-unknown.
with_wasm_target() {
    local path=$PATH
    if [ ! -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]; then
        if have micromamba; then
            conda_tool rust-wasm rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
            path=$tools/rust-wasm/bin:$PATH
        else
            rustup target add wasm32-unknown-unknown
        fi
    fi
    PATH=$path CARGO_TARGET_DIR=$CARGO_TARGET_DIR/guests "$@"
}

# build_wasm PACKAGE: builds a cdylib of the workspace to a core module, and prints the module's path.
build_wasm() {
    # Panic locations would carry the builder's home folder into the module.
    local remap="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=crates"
    with_wasm_target cargo build --locked --profile wasm --target wasm32-unknown-unknown --package "$1" \
        --config "target.wasm32-unknown-unknown.rustflags=['$remap']" >&2 || return
    echo "$CARGO_TARGET_DIR/guests/wasm32-unknown-unknown/wasm/${1//-/_}.wasm"
}

# native COMMAND ARGUMENT...: cargo on the whole workspace, with targets chosen by the arguments. Choosing a package
# instead would change the features of shared dependencies, and compile wasmtime once more for each choice.
native() { cargo "$1" --release --locked --workspace --all-features "${@:2}"; }

# build_program NAME: builds target/release/NAME. The example brings in the features that tests have.
build_program() { native build --quiet --bin "$1" --example driver; }

build_command() { build_program errwarden; }
