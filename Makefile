# Builds the product under $(BUILD). The files included at the end install, test and lint it.
BUILD ?= build
OPT ?= -O2
SANITIZE ?=
PKG_CONFIG ?= pkg-config

# libuv 1.44 brought uv_available_parallelism. glibc 2.34 brought the newest of the C library's
# calls that we use, posix_spawn_file_actions_addclosefrom_np.
PACKAGES := 'libuv >= 1.44' 'libcjson >= 1.7.13' libxxhash
LEAST_GLIBC := 2.34
PACKAGE_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null)
UV_LIBS := $(shell $(PKG_CONFIG) --libs libuv 2>/dev/null)
CJSON_LIBS := $(shell $(PKG_CONFIG) --libs libcjson 2>/dev/null)

# Every object can go into a shared library, and calls within a file may still be inlined.
PIC := -fPIC -fno-semantic-interposition
# Debian's hardening, with immediate binding. The checked functions of _FORTIFY_SOURCE would hide
# accesses from a sanitizer, and the user's own level wins.
FORTIFY := $(if $(SANITIZE)$(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
HARDENING := -fstack-protector-strong -Werror=format-security $(FORTIFY)
LINK_HARDENING := -Wl,-z,relro,-z,now

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            -Wformat=2 -Wundef -Wwrite-strings -Wno-missing-field-initializers
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. $(PACKAGE_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = $(LANGUAGE) $(WARNINGS) $(OPT) -g -pthread $(PIC) $(HARDENING) $(SANITIZE) $(CFLAGS)
ALL_LDFLAGS = $(OPT) -pthread $(LINK_HARDENING) $(SANITIZE) $(LDFLAGS) -Wl,--as-needed
LINK = $(CC) -pie $(ALL_LDFLAGS) -o $@ $^

# The project's own files in the folders $(1) that pass find's test $(2).
files = $(sort $(shell find $(1) -name node_modules -prune -o \( $(2) \) -print 2>/dev/null))
sources = $(call files,$(1),-name '*.c')
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))

COMPILER_LIB := $(BUILD)/lib/libbufd.a
CLIENT_LIB := $(BUILD)/lib/libbufd-client.a
EMBED_LIB := $(BUILD)/lib/libbufd-embed.a
OPT_LIB := $(BUILD)/lib/libbufd-opt.a
# The number rises when a public function or struct changes, even by a field at its end.
SHARED_LIBS := $(BUILD)/lib/libbufd-client.so.0 $(BUILD)/lib/libbufd-embed.so.0
PROGRAMS := $(BUILD)/bin/bufd $(BUILD)/bin/bufd-opt $(BUILD)/bin/bufd-lsp

.PHONY: all demo clean check-dependencies
.SECONDARY:
.DELETE_ON_ERROR:
all: $(PROGRAMS) $(EMBED_LIB) $(SHARED_LIBS)

check-dependencies:
	@$(PKG_CONFIG) --print-errors --exists $(PACKAGES) || \
	  { echo "bufd needs pkg-config and $(PACKAGES); on Debian, run scripts/install-packages build" >&2; exit 1; }
	@printf '#include <features.h>\n#if !__GLIBC_PREREQ(%s, %s)\n#error\n#endif\n' $(subst ., ,$(LEAST_GLIBC)) | \
	  $(CC) $(CPPFLAGS) -E - >/dev/null || { echo "bufd needs glibc $(LEAST_GLIBC) or later" >&2; exit 1; }

# An object that was compiled with earlier flags may not fit in a shared library.
$(BUILD)/obj/%.o: %.c Makefile | check-dependencies
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

# The page of --report. Its file page.css becomes the array embedded_page_css, and so on.
PAGE_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(wildcard clients/opt/report/*.html clients/opt/report/*.css))
$(PAGE_OBJECTS): $(BUILD)/obj/%.o: %
	@mkdir -p $(@D)
	@{ echo 'const unsigned char embedded_$(subst .,_,$(<F))[] = {'; \
	  od -An -v -tu1 $< | sed 's/[0-9]\+/&,/g'; echo '0};'; } >$(@:.o=.c)
	$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

# See protocol/wire/version.h.
$(BUILD)/obj/build_id.o: $(call objects,core protocol server clients/bufd)
	@printf 'const char bufd_build_id[] = "%.16s";\n' "$$(cat $^ | sha256sum)" >$(@:.o=.c)
	$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

# The compiler with only its public name left global, so that no other can clash with a program's.
$(BUILD)/obj/embed.o: $(COMPILER_LIB)
	$(LD) -r -u bufd_run -o $@ $<
	objcopy --keep-global-symbol=bufd_run $@

$(EMBED_LIB): $(BUILD)/obj/embed.o
$(COMPILER_LIB): $(call objects,core protocol)
$(CLIENT_LIB): $(call objects,clients/lib protocol/wire/address.c protocol/wire/token.c) $(BUILD)/obj/build_id.o
$(OPT_LIB): $(filter-out %/opt/main.o,$(call objects,clients/opt clients/common)) $(PAGE_OBJECTS)
$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) rcs $@ $^

# A shared library exports the functions that its public header declares, and no other name.
$(BUILD)/obj/client.map: clients/lib/bufd_client.h
$(BUILD)/obj/embed.map: protocol/bufd.h
$(BUILD)/obj/%.map:
	@mkdir -p $(@D)
	@{ echo '{ global:'; sed -nE 's/^[A-Za-z].*[ *](bufd_[a-z_]+)\(.*/\1;/p' $^; echo 'local: *; };'; } >$@

$(SHARED_LIBS): $(BUILD)/lib/libbufd-%.so.0: $(BUILD)/lib/libbufd-%.a $(BUILD)/obj/%.map
	$(CC) -shared $(ALL_LDFLAGS) -Wl,-soname,$(@F),--version-script=$(lastword $^) -o $@ \
	  -Wl,--whole-archive $< -Wl,--no-whole-archive $(CJSON_LIBS) -lm

$(BUILD)/bin/bufd: $(call objects,server clients/bufd clients/common) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) $(UV_LIBS) $(CJSON_LIBS) -lm

# Starting takes most of a small job's time, so it calls nothing that would load libm.
$(BUILD)/bin/bufd-opt: $(BUILD)/obj/clients/opt/main.o $(OPT_LIB) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) $(CJSON_LIBS)

$(BUILD)/bin/bufd-lsp: $(call objects,clients/lsp) $(OPT_LIB) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) $(CJSON_LIBS) -lm

# A target for people first installs what it needs, and then builds on every core unless -j says
# otherwise.
PARALLEL = --no-print-directory --silent --output-sync $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

demo:
	@scripts/install-packages build
	@echo "Building $(PROGRAMS)"
	@$(MAKE) $(PARALLEL) all
	$(BUILD)/bin/bufd-opt --outline-and-bufferize --stats docs/examples/network.mlir
	$(BUILD)/bin/bufd status

include scripts/packaging/rules.mk clients/vscode/rules.mk tests/rules.mk scripts/lint.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
