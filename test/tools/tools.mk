# Programs that tests run. test/test.mk includes this.

TOOLS := $(patsubst test/tools/%.c,$(BUILD)/bin/%,$(wildcard test/tools/*.c))

programs: $(TOOLS)

$(TOOLS): $(BUILD)/bin/%: $(BUILD)/obj/test/tools/%.o $(BUILD)/libnumatop.a
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(OWN_LDLIBS) -lcmocka

$(BUILD)/bin/made_up_recording: \
	$(addprefix $(BUILD)/obj/test/unit/support/,scene.o advice_scene.o fixture.o)

.PHONY: reference
reference: $(BUILD)/bin/write_reference
	$< >docs/reference.md
