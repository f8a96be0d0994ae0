# The benchmarks. test/test.mk includes this.

BENCHES := $(patsubst test/bench/%.c,$(BUILD)/bin/bench-%,$(wildcard test/bench/*.c))
PRELOADS := $(addprefix $(BUILD)/bin/,peer_events.so pass_through.so)

.PHONY: bench
bench:
	@dist/install-deps.sh build test bench
	@$(SUBMAKE) $(BUILD)/bin/numatop $(LOADS) $(BENCHES) $(PRELOADS)
	@for script in test/bench/*.sh; do $(TEST_ENV) $$script || exit; done

$(BUILD)/bin/bench-%: $(BUILD)/obj/test/bench/%.o $(BUILD)/libnumatop.a
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) -o $@ $(filter %.o,$^) $(BUILD)/libnumatop.a $(OWN_LDLIBS) $(WRAPS)

$(BUILD)/bin/bench-perf_data: $(addprefix $(BUILD)/obj/test/unit/support/,perf_writer.o perf_records.o)

$(BUILD)/bin/bench-churn $(BUILD)/bin/bench-seek: $(BUILD)/obj/test/bench/support/repeat.o

# Calls go on as they do in the tracker.
$(PRELOADS): $(BUILD)/bin/%.so: test/bench/support/%.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(OWN_CFLAGS) $(CFLAGS) -shared -fPIC -fno-plt -falign-functions=64 -o $@ $<

$(BUILD)/bin/bench-large: $(MAIN_OBJECT)
$(BUILD)/bin/bench-large: WRAPS = $(shell sed -n 's/^WRAP(\(.*\));/-Wl,--wrap=\1/p' test/bench/large.c)
