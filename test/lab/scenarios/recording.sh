#!/bin/bash
# A recording has everything that the live run showed.
source "$(dirname "$0")/../lib/scenario.sh"

test_the_replay_has_the_same_bytes() {
	local views

	views=$(all_views)
	start labload -c 1 -b 0 -r 25
	start labshare false -p -b 0
	numatop report --view "$views" --format json --interval 1 -n 2 --record live.rec >live
	numatop report --view "$views" --format json -i live.rec >replayed
	cmp live replayed || fail "$(diff <(jq . live) <(jq . replayed) | head -n 40)"
	expect_json live '.[-1].functions | any(.symbol == "load_remote")' --slurp
}

run_tests "$@"
