# `make` builds build/numatop and installs nothing. README.md lists the other targets.

VERSION := 3.0.0
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

COMPAT := -idirafter dist/compat
# $(call links,HEADER,FUNCTION,LIBRARY) is "yes" if $(CC), which may cross-compile, finds them.
links = $(shell echo 'int main(void) { return *(volatile char *)$(2); }' | \
	$(CC) $(COMPAT) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -w -include $(1) -x c - -o /dev/null $(3) \
	2>/dev/null && echo yes)
# These are optional. `make WITH_LIBDW=`, for example, leaves one out.
WITH_LIBDW := $(call links,elfutils/libdw.h,dwarf_next_lines,-ldw)
WITH_LIBIBERTY := $(call links,libiberty/demangle.h,rust_demangle_callback,-liberty)
WITH_LZMA := $(call links,lzma.h,lzma_stream_buffer_decode,-llzma)
WITH_ZYDIS := $(call links,Zydis/Zydis.h,ZydisDecoderDecodeOperands,-lZydis)
WITH_MICROHTTPD := $(call links,microhttpd.h,MHD_start_daemon,-lmicrohttpd)
FEATURE_FLAGS := $(if $(WITH_LIBDW),-DHAVE_LIBDW) $(if $(WITH_LIBIBERTY),-DHAVE_LIBIBERTY) \
	$(if $(WITH_LZMA),-DHAVE_LZMA) $(if $(WITH_ZYDIS),-DHAVE_ZYDIS) $(if $(WITH_MICROHTTPD),-DHAVE_MICROHTTPD)
FEATURE_STAMP := $(BUILD)/feature-flags

LIBRARIES := numa ncursesw jansson libelf libzstd
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers
# Lazy, because `make run` may have to install the libraries first.
OWN_CPPFLAGS = -D_GNU_SOURCE -DNUMATOP_VERSION='"$(VERSION)"' $(FEATURE_FLAGS) -Iinclude \
	$(COMPAT) $(filter -I%,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
# GCC's vectorizer would read two fields of a sample at once, just after they are written, and stall.
OWN_CFLAGS := -std=gnu11 -pthread -fno-tree-slp-vectorize $(WARNINGS)
# libmicrohttpd and libdebuginfod are not linked, but loaded when they are needed.
OWN_LDLIBS = $(if $(WITH_LIBDW),-ldw) $(if $(WITH_LIBIBERTY),-liberty) $(if $(WITH_ZYDIS),-lZydis) \
	$(if $(WITH_LZMA),-llzma) $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -ldl -lm
include dist/hardening.mk
# The user's flags come last, and so win.
COMPILE = $(CC) $(OWN_CPPFLAGS) $(HARDENING_CFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS)

ARCHS := $(patsubst %/arch.c,%,$(wildcard */arch.c))
SOURCES := $(sort $(wildcard common/*/*.c common/*/*/*.c $(ARCHS:%=%/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
MAIN_OBJECT := $(BUILD)/obj/common/cli/main.o

.PHONY: all run demo clean FORCE
all: $(BUILD)/numatop

include tracker/tracker.mk

$(BUILD)/numatop: $(OBJECTS) | $(TRACKER)
	$(CC) $(OWN_CFLAGS) $(HARDENING_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS) $(LDLIBS)

$(BUILD)/obj/%.o: %.c Makefile dist/hardening.mk
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/obj/common/output/html/assets.o: $(wildcard common/output/html/page.*)

# A library that is installed later takes effect without `make clean`.
$(OBJECTS): $(FEATURE_STAMP)
$(FEATURE_STAMP): FORCE
	@mkdir -p $(@D)
	@[ -f $@ ] && [ "$$(cat $@)" = '$(FEATURE_FLAGS)' ] || echo '$(FEATURE_FLAGS)' >$@

demo: LAUNCHER := test/demo/play.sh
run: LAUNCHER :=
run demo:
	@dist/install-deps.sh build
	@$(MAKE) --no-print-directory all
	@$(LAUNCHER) $(BUILD)/numatop

clean:
	rm -rf $(BUILD)

include dist/dist.mk test/test.mk
-include $(OBJECTS:.o=.d)
