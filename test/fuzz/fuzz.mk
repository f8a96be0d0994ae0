# The fuzzers, and the tests of scarce memory and of limits. docs/dev/testing.md describes them.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZERS ?= $(patsubst test/fuzz/%_fuzzer.c,%,$(wildcard test/fuzz/*_fuzzer.c))

MORE_TESTS += test/fuzz/quick.sh test/fuzz/scarce_memory.sh test/fuzz/limits.sh
MORE_TEST_PROGRAMS += fuzzers $(BUILD)/bin/scarce_memory.so $(BUILD)/bin/large_file

.PHONY: fuzz faults fuzzers fuzzer-programs

fuzz:
	@dist/install-deps.sh build test fuzz
	@$(SUBMAKE) fuzzers
	@test/fuzz/long.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZERS)

# Every allocation, not only one for each call stack; and then memory that does not come back.
faults:
	@$(SUBMAKE) $(BUILD)/bin/numatop $(BUILD)/bin/spinner $(BUILD)/bin/scarce_memory.so
	@$(TEST_ENV) TEST_LIMIT_S=0 SCARCE_EVERY=1 test/run.sh test/fuzz/scarce_memory.sh
	@$(TEST_ENV) TEST_LIMIT_S=0 SCARCE_LASTS=1 test/run.sh test/fuzz/scarce_memory.sh

fuzzers:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='$(FUZZ_CFLAGS)' fuzzer-programs

fuzzer-programs: $(FUZZERS:%=$(BUILD)/fuzzers/%)

$(BUILD)/fuzzers/%: $(BUILD)/obj/test/fuzz/%_fuzzer.o $(BUILD)/obj/test/fuzz/fuzzer.o \
		$(BUILD)/libnumatop.a
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPS) -o $@ \
		$(filter %.o,$^) $(filter %.a,$^) $(OWN_LDLIBS)

DRAWING_FUZZERS := $(addprefix $(BUILD)/fuzzers/,recording perf_data screen)
$(DRAWING_FUZZERS): $(BUILD)/obj/test/fuzz/screen.o
$(DRAWING_FUZZERS): FUZZ_WRAPS := \
	$(foreach name,signals_open isatty waddnstr wmove rescue_arm rescue_disarm,-Xlinker --wrap=$(name))
$(BUILD)/fuzzers/recording $(BUILD)/fuzzers/perf_data: $(BUILD)/obj/test/fuzz/commands.o
$(BUILD)/fuzzers/recording: $(BUILD)/obj/test/fuzz/wire_mutator.o
$(BUILD)/fuzzers/perf_data $(BUILD)/fuzzers/records: \
	$(addprefix $(BUILD)/obj/test/unit/support/,perf_writer.o perf_records.o)

$(BUILD)/bin/scarce_memory.so: test/fuzz/scarce_memory.c
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -shared -o $@ $<

$(BUILD)/bin/large_file: $(BUILD)/obj/test/fuzz/large_file.o \
		$(addprefix $(BUILD)/obj/test/unit/support/,perf_writer.o perf_records.o) $(BUILD)/libnumatop.a
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS)
