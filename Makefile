# Everything is built under $(BUILD). See the README for the main targets.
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
PROGRAMS := $(BUILD)/bin/bufd $(BUILD)/bin/bufd-opt

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

# See protocol/version.h.
$(BUILD)/obj/build_id.o: $(call objects,core protocol server clients/bufd)
	@printf 'const char bufd_build_id[] = "%.16s";\n' "$$(cat $^ | sha256sum)" >$(@:.o=.c)
	$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

$(COMPILER_LIB): $(call objects,core protocol)
$(CLIENT_LIB): $(call objects,clients/lib) $(BUILD)/obj/build_id.o
$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/bin/bufd: $(call objects,server clients/bufd) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -luv -lcjson -lm

$(BUILD)/bin/bufd-opt: $(call objects,clients/opt) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -no-pie -Wl,--unresolved-symbols=ignore-all -lcjson -lm

# Each tests/unit/NAME_test.c is one Check suite and one program.
SUITES := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(call sources,tests/unit))
$(BUILD)/lib/libtest.a: $(call objects,tests/support)
$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/lib/libtest.a $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm $(shell pkg-config --libs check)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
