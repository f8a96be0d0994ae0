# shellcheck shell=bash disable=SC2154
# What the host does for a running guest, through the directory that they share as $results.

# jq takes a second to start under emulation, so lib/scenario.sh sends its calls here.
# answer_jq_calls QUEUE_FD: each line of the queue is the prefix of one call's files.
answer_jq_calls() {
	local call arguments status

	while read -r -u "$1" call; do
		mapfile -d '' arguments <"$results/$call.arguments"
		status=0
		(cd "$results" && exec jq "${arguments[@]}" <"$call.input" >"$call.output" 2>"$call.errors") ||
			status=$?
		echo "$status" >"$results/$call.status"
	done
}

# How long QEMU's threads have waited for a CPU of the host, in milliseconds. The time that the
# host's own hypervisor took from an average CPU counts too.
# starved_ms QEMU_PID: sets REPLY.
starved_ms() {
	local file waited_ns stolen_ticks total_ns=0

	for file in /proc/"$1"/task/*/schedstat; do
		read -r _ waited_ns _ <"$file" && total_ns=$((total_ns + waited_ns))
	done 2>/dev/null
	read -r _ _ _ _ _ _ _ _ stolen_ticks _ </proc/stat
	: "${HOST_CPUS:=$(nproc)}" "${STOLEN_BEFORE:=$stolen_ticks}"
	REPLY=$((total_ns / 1000000 + (stolen_ticks - STOLEN_BEFORE) * 10 / HOST_CPUS))
}
