# shellcheck shell=sh disable=SC2034
# Shared by the scripts beside it: makes Python environments outside the checkout.

root=$(cd "$(dirname "$(realpath "$0" 2>/dev/null || echo "$0")")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/context-refresh

# Prints the real path of the first of these commands that is a Python of at least version 3.$1.
find_python() {
    minor=$1
    shift
    for candidate in "$@"; do
        [ -n "$candidate" ] || continue
        (cd / && "$candidate" -I -c "import sys
sys.exit(1) if sys.version_info < (3, $minor) else sys.stdout.write(sys.executable)" 2>/dev/null) &&
            return 0
    done
    return 1
}

# Sets $python and $bin for the environment named $1, which holds the requirements in file $2.
# $3 is the interpreter to make it from; by default, the first that is new enough.
prepare_environment() {
    environment=$cache/$1-$(cksum <"$2" | cut -d' ' -f1)
    bin=$environment/bin
    [ "${OS-}" = Windows_NT ] && bin=$environment/Scripts
    python=$bin/python
    [ -e "$environment/ready" ] && [ -x "$python" ] && return 0

    base=${3:-$(find_python 9 "${CONTEXT_REFRESH_PYTHON-}" python3 python py)} || {
        echo "context-refresh needs Python 3.9 or later. Install one, or set CONTEXT_REFRESH_PYTHON." >&2
        exit 1
    }
    echo "Setting up $environment (once)..." >&2
    if ! log=$("$base" -I -m venv --clear "$environment" 2>&1 &&
        "$python" -I -m pip install --quiet --disable-pip-version-check -r "$2" 2>&1); then
        printf '%s\nThe set-up failed. It needs venv and pip, and access to packages.\n' "$log" >&2
        exit 1
    fi
    : >"$environment/ready"
}

# Prints a Python of exactly version 3.$1, from the PATH, pyenv or uv, if there is one.
python_of_version() {
    for candidate in "python3.$1" "${PYENV_ROOT:-$HOME/.pyenv}/versions/3.$1".*/bin/python \
        "$(uv python find "3.$1" 2>/dev/null)" "$cache/python3.$1/bin/python" python3 python; do
        "$candidate" -I -c "import sys
sys.exit(1) if sys.version_info[:2] != (3, $1) else sys.stdout.write(sys.executable)" 2>/dev/null &&
            return 0
    done
    return 1
}

# Puts the pinned hosts on the PATH.
prepare_hosts() {
    hosts=$cache/hosts-$(cksum <"$root/tests/hosts/package.json" | cut -d' ' -f1)
    if [ ! -e "$hosts/ready" ]; then
        echo "Installing the hosts in $hosts (once)..." >&2
        mkdir -p "$hosts"
        cp "$root/tests/hosts/package.json" "$hosts"
        # Of the packages' install scripts, only Claude Code's is needed: it links its binary.
        (cd "$hosts" && npm install --ignore-scripts --no-audit --no-fund --loglevel=error &&
            node node_modules/@anthropic-ai/claude-code/install.cjs) >&2
        : >"$hosts/ready"
    fi
    PATH=$hosts/node_modules/.bin:$PATH
}

# Fills $TEST_SHELLS with a folder for each shell that can be `sh`, and one for PowerShell.
# Sets $missing_shells to those that can't be had here.
prepare_shells() {
    export TEST_SHELLS="$cache/shells"
    missing_shells=
    link_shell dash/sh from_debian dash bin/dash
    link_shell bash/sh from_conda bash bin/bash
    link_shell zsh/sh from_conda zsh bin/zsh
    link_shell pwsh/pwsh from_conda powershell powershell/pwsh
    if [ "$(uname)" = Linux ]; then # macOS has the older bash 3.2 of its own, and no busybox
        link_shell bash-4.4/sh from_conda bash=4.4 bin/bash
        link_shell busybox/sh from_debian busybox bin/busybox
    fi
}

# Links $1 to the program that its folder is named for: on the PATH, or else as the rest installs it.
link_shell() {
    link=$TEST_SHELLS/$1 name=${1%/*}
    shift
    if [ -x "$link" ]; then
        return 0
    elif program=$(command -v "$name" || "$@"); then
        mkdir -p "${link%/*}" && ln -sf "$program" "$link"
    else
        missing_shells="$missing_shells $name"
    fi
}

# These two install package $1 in the cache, and print the path of its program $2.
from_conda() {
    prefix=$cache/conda-$(printf %s "$1" | tr = -)
    command -v micromamba >/dev/null &&
        micromamba create --yes --quiet --prefix "$prefix" -c conda-forge "$1" >&2 &&
        echo "$prefix/$2"
}

from_debian() (
    command -v apt-get >/dev/null || exit 1
    mkdir -p "$cache/debian-$1/lists/partial" && cd "$cache/debian-$1" || exit 1
    own_apt() { apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" "$@" >&2; }
    own_apt update || : # one source that fails is no matter
    own_apt download "$1" && dpkg -x ./*.deb . && rm -r lists ./*.deb || exit 1
    find "$PWD" -path "*/$2" | grep .
)

# Runs a command with loopback as its only network, where the system allows that.
offline() {
    for flags in -n -rn; do
        if unshare "$flags" true 2>/dev/null; then
            unshare "$flags" "$@"
            return
        fi
    done
    echo "No network namespace here: the hosts are kept to the mock by their settings alone." >&2
    "$@"
}
