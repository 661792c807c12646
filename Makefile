# Builds the product under $(BUILD). The files included at the end install, test and lint it.
BUILD ?= build
OPT ?= -O2
SANITIZE ?=

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            -Wformat=2 -Wundef -Wwrite-strings -Wno-missing-field-initializers
LANGUAGE := -std=c11 -D_GNU_SOURCE -I.
ALL_CFLAGS = $(LANGUAGE) $(WARNINGS) $(OPT) -g -pthread $(SANITIZE) $(CFLAGS)
LINK = $(CC) $(OPT) -pthread $(SANITIZE) $(LDFLAGS) -Wl,--as-needed -o $@ $^

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))

COMPILER_LIB := $(BUILD)/lib/libbufd.a
CLIENT_LIB := $(BUILD)/lib/libbufd-client.a
EMBED_LIB := $(BUILD)/lib/libbufd-embed.a
OPT_LIB := $(BUILD)/lib/libbufd-opt.a
PROGRAMS := $(BUILD)/bin/bufd $(BUILD)/bin/bufd-opt $(BUILD)/bin/bufd-lsp

.PHONY: all demo clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(PROGRAMS) $(EMBED_LIB)

$(BUILD)/obj/%.o: %.c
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

$(BUILD)/bin/bufd: $(call objects,server clients/bufd clients/common) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -luv -lcjson -lm

# Starting takes most of a small job's time. So, like a C compiler, it has a fixed address, which
# spares it the relocation of every op's row; and it calls nothing that would load libm.
$(BUILD)/bin/bufd-opt: $(BUILD)/obj/clients/opt/main.o $(OPT_LIB) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -no-pie -lcjson

$(BUILD)/bin/bufd-lsp: $(call objects,clients/lsp) $(OPT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm

# A target for people first installs what it needs, and then builds on every core unless -j says
# otherwise.
PARALLEL = --no-print-directory --silent --output-sync $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

demo:
	@scripts/install-packages build
	@echo "Building $(PROGRAMS)"
	@$(MAKE) $(PARALLEL) all
	$(BUILD)/bin/bufd-opt --outline-and-bufferize --stats docs/examples/network.mlir
	$(BUILD)/bin/bufd status

include scripts/packaging/rules.mk tests/rules.mk scripts/lint.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
