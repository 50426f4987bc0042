# shellcheck shell=sh disable=SC2154,SC2034
# Finds a Python of 3.9 or later, and remembers its real path: a pyenv-style shim costs
# five interpreter starts.

# Imported rather than run, since a script is compiled anew every time.
start='import sys; sys.path.append(sys.argv.pop(1)); import entry'

find_python() {
    [ -r "$plugin/hooks/entry.py" ] || return 1
    if [ -n "$relay" ] && [ -O "$state/python" ]; then
        { IFS= read -r asked_for && IFS= read -r python; } <"$state/python"
        [ "$asked_for" = "${CONTEXT_REFRESH_PYTHON-}" ] && [ -x "$python" ] && [ "$event" != start ] &&
            return 0
    fi
    # Looking again at every event would be slow, and on macOS would open a dialog each time.
    [ "$event" != start ] && [ -n "$relay" ] && [ -e "$relay/nopython" ] && return 1

    if [ -n "${CONTEXT_REFRESH_PYTHON-}" ]; then
        probe "$CONTEXT_REFRESH_PYTHON"
    else
        { [ -z "$asked_for" ] && probe "$python"; } || probe python3 || probe python || probe py -3
    fi || {
        report_no_python
        return 1
    }
    [ -n "$relay" ] || return 0
    [ -e "$relay/nopython" ] && rm -f "$relay/nopython"
    { printf '%s\n%s\n' "${CONTEXT_REFRESH_PYTHON-}" "$python" >"$state/python.$$" &&
        mv -f "$state/python.$$" "$state/python"; } 2>/dev/null
    return 0
}

# From the root folder, so that a repository's .python-version has no say.
probe() {
    found=$(cd / && "$@" -I -S -X utf8 -c 'import os, sys
if sys.version_info >= (3, 9):
    sys.stdout.write(os.path.realpath(sys.executable).replace(os.sep, "/"))' 2>/dev/null </dev/null)
    [ -f "$found" ] && python=$found
}

report_no_python() {
    [ -n "$relay" ] && { true >"$relay/nopython"; } 2>/dev/null
    case $role in [2-5]) return ;; esac
    [ "$event" = start ] || [ -n "$relay" ] || return
    cause="no Python 3.9 or later was found"
    [ -n "${CONTEXT_REFRESH_PYTHON-}" ] && cause="CONTEXT_REFRESH_PYTHON is not a Python 3.9 or later"
    printf '{"systemMessage":"context-refresh is off: %s.\\nFix: %s"}\n' "$cause" \
        "install one, or set CONTEXT_REFRESH_PYTHON to its path; then start a new conversation"
}
