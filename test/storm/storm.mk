MORE_TESTS += test/storm/storm.sh
