#!/bin/sh
# `make test-windows`: runs the tests of this folder on Windows Python under Wine. They get a course
# that was graded here, and Linux then takes it back. Arguments go to pytest under Wine.
set -eu
cd "$(dirname "$0")/../.."
linux="$PWD/.venv/bin"
windows="$PWD/.venv/windows"
python="$windows/python/python.exe"
constraints=tests/systems/wine-constraints.txt
version=3.11 # Later ones call functions of Windows that Wine 8 lacks.

need() {
    command -v "$1" >/dev/null || { echo "make test-windows needs $1. $2" >&2; exit 1; }
}
[ "$(uname -sm)" = "Linux x86_64" ] || {
    echo "make test-windows needs Linux on x86-64. Elsewhere, run: pytest tests/systems" >&2
    exit 1
}
need wine "On Debian or Ubuntu, run: sudo apt-get install --no-install-recommends wine wine64"

# NumPy needs Microsoft's C library, which comes with Python. Wine is to offer no .NET or browser,
# and to open no debugger on a crash.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winedbg.exe="
export WINEPREFIX="$windows/prefix" WINEDEBUG=-all
export LC_ALL=C.UTF-8 # Wine spells file names in the locale's encoding.
scratch=$(mktemp -d)
trap 'wineserver --kill || true; rm -rf "$scratch"' EXIT

# Python under Wine cannot use a file as a standard stream, so each is a pipe.
on_windows() {
    rm -f "$scratch/failed"
    { : | wine "$@" 2>&1 || touch "$scratch/failed"; } | cat
    [ ! -e "$scratch/failed" ]
}

recipe() {
    cat pyproject.toml student/pyproject.toml "$constraints" "$0"
}

if ! recipe | cmp -s - "$windows/made-from"; then
    need micromamba "It fetches Windows Python. Install the package micromamba from conda-forge."
    echo "Setting up Windows Python in .venv/windows."
    rm -rf "$windows"
    micromamba create --yes --quiet --prefix "$windows/python" --platform win-64 \
        --override-channels --channel conda-forge "python=$version"
    rm -rf "$windows/python/lib" # Laid out for Linux, it would hide Lib from Wine.
    # Unlike pip, uv chooses the dependencies for the system that it is told of.
    "$linux/uv" pip install --quiet --python "$linux/python" \
        --python-platform windows --python-version "$version" \
        --target "$windows/python/Lib/site-packages" --constraints "$constraints" \
        --requirements pyproject.toml editables hatchling hypothesis pip pytest
    cp -R "$windows/python/Lib/site-packages/etc" "$windows/python/Lib/site-packages/share" \
        "$windows/python" # Jupyter's extensions and pages
    on_windows winecfg -v win10
    on_windows "$python" -m pip install --quiet --no-index --no-deps --no-build-isolation \
        --no-warn-script-location --editable .
    # nbgrader runs alembic's command, and uv has written that for Linux.
    on_windows "$python" -c "import pip._vendor.distlib.scripts as s, sysconfig; \
s.ScriptMaker(None, sysconfig.get_path('scripts')).make('alembic = alembic.config:main')"
    recipe >"$windows/made-from"
fi

"$linux/python" -m tests.systems.travel leave "$scratch/trip"
export GOODFIT_TRIP="Z:$scratch/trip" PIP_CONSTRAINT="Z:$scratch/constraints.txt"
cp "$constraints" "$scratch/constraints.txt" # pip would split a path that has spaces
on_windows "$python" -m pytest -p no:cacheprovider --basetemp "Z:$scratch/t" tests/systems "$@"
[ $# -gt 0 ] || "$linux/python" -m tests.systems.travel return "$scratch/trip"
