# The library that numatop preloads into a command. The top Makefile includes this.

TRACKER := $(BUILD)/libnumatop-tracker.so
TRACKER_SOURCES := $(wildcard tracker/*.c)

# It runs in other people's programs, so it gets no sanitizer, is always optimized, and brings its
# own unwinder. Without -fno-builtin the compiler would turn its calls into calls of itself.
$(TRACKER): $(TRACKER_SOURCES) tracker/tracker.h include/tracker/protocol.h tracker/tracker.mk
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -Iinclude $(CPPFLAGS) $(OWN_CFLAGS) \
		$(filter-out -fsanitize% -fprofile% --coverage -static%,$(CFLAGS) $(LDFLAGS)) \
		-O2 -fPIC -fno-builtin -fno-plt -falign-functions=64 -fvisibility=hidden -fasynchronous-unwind-tables -shared \
		-static-libgcc -Wl,-z,relro,-z,now,-z,noexecstack,-z,separate-code,--exclude-libs,ALL \
		-Wl,--wrap=_Unwind_Find_FDE \
		-o $@ $(TRACKER_SOURCES) -ldl
