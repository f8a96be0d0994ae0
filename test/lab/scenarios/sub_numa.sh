#!/bin/bash
# Sapphire Rapids with two nodes in each socket.
source "$(dirname "$0")/../lib/scenario.sh"

test_the_other_node_of_the_socket_is_remote() {
	report_json --view processes,nodes -- labload -c 0 -b 400 -r 25 -N 1 -n cluster
	expect_loads cluster 100000 300000 0
	expect_json report '[.nodes[].socket] == [0, 0, 1, 1]'
}

test_the_other_socket_is_remote() {
	report_json -- labload -c 0 -b 400 -r 25 -N 2 -n socket
	expect_loads socket 100000 300000 0
}

run_tests "$@"
