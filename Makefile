# `make` builds build/numatop and installs nothing. README.md lists the other targets.

VERSION := 3.0.0
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIBRARIES := numa ncursesw jansson
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers
# Lazy, because `make run` may have to install the libraries first.
OWN_CPPFLAGS = -D_GNU_SOURCE -DNUMATOP_VERSION='"$(VERSION)"' -Iinclude \
	$(filter -I%,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
OWN_CFLAGS := -std=gnu11 -pthread $(WARNINGS)
OWN_LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm
COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS)

SOURCES := $(sort $(wildcard common/*/*.c common/*/*/*.c x86/*.c arm64/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
MAIN_OBJECT := $(BUILD)/obj/common/cli/main.o

.PHONY: all run clean
all: $(BUILD)/numatop

$(BUILD)/numatop: $(OBJECTS)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS) $(LDLIBS)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

run:
	@dist/install-deps.sh build
	@$(MAKE) --no-print-directory all
	@$(BUILD)/numatop

clean:
	rm -rf $(BUILD)

include test/test.mk
-include $(OBJECTS:.o=.d)
