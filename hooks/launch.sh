# shellcheck shell=sh disable=SC2154
# Starts a hook's Python. Sourced by the hook's own shell, with $plugin set and these arguments:
# HOST EVENT ROLE. ROLE is the hook's number among its event's five, or else a word.
# `sh` may be bash 3.2, so this keeps to the plainest shell. launch.ps1 does the same in PowerShell.
# Exit status 2 would block the user's prompt, so every way out is an explicit `exit 0`.

case ${CONTEXT_REFRESH_DISABLE:-0} in 0 | false | no | off) ;; *) exit 0 ;; esac
host=$1 event=$2 role=$3 python='' asked_for='' bytecode=''
case $event.$role in after_tools.[2-5]) exit 0 ;; esac # a host may still have 0.1's five hooks
[ -r "$plugin/hooks/entry.py" ] || exit 0
umask 077

temp=${TMPDIR:-/tmp}
[ "${OS-}" = Windows_NT ] && temp=${TMPDIR:-${TEMP:-/tmp}}
state=${CONTEXT_REFRESH_STATE_DIR:-$temp/context-refresh-${USER:-${USERNAME:-user}}}
case $state in /* | ?:* | \\\\*) ;; *) state=$HOME/${state#"~/"} ;; esac # never inside the project
case ${CLAUDE_CODE_SESSION_ID-} in
'' | *[!A-Za-z0-9-]*) conversation=$state/conversations/shared ;;
*) conversation=$state/conversations/$CLAUDE_CODE_SESSION_ID ;;
esac
[ "$host" = statusline ] && conversation=$state/conversations/statusline

# A prompt's spare hook wakes if the rules have changed, since they may now need more parts.
is_idle() {
    [ -e "$conversation/idle.$event.$role" ] || return 1
    [ "$event" = prompt ] && [ -r "$conversation/watched" ] || return 0
    # shellcheck disable=SC2094,SC3013
    while IFS= read -r file; do
        [ "$file" -nt "$conversation/watched" ] && return 1
    done <"$conversation/watched"
    [ -e "$conversation/idle.$event.$role" ] # the first hook may have seen the change meanwhile
}

# In a shared temp folder, another user could have put these files there.
if [ -O "$state" ]; then
    is_idle && exit 0
    if [ -O "$state/python" ] && [ -r "$state/python" ]; then
        { IFS= read -r asked_for && IFS= read -r python; } <"$state/python"
        [ "$asked_for" = "${CONTEXT_REFRESH_PYTHON-}" ] || python=''
    fi
    [ -w "$plugin" ] || bytecode=$state/cache/bytecode
fi

if [ "$event" = start ] || [ ! -x "$python" ]; then
    [ -r "$plugin/hooks/python.sh" ] || exit 0
    # shellcheck source=hooks/python.sh
    . "$plugin/hooks/python.sh"
    find_python || exit 0
fi

# Imported rather than run, since a script is compiled anew every time.
exec "$python" -I -S -X utf8 -X "pycache_prefix=$bytecode" \
    -c 'import sys; sys.path.append(sys.argv.pop(1)); import entry' \
    "$plugin/hooks" "$host" "$event" "$role"
