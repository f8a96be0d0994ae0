# The tests of what is shipped beside the program. They need more than `make check` may ask for.

MORE_TESTS += $(wildcard test/shipped/*.sh)
