#!/bin/sh
# Leads a process group. Once standard input closes, kills the group and what has left it:
# the descendants of its members, and each process whose environment holds the mark $1.
# Without /proc it kills the group alone.

trap '' HUP INT TERM TTIN TTOU
read -r _
mark=$1
caught=' '
# Each process found is stopped first and killed only at the end, so that it starts nothing new
# and its children can still be found by their parent. Repeat until a pass finds no more.
while [ "$caught" != "${before-}" ]; do
    before=$caught
    marked=$(grep -lF -e "$mark" /proc/[0-9]*/environ)
    for dir in /proc/[0-9]*; do
        pid=${dir#/proc/}
        case " $$$caught" in *" $pid "*) continue ;; esac
        read -r stat <"$dir/stat" || continue
        # After the name come the state, the parent and the group.
        stat=${stat##*) ? }
        parent=${stat%% *}
        stat=${stat#* }
        if [ "${stat%% *}" != $$ ]; then
            case "$caught$marked" in *" $parent "* | *"$dir/"*) ;; *) continue ;; esac
        fi
        kill -s STOP "$pid" && caught="$caught$pid "
    done
done
# shellcheck disable=SC2086
kill -s KILL $caught 0
