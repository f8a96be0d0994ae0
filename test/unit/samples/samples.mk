# The programs whose names the symbols tests look up. They are never sanitized or optimized.

SAMPLES := $(BUILD)/unit/samples
SAMPLE_CC = $(CC) -D_GNU_SOURCE -g -O0 $(WARNINGS)
OBJCOPY ?= objcopy

TARGETS := pie fixed dwarf4 split $(if $(shell command -v ld.lld),lld)
FLAGS_fixed := -fno-PIE -no-pie
FLAGS_dwarf4 := -gdwarf-4 -gz
FLAGS_split := -gsplit-dwarf
FLAGS_lld := -fPIE -pie -fuse-ld=lld
# The tests know these ids.
FLAGS_pie := -fPIE -pie -Wl,--build-id=0x3333333333333333
FLAGS_first := -Wl,--build-id=0x1111111111111111
FLAGS_other := -Wl,--build-id=0x2222222222222222

units: $(addprefix $(SAMPLES)/,$(TARGETS:%=target-%) mangled first.so other.so stripped.so \
	first.debug other.debug stripped target.debug)

$(SAMPLES)/target-%: test/unit/samples/target.c test/unit/samples/sequences.s \
		test/unit/samples/samples.mk
	@mkdir -p $(@D)
	$(SAMPLE_CC) $(FLAGS_$*) -o $@ $(filter %.c %.s,$^) -ldl

$(SAMPLES)/mangled: test/unit/samples/mangled.cpp
	@mkdir -p $(@D)
	$(CXX) -g -O0 -o $@ $<

$(SAMPLES)/stripped: $(SAMPLES)/target-pie
	$(OBJCOPY) --strip-all $< $@

$(SAMPLES)/target.debug: $(SAMPLES)/target-pie
	$(OBJCOPY) --only-keep-debug $< $@

$(SAMPLES)/stripped.so: $(SAMPLES)/first.so
	$(OBJCOPY) --strip-all $< $@

$(SAMPLES)/%.so: test/unit/samples/plugin.c test/unit/samples/samples.mk
	@mkdir -p $(@D)
	$(SAMPLE_CC) $(FLAGS_$*) -DHIDDEN=$*_hidden -fPIC -shared -o $@ $<

$(SAMPLES)/%.debug: $(SAMPLES)/%.so
	$(OBJCOPY) --only-keep-debug --compress-debug-sections $< $@
