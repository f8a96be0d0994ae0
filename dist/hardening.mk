# The hardening flags. The top Makefile includes this.

# $(call accepted,FLAG) is FLAG if $(CC) has it for its target.
accepted = $(shell $(CC) $(CFLAGS) -Werror $(1) -S -x c /dev/null -o /dev/null 2>/dev/null && \
	echo $(1))

# Fortifying needs the optimizer, hides calls from the sanitizers, and must not redefine a level
# that the user or the distribution's compiler has chosen.
CAN_FORTIFY := $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS))$(findstring \
	-fsanitize=,$(CC) $(CFLAGS)),,$(shell echo __OPTIMIZE__ _FORTIFY_SOURCE | \
	$(CC) $(CPPFLAGS) $(CFLAGS) -E -P -x c - 2>/dev/null | grep -x '1 _FORTIFY_SOURCE'))

HARDENING_CFLAGS := -fPIE -fstack-protector-strong $(call accepted,-fstack-clash-protection) \
	$(if $(CAN_FORTIFY),-D_FORTIFY_SOURCE=2)
HARDENING_LDFLAGS := -pie -Wl,-z,relro,-z,now,-z,noexecstack
