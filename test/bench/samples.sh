#!/bin/bash
# How fast samples are decoded and summed, and how fast window 8 reads a sparse mapping.
# shellcheck source=../cli/support/support.sh
. "$(dirname "$0")/../cli/support/support.sh"

test_samples_and_page_ranges() {
	bench-samples | sed 's/^/measured: /'
}

run_tests "$@"
