# The benchmarks. test/test.mk includes this.

BENCHES := $(patsubst test/bench/%.c,$(BUILD)/bin/bench-%,$(wildcard test/bench/*.c))

.PHONY: bench
bench:
	@dist/install-deps.sh build test bench
	@$(SUBMAKE) $(BUILD)/bin/numatop $(LOADS) $(BENCHES) $(BUILD)/bin/peer_events.so
	@for script in test/bench/*.sh; do $(TEST_ENV) $$script || exit; done

$(BUILD)/bin/bench-%: $(BUILD)/obj/test/bench/%.o $(BUILD)/libnumatop.a
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) -o $@ $(filter %.o,$^) $(BUILD)/libnumatop.a $(OWN_LDLIBS) $(WRAPS)

$(BUILD)/bin/bench-perf_data: $(addprefix $(BUILD)/obj/test/unit/support/,perf_writer.o perf_records.o)

$(BUILD)/bin/bench-churn $(BUILD)/bin/bench-seek: $(BUILD)/obj/test/bench/support/repeat.o

$(BUILD)/bin/peer_events.so: test/bench/support/peer_events.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(OWN_CFLAGS) $(CFLAGS) -shared -fPIC -o $@ $<

$(BUILD)/bin/bench-large: $(MAIN_OBJECT)
$(BUILD)/bin/bench-large: WRAPS = $(shell sed -n 's/^WRAP(\(.*\));/-Wl,--wrap=\1/p' test/bench/large.c)
