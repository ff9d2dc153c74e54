#!/bin/sh
# Profiles a command in a CI job. Copy it into your repository.
#
# usage: ci-profile.sh push COMMAND...    on the main branch: the profile becomes base.pb.gz
#        ci-profile.sh pull COMMAND...    elsewhere: it is compared with base.pb.gz, if there is one
#
# The status is 3 if a function grew by more than $FAIL_ABOVE percent of the base, and 4 if the command failed.
set -eu
role=$1
shift

# Runners differ in their counters, and all have the clock.
perfconv --record -e cpu-clock -o profile.pb.gz -o profile.html -- "$@"

if [ "$role" = push ]; then
    cp profile.pb.gz base.pb.gz
elif [ -f base.pb.gz ]; then
    status=0
    perfconv profile.pb.gz --base base.pb.gz --fail-above "${FAIL_ABOVE:-20}" -o changes.md -o changes.html ||
        status=$?
    if [ -n "${GITHUB_STEP_SUMMARY:-}" ] && [ -f changes.md ]; then
        cat changes.md >>"$GITHUB_STEP_SUMMARY"
    fi
    exit "$status"
else
    echo "There is no base.pb.gz yet, so nothing was compared." >&2
fi
