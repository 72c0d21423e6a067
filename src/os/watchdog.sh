#!/bin/sh
# Leads a process group. Once standard input closes, kills the group and what has left it:
# the descendants of its members, and each process whose environment holds the mark $1.

# Prints each process's id, parent and group. Linux need not have ps, and macOS has no /proc.
processes() {
    if [ ! -d /proc/self ]; then
        ps -A -o pid= -o ppid= -o pgid=
        return
    fi
    for dir in /proc/[0-9]*; do
        read -r stat <"$dir/stat" || continue
        # After the name come the state, the parent and the group.
        echo "${dir#/proc/} ${stat##*) ? }"
    done
}

# Prints the ids of the processes that have the mark, each between slashes.
marked() {
    if [ -d /proc/self ]; then
        grep -lF -e "$mark" /proc/[0-9]*/environ
    else
        # shellcheck disable=SC2009 # pgrep does not look at the environment
        ps axeww -o pid= -o command= | grep -F -e "$mark" | while read -r pid _; do echo "/$pid/"; done
    fi
}

# Stops those of the processes on standard input that are ours, and adds them to $caught. $1 lists the marked ones.
stop_more() {
    while read -r pid parent group _; do
        case " $$$caught" in *" $pid "*) continue ;; esac
        if [ "$group" != $$ ]; then
            case "$caught$1" in *" $parent "* | *"/$pid/"*) ;; *) continue ;; esac
        fi
        kill -s STOP "$pid" && caught="$caught$pid "
    done
}

trap '' HUP INT TERM TTIN TTOU
read -r _
mark=$1
caught=' '
# Each process found is stopped first and killed only at the end, so that it starts nothing new
# and its children can still be found by their parent. Repeat until a pass finds no more.
while [ "$caught" != "${before-}" ]; do
    before=$caught
    with_mark=$(marked)
    all=$(processes)
    # Not a pipe, which would run the loop in a subshell of the group.
    stop_more "$with_mark" <<END
$all
END
done
# shellcheck disable=SC2086
kill -s KILL $caught 0
