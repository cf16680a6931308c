# Installs the JavaScript tools and builds the package, for scripts that have sourced scripts/lib.sh.
# Each step is left out when it is up to date, so that drivers can start side by side.
# shellcheck shell=bash
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund >&2
PATH=$PATH:$PWD/node_modules/.bin

js_built=bindings/js/dist/index.js
if [ ! -f $js_built ] || [ -n "$(find dist bindings/js/{src,build.mjs,tsconfig.json} -newer $js_built)" ]; then
    npm run --silent build --workspace errwarden >&2
    touch $js_built
fi
