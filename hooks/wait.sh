# shellcheck shell=sh disable=SC2154,SC2094
# A waiter: prints part $role of a delivery, if the leader left one. Opening a FIFO read-write
# first lets the read-only open through; a read then ends once no leader holds the FIFO.

take_ticket() {
    command exec 5<>"$relay/tickets" 6<"$relay/tickets" 5>&- && read -r _ <&6
}

wait_for_leaders() {
    command exec 5<>"$relay/gate" 7<"$relay/gate" 5>&- && read -r _ <&7
}

# A host that never closes stdin must not leave us hanging.
limited() {
    if [ -x /usr/bin/timeout ]; then /usr/bin/timeout 5 "$@"; else "$@"; fi
}

# With nowhere to hand parts over, each hook of a start event works its own out.
make_own_part() {
    [ "$event" = start ] && [ -r "$plugin/hooks/python.sh" ] || exit 0
    # shellcheck source=hooks/python.sh
    . "$plugin/hooks/python.sh"
    find_python && printf '%s' "$payload" |
        "$python" -I -S -X utf8 -c "$start" "$plugin/hooks" "" "$host" "$event" "$role" ""
    exit 0
}

has_fifos='' leader_is_done=''
[ -n "$relay" ] && [ -p "$relay/gate" ] && [ -p "$relay/tickets" ] && has_fifos=yes

# The quiet event, with no process started: our leader came and went, and no part has our number.
if [ -n "$has_fifos" ] && [ "$event" != start ] && take_ticket; then
    wait_for_leaders
    for part in "$relay"/*."$role"; do
        [ -s "$part" ] && leader_is_done=yes
    done
    [ -n "$leader_is_done" ] || exit 0
fi

if [ "$event" = start ]; then
    payload=$(limited cat && echo .) || exit 0
    payload=${payload%.}
    [ -n "$relay" ] || make_own_part
    key=$(printf '%s' "$payload" | cksum) || exit 0
else
    [ -n "$relay" ] && [ ! -e "$relay/nopython" ] && key=$(limited cksum) || exit 0
fi
stem=$relay/${key%%[!0-9]*}

tries=0
while :; do
    [ -p "$relay/gate" ] && wait_for_leaders
    if [ -s "$stem.$role" ]; then
        cat "$stem.$role" && true >"$stem.$role"
        exit 0
    fi
    [ -n "$leader_is_done" ] && exit 0
    # An emptied part is left from an equal payload, whose done file says nothing of this one.
    [ -e "$stem.done" ] && [ ! -e "$stem.$role" ] && exit 0
    [ -e "$relay/nopython" ] && [ $tries -ge 4 ] && exit 0
    tries=$((tries + 1))
    # With a gate we wait only for the leader to start; without one, for it to finish.
    [ $tries -gt 110 ] || { [ $tries -gt 18 ] && [ -p "$relay/gate" ]; } && make_own_part
    if [ $tries -le 4 ]; then sleep 0.005; else sleep 0.05; fi
done
