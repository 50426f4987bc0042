# shellcheck shell=sh disable=SC2154
# Finds a Python of 3.9 or later, and remembers its real path: a pyenv-style shim costs
# five interpreter starts.

find_python() {
    # Looking again at every event would be slow, and on macOS would open a dialog each time.
    [ "$event" != start ] && [ -O "$conversation/nopython" ] && return 1

    remembered=$python
    if [ -n "${CONTEXT_REFRESH_PYTHON-}" ]; then
        probe "$CONTEXT_REFRESH_PYTHON"
    else
        { [ -n "$python" ] && probe "$python"; } || probe python3 || probe python || probe py -3
    fi || {
        report_no_python
        return 1
    }
    [ -O "$conversation/nopython" ] && rm -f "$conversation/nopython"
    if [ "$python" != "$remembered" ] && make_folder "$state"; then
        { printf '%s\n%s\n' "${CONTEXT_REFRESH_PYTHON-}" "$python" >"$state/python.$$" &&
            mv -f "$state/python.$$" "$state/python"; } 2>/dev/null
    fi
    return 0
}

# From the root folder, so that a repository's .python-version has no say.
probe() {
    found=$(cd / && "$@" -I -S -X utf8 -c 'import os, sys
if sys.version_info >= (3, 9):
    sys.stdout.write(os.path.realpath(sys.executable).replace(os.sep, "/"))' 2>/dev/null </dev/null)
    [ -f "$found" ] && python=$found
}

make_folder() {
    { [ ! -e "$state" ] || [ -O "$state" ]; } && mkdir -p "$1" 2>/dev/null && [ -O "$state" ]
}

# One hook of an event speaks. If it can't note that it has, it does so only at the start.
report_no_python() {
    case $role in [2-5]) return ;; esac
    # Cursor, which runs Claude Code's hooks too, blocks a call at a reply that it doesn't know.
    [ "$event" = before_tool ] && return
    { make_folder "$conversation" && true >"$conversation/nopython"; } 2>/dev/null ||
        [ "$event" = start ] || return
    case $host in statusline | cursor) return ;; esac
    cause="no Python 3.9 or later was found"
    [ -n "${CONTEXT_REFRESH_PYTHON-}" ] && cause="CONTEXT_REFRESH_PYTHON is not a Python 3.9 or later"
    printf '{"systemMessage":"context-refresh is off: %s.\\nFix: %s"}\n' "$cause" \
        "install one, or set CONTEXT_REFRESH_PYTHON to its path; then start a new conversation"
}
