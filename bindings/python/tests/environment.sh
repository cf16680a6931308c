#!/usr/bin/env bash
# Sourced after scripts/lib.sh. Activates an environment that holds the wheel and what its tests need.
export ERRWARDEN_PYTHON_CACHE=$CARGO_TARGET_DIR/python/cache

venv=$PWD/.tools/python-binding
wheels=$venv/wheels
sources=(Cargo.lock host/src host/engine.wasm bindings/python/{src,python,pyproject.toml,requirements-test.txt})
# Several drivers may start at once, so an environment that is up to date is left alone.
if [ ! -e "$wheels/installed" ] || [ -n "$(find -L "${sources[@]}" -type f -newer "$wheels/installed")" ]; then
    need_python python-binding --requirement bindings/python/requirements-test.txt
    rm -rf "$wheels"
    maturin build --release --manifest-path bindings/python/Cargo.toml --out "$wheels"
    pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "$wheels"/*.whl
    touch "$wheels/installed"
fi >&2
PATH=$venv/bin:$PATH
