# Installing and packaging. The top Makefile includes this, and docs/install.md describes it.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/numatop
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system

PLACES := DESTDIR BINDIR DATADIR MANDIR DOCDIR BASHDIR ZSHDIR UNITDIR
quote = '$(subst ','\'',$(1))'
TARBALL := $(BUILD)/numatop-$(VERSION).tar.gz

.PHONY: install uninstall dist deb

install: $(BUILD)/numatop
install uninstall:
	@$(foreach place,$(PLACES),$(place)=$(call quote,$($(place)))) \
		dist/install.sh $@ $(BUILD)/numatop

dist:
	@[ -e .git ] || { echo "make dist needs a git checkout" >&2; false; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out." >&2
	@mkdir -p $(BUILD)
	git -c tar.umask=022 archive --prefix=numatop-$(VERSION)/ -o $(TARBALL) HEAD

deb: $(BUILD)/numatop
	@dist/deb/build.sh $< $(VERSION) $(BUILD)
