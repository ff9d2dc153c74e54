#!/bin/sh
# Records the two profiles that would expose work that grows with something other than the samples.
# usage: extremes.sh DIR
set -eu
here=$(dirname "$(readlink -f "$0")")
mkdir -p "$1" && cd "$1"

# The service, linked with 300 more copies of itself that never run: about 500 MB of DWARF.
if [ ! -s big-dwarf.data ]; then
    g++ -std=c++17 -O2 -g -fno-omit-frame-pointer -fno-gnu-unique -c "$here/service.cpp" -o service.o
    # Without their groups and their global names, the linker cannot fold the copies into one.
    objcopy --wildcard --localize-symbol='*' --remove-section=.group service.o idle.o
    # shellcheck disable=SC2046 # a list of words
    g++ -pthread service.o $(yes idle.o | head -n 300) -o big-dwarf
    rm service.o idle.o
    perf record -q -e cpu-clock -F 2000 -g -o big-dwarf.data -- ./big-dwarf 3 >/dev/null
fi

if [ ! -s many-threads.data ]; then
    gcc -O2 -g -fno-omit-frame-pointer -pthread "$here/many_threads.c" -o many-threads
    perf record -q -e cpu-clock -F 10000 -g -m 2048 -o many-threads.data -- ./many-threads
fi
