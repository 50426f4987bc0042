# shellcheck shell=sh disable=SC2154
# Sourced by a hook's own shell, with $plugin set and these arguments: HOST EVENT ROLE.
# ROLE 1 leads: it runs Python, which prints the first part of a delivery. Roles 2 to 5 wait
# for it and print the later parts. Any other role runs Python with no waiters beside it.
# Exit status 2 would block the user's prompt, so every way out is an explicit `exit 0`.
# docs/architecture.md explains the protocol; ledger/relay.py is its other half.

case ${CONTEXT_REFRESH_DISABLE:-0} in 0 | false | no | off) ;; *) exit 0 ;; esac
host=$1 event=$2 role=$3 python='' asked_for=none
umask 077

temp=${TMPDIR:-/tmp}
[ "${OS-}" = Windows_NT ] && temp=${TMPDIR:-${TEMP:-/tmp}}
state=${CONTEXT_REFRESH_STATE_DIR:-$temp/context-refresh-${USER:-${USERNAME:-user}}}
case $state in /* | ?:*) ;; *) state=$HOME/${state#"~/"} ;; esac # never inside the project
case ${CLAUDE_CODE_SESSION_ID-} in
'' | *[!A-Za-z0-9-]*) relay=$state/relay/shared ;;
*) relay=$state/relay/$CLAUDE_CODE_SESSION_ID ;;
esac
[ -d "$relay" ] || { [ -e "$state" ] && [ ! -O "$state" ]; } || mkdir -p "$relay" 2>/dev/null
[ -O "$state" ] && [ -O "$relay" ] && [ -w "$relay" ] || relay=

case $role in
[2-5])
    # shellcheck source=hooks/wait.sh
    [ -r "$plugin/hooks/wait.sh" ] && . "$plugin/hooks/wait.sh"
    exit 0
    ;;
1)
    # Python inherits both FIFOs and so holds them until it ends. Git Bash's mean nothing to it.
    if [ -n "$relay" ] && [ "${OS-}" != Windows_NT ]; then
        [ -p "$relay/tickets" ] || mkfifo "$relay/gate" "$relay/tickets" 2>/dev/null
        [ -p "$relay/gate" ] && [ -p "$relay/tickets" ] &&
            command exec 3<>"$relay/gate" 4<>"$relay/tickets" && printf '\n\n\n\n' >&4
    fi
    ;;
guard)
    [ -n "$relay" ] && [ "${relay##*/}" != shared ] && [ -e "$relay/unguarded" ] && exit 0
    ;;
esac
parts=
[ "$role" = 1 ] && parts=$relay

# shellcheck source=hooks/python.sh
[ -r "$plugin/hooks/python.sh" ] && . "$plugin/hooks/python.sh" && find_python &&
    exec "$python" -I -S -X utf8 -c "$start" "$plugin/hooks" "${relay:+$state/cache/bytecode}" \
        "$host" "$event" 1 "$parts"
exit 0
