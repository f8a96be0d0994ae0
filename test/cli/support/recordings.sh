# shellcheck shell=bash
# What the tests of writing and of reading recordings share.
# shellcheck source=../../lib/host.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lib/host.sh"

export GOOD=$RECORDINGS/zen4.rec WORSE=$RECORDINGS/zen4-worse.rec

# ends_of FILE [OPTION...]: the end of each interval. Warnings are left in the file `warnings`.
ends_of() {
	numatop report -i "$@" --format json 2>warnings | jq -r .time
}
