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
EMBED_LIB := $(BUILD)/lib/libbufd-embed.a
OPT_LIB := $(BUILD)/lib/libbufd-opt.a
PROGRAMS := $(BUILD)/bin/bufd $(BUILD)/bin/bufd-opt $(BUILD)/bin/bufd-lsp

.PHONY: all bench demo test coverage fuzz test-programs lint lint-format lint-scripts lint-lua lint-python lint-cmake lint-warnings clean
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

# See protocol/version.h.
$(BUILD)/obj/build_id.o: $(call objects,core protocol server clients/bufd)
	@printf 'const char bufd_build_id[] = "%.16s";\n' "$$(cat $^ | sha256sum)" >$(@:.o=.c)
	$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

# The compiler with only its public name left global, so that no other can clash with a program's.
$(BUILD)/obj/embed.o: $(COMPILER_LIB)
	$(LD) -r -u bufd_run -o $@ $<
	objcopy --keep-global-symbol=bufd_run $@

$(EMBED_LIB): $(BUILD)/obj/embed.o
$(COMPILER_LIB): $(call objects,core protocol)
$(CLIENT_LIB): $(call objects,clients/lib protocol/transport) $(BUILD)/obj/build_id.o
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

# Each tests/unit/NAME_test.c is one Check suite and one program.
SUITES := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(call sources,tests/unit))
$(BUILD)/lib/libtest.a: $(call objects,tests/support)
$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/lib/libtest.a $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm $(shell pkg-config --libs check)

$(BUILD)/tests/differential: $(call objects,tests/differential) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm

$(BUILD)/tests/faulty-bufd: $(call objects,tests/faults server clients/bufd clients/common) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -Wl,--wrap=job_run -luv -lcjson -lm

$(BUILD)/tests/embed-example: $(BUILD)/obj/docs/examples/embed.o $(EMBED_LIB)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm

REPORT_OBJECTS := $(call objects,clients/opt/report clients/common/messages.c clients/common/statistics.c) \
  $(PAGE_OBJECTS)
$(BUILD)/tests/shortage_test: $(REPORT_OBJECTS)
$(BUILD)/tests/shortage_test: private LINK += $(COMPILER_LIB) \
  $(addprefix -Xlinker --wrap=,arena_alloc_slow arena_copy malloc regcomp)

FUZZ_TARGETS := $(call objects,$(addprefix tests/fuzz/,attempt.c requests.c targets.c)) \
  $(REPORT_OBJECTS) $(COMPILER_LIB)
$(BUILD)/tests/fuzz-replay: $(BUILD)/obj/tests/fuzz/replay.o $(FUZZ_TARGETS)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm

$(BUILD)/tests/fuzzer: $(BUILD)/obj/tests/fuzz/fuzzer.o $(FUZZ_TARGETS)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -lcjson -lm

$(BUILD)/tests/poll-gaps: $(call objects,tests/bench/poll_gaps.c clients/common/input.c) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm

test-programs: $(BUILD)/tests/fuzz-replay
$(BUILD)/tests/load: $(call objects,tests/bench/load) \
                     $(filter $(BUILD)/obj/tests/differential/generate%,$(call objects,tests/differential)) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -lcjson -lm

# A daemon whose allocations can be made to fail, and which is otherwise the same.
$(BUILD)/tests/starved/bufd: $(call objects,server clients/bufd tests/starved clients/common) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) $(foreach name,malloc calloc realloc posix_memalign strndup tsearch,-Wl,--wrap=$(name)) -luv -lcjson -lm

# A daemon for ThreadSanitizer. Only code that threads share is built again; the library has the rest.
THREADED := $(call sources,server core/support) $(wildcard protocol/*.c)
$(BUILD)/obj/threads/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -O1 -fsanitize=thread -MMD -MP -c $< -o $@
$(BUILD)/tests/threads/bufd: $(THREADED:%.c=$(BUILD)/obj/threads/%.o) $(call objects,clients/bufd clients/common) $(CLIENT_LIB) $(COMPILER_LIB)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=thread -luv -lcjson -lm

test-programs: $(BUILD)/tests/load $(BUILD)/tests/starved/bufd $(if $(SANITIZE),,$(BUILD)/tests/threads/bufd)
test-programs: $(BUILD)/tests/embed-example $(BUILD)/tests/faulty-bufd
test-programs: $(PROGRAMS) $(SUITES) $(BUILD)/tests/differential

# The targets below first install what they need, and then build on every core unless -j says
# otherwise.
PARALLEL = --no-print-directory --silent --output-sync $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

DEMO_PASSES := func.func(func-outline-computation-leaf),one-shot-bufferize{bufferize-function-boundaries}
demo:
	@scripts/install-packages build
	@echo "Building $(PROGRAMS)"
	@$(MAKE) $(PARALLEL) all
	$(BUILD)/bin/bufd-opt --pass-pipeline='builtin.module($(DEMO_PASSES))' docs/examples/network.mlir
	$(BUILD)/bin/bufd status

SANITIZED := $(BUILD)/sanitized
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
test:
	@scripts/install-packages build test
	@echo "Building the tests in $(BUILD), and with ASan and UBSan in $(SANITIZED)"
	@$(MAKE) $(PARALLEL) test-programs
	@$(MAKE) $(PARALLEL) test-programs BUILD=$(SANITIZED) OPT=-O1 SANITIZE='$(SANITIZERS)'
	@tests/run $(BUILD) $(SANITIZED)

COVERED := $(BUILD)/coverage
coverage:
	@scripts/install-packages build test coverage
	@echo "Building the tests with gcov in $(COVERED)"
	@$(MAKE) $(PARALLEL) test-programs BUILD=$(COVERED) OPT=-O0 SANITIZE='--coverage -fprofile-update=atomic'
	@find $(COVERED) -name '*.gcda' -delete
	@GCOV_ERROR_FILE=/dev/null tests/run $(COVERED) # One test forbids writing files, and reads stderr.
	gcovr --filter '(core|protocol|server)/' --fail-under-line 90 --print-summary \
	  --output $(COVERED)/lines.txt $(COVERED)/obj

# PARTS picks some of the tables: see docs/benchmarks.md.
bench:
	@scripts/install-packages build bench
	@$(MAKE) $(PARALLEL) all
	PATH="$(abspath $(BUILD)/bin):$$PATH" /usr/bin/python3 -B tests/bench/beside_mlir.py $(BUILD)/bench $(PARTS)

FUZZ_SECONDS ?= 900
fuzz:
	@scripts/install-packages build fuzz
	@echo "Building the fuzzers in $(BUILD)/fuzz"
	@$(MAKE) $(PARALLEL) all
	@$(MAKE) $(PARALLEL) $(BUILD)/fuzz/tests/fuzzer BUILD=$(BUILD)/fuzz CC=clang OPT=-O1 \
	  SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp'
	tests/fuzz/seeds.py $(BUILD)/bin/bufd-opt $(BUILD)/fuzz/seeds
	tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZERS)

C_FOLDERS := $(wildcard core protocol server clients tests docs/examples)
lint:
	@scripts/install-packages build lint
	@echo "Checking format, scripts, compiler warnings and clang-tidy"
	@$(MAKE) $(PARALLEL) --keep-going BUILD=$(BUILD)/lint CFLAGS=-Werror \
	  lint-format lint-scripts lint-lua lint-python lint-cmake lint-warnings $(addprefix tidy/,$(call sources,$(C_FOLDERS)))

lint-format:
	clang-format --dry-run --Werror $(shell find $(C_FOLDERS) -name '*.[ch]')

lint-scripts:
	shellcheck $(shell grep -rlE '^#(!/bin/(ba)?sh| shellcheck shell=)' .ci scripts docs $(C_FOLDERS))

lint-lua:
	luacheck --quiet --globals vim --max-line-length 100 -- docs tests

lint-python:
	flake8 --max-line-length=100 $(shell find $(C_FOLDERS) -name '*.py')
	mypy --cache-dir=$(BUILD)/mypy --ignore-missing-imports --check-untyped-defs $(shell find $(C_FOLDERS) -name '*.py')
	tests/code-blocks docs/clients.md python | flake8 --max-line-length=100 -
	mypy --cache-dir=$(BUILD)/mypy-strict --strict -c "$$(tests/code-blocks docs/clients.md python)"

# CMake dictates the names that C0103 dislikes, and C0113 wants each target to announce itself.
lint-cmake:
	cmake-lint --line-width=100 --disabled-codes C0103 C0113 --suppress-decorations -- \
	  clients/cmake/* docs/examples/project/CMakeLists.txt

lint-warnings: $(call objects,$(C_FOLDERS))

# As in `make tidy/core/ir/op.c`. What it prints on success is only a count of hidden warnings.
tidy/%:
	@log=$$(clang-tidy --quiet $* -- $(LANGUAGE) 2>&1) || { echo "$$log"; exit 1; }

include scripts/packaging/rules.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
