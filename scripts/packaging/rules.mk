# `make install`, `make uninstall` and `make deb`. See docs/install.md.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

.PHONY: install uninstall deb
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: all $(CLIENT_LIB)
	@scripts/packaging/install $@ $(BUILD) $(notdir $(PROGRAMS))

deb:
	@scripts/install-packages build deb
	@$(MAKE) $(PARALLEL) all
	@scripts/packaging/deb $(BUILD) $(notdir $(PROGRAMS))
