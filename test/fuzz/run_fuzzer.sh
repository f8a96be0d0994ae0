#!/bin/bash
# run_fuzzer.sh PROGRAM CORPUS [LIBFUZZER_OPTION...], from the top of the source tree. It adds the
# seeds to the corpus. An input that fails is written beside that; PROGRAM FILE runs it again.
set -euo pipefail

export UBSAN_OPTIONS=print_stacktrace=1
mkdir -p "$2"
FUZZ_SEEDS=$2 "$1"
exec "$1" "$2" -artifact_prefix="$2-" -timeout=60 -close_fd_mask=3 -print_final_stats=1 "${@:3}"
