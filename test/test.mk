# The targets for tests and linters. The top Makefile includes this.

JOBS := $(shell nproc)
# The builds of tests and linters find a compiler that caches. docs/dev/testing.md describes it.
CACHING_PATH := $(CURDIR)/test/cache/bin:$$PATH
SUBMAKE := PATH="$(CACHING_PATH)" $(MAKE) --no-print-directory -s -j $(JOBS)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
WARNINGS_CHECK := PATH="$(CACHING_PATH)" BUILD=$(BUILD)/strict JOBS=$(JOBS) test/lint/warnings.sh

LOADS := $(patsubst test/load/%.c,$(BUILD)/bin/%,$(wildcard test/load/*.c))
UNIT_NAMES := $(patsubst test/unit/%.c,%,$(wildcard test/unit/*_test.c))
UNIT_SUPPORT := $(wildcard test/unit/support/*.c)
# Left to `make test`, so that `make check` takes under a minute.
SLOW_TESTS := $(addprefix test/cli/,advice.sh completion.sh faults.sh harmless.sh html.sh html_in_use.sh \
	objects.sh serve.sh stacks.sh storm.sh)
# A neighbour's page faults would use up the credit for sampling first touches.
LONE_TESTS := test/cli/objects.sh
QUICK_TESTS := test/unit/run.sh test/regress/cases.sh \
	$(filter-out $(SLOW_TESTS),$(wildcard test/tui/*.sh test/cli/*.sh))
TEST_ENV := PATH="$(abspath $(BUILD))/bin:$(CACHING_PATH)" \
	UNIT_TESTS="$(UNIT_NAMES:%=$(BUILD)/sanitized/unit/%)"
# What `make test` runs and builds beyond `make check`. A test/*/*.mk may append to them.
MORE_TESTS := $(filter-out $(LONE_TESTS),$(SLOW_TESTS)) test/cache/staleness.sh test/runner/verdicts.sh \
	$(wildcard test/install/*.sh test/shipped/*.sh)
MORE_TEST_PROGRAMS :=
# These start first, so that no core is idle while a long program ends. test/run.sh gives the times.
LONGEST_TESTS := $(addprefix test/,fuzz/scarce_memory.sh unit/run.sh fuzz/limits.sh \
	shipped/fleet.sh cli/html.sh cli/html_in_use.sh install/package.sh fuzz/quick.sh cli/faults.sh cli/storm.sh \
	cli/completion.sh install/clone.sh cli/accuracy.sh regress/cases.sh shipped/commands.sh \
	cli/serve.sh)
longest_first = $(filter $(1),$(LONGEST_TESTS)) $(filter-out $(LONGEST_TESTS),$(1))

OWN_FILES = $(shell find $(ARCHS) common dist include test tracker .ci -type f)
C_FILES = $(filter %.c %.cpp %.h,$(OWN_FILES))
# Only the kernel's own build can compile kernel code.
USER_C_FILES = $(filter-out test/lab/module/% test/lab/kernel/%,$(filter %.c,$(C_FILES)))
SCRIPTS = $(filter %.sh %.bash .ci/run dist/deb/p% test/lab/guest/%,$(OWN_FILES))

.PHONY: check regress regress-refresh test test-full lint warnings programs units tidy
.SECONDARY:

check:
	@$(SUBMAKE) programs
	@$(TEST_ENV) test/run.sh $(call longest_first,$(QUICK_TESTS))

regress regress-refresh:
	@$(SUBMAKE) $(BUILD)/bin/numatop
	@$(TEST_ENV) REGRESS_REFRESH=$(findstring refresh,$@) test/run.sh test/regress/cases.sh

test: LAB_OPTIONS :=
test-full: LAB_OPTIONS := --full
test test-full:
	@dist/install-deps.sh build test lab fuzz lint
	@$(SUBMAKE) programs $(MORE_TEST_PROGRAMS)
	@$(TEST_ENV) test/run.sh $(call longest_first,$(QUICK_TESTS) $(MORE_TESTS)) \
		--alone $(LONE_TESTS) -- test/lab/run.sh $(LAB_OPTIONS)

lint:
	@dist/install-deps.sh build test lint
	@clang-format --dry-run -Werror $(C_FILES)
	@JOBS=$(JOBS) test/lint/scripts.sh $(SCRIPTS)
	@mandoc -T lint numatop.8
	@test/lint/layers.sh
	@$(WARNINGS_CHECK) quick
	@$(SUBMAKE) tidy
	@echo "lint: clean"

warnings:
	@dist/install-deps.sh build lint lab
	@$(WARNINGS_CHECK) all

programs: $(BUILD)/bin/numatop $(LOADS)
	@$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' units

units: $(UNIT_NAMES:%=$(BUILD)/unit/%)

tidy:
	@JOBS=$(JOBS) test/lint/tidy.sh $(USER_C_FILES) -- $(OWN_CPPFLAGS) -Icommon -std=gnu11

$(BUILD)/bin/numatop: $(BUILD)/numatop
	@mkdir -p $(@D)
	ln -sf ../numatop $@

# Tests know what the workloads' instructions touch, and hardening would add to that.
$(LOADS): HARDENING_CFLAGS :=
$(BUILD)/bin/%: test/load/%.c $(wildcard test/load/*.h)
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $< -lnuma

$(BUILD)/libnumatop.a: $(filter-out $(MAIN_OBJECT),$(OBJECTS))
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/unit/%: $(BUILD)/obj/test/unit/%.o $(UNIT_SUPPORT:%.c=$(BUILD)/obj/%.o) $(BUILD)/libnumatop.a
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) -o $@ $^ $(OWN_LDLIBS) -lcmocka

# Unit tests may reach a layer's private headers.
$(BUILD)/obj/test/%.o: OWN_CPPFLAGS += -Icommon

include test/unit/samples/samples.mk $(wildcard test/*/*.mk)
-include $(wildcard $(BUILD)/obj/test/*/*.d $(BUILD)/obj/test/*/*/*.d)
