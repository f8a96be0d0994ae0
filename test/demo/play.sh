#!/bin/bash
# play.sh NUMATOP: tells the three stories of `make demo`, each from a recording.
set -euo pipefail

numatop=$1
dist=$(dirname "$0")/../../dist

# tell FILE TEXT [OPTION...]
tell() {
	printf '\n%s\n\nPress Enter to play it, and Q when you have seen enough. ' "$2"
	read -r
	"$numatop" replay "$dist/$1" "${@:3}"
}

echo 'These three recordings are from an emulated machine with two nodes.'
tell demo-redis.rec '1. A misplaced service. Redis has its memory on node 1, and is then moved to node 0.
   Press ! to go to the finding, and A for its command. Later, that command is run.'
tell demo-array.rec '2. An array on the wrong node. A test program uses three, and one was filled elsewhere.
   Press A for the finding, or Enter and then F for the arrays and their first touch.' --from 1 --to 3
tell demo.rec '3. False sharing. Two threads of a test program write neighbouring variables.
   Press S for the cache line, and Enter for who writes where.' --from 29
echo 'docs/guide.md goes through all three.'
