#!/bin/bash
# How fast samples are decoded and summed, and how fast window 8 reads a sparse mapping.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_samples_and_page_ranges() {
	bench-samples | sed 's/^/measured: /'
}

run_tests "$@"
