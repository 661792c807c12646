# The test programs, and `make test`, `coverage`, `bench` and `fuzz`. See docs/testing.md.
.PHONY: test-programs test coverage bench fuzz
TESTS := $(BUILD)/tests

# Each NAME_test.c in these two folders is one Check suite and one program.
suites = $(patsubst tests/$(1)/%.c,$(TESTS)/%,$(wildcard tests/$(1)/*_test.c))
SUITES := $(call suites,unit) $(call suites,daemon)
TOOLS := $(addprefix $(TESTS)/,differential embed-example faulty-bufd fuzz-replay load starved/bufd)
test-programs: $(PROGRAMS) $(SUITES) $(TOOLS) $(if $(SANITIZE),,$(TESTS)/threads/bufd)

$(SUITES) $(TOOLS) $(addprefix $(TESTS)/,fuzzer poll-gaps threads/bufd):
	@mkdir -p $(@D)
	$(LINK) $(TEST_LINK) $(UV_LIBS) $(CJSON_LIBS) -lm

wrap = $(addprefix -Xlinker --wrap=,$(1))
REPORT := $(call objects,clients/opt/report $(addprefix clients/common/,messages.c size_text.c statistics.c)) \
  $(PAGE_OBJECTS)

$(BUILD)/lib/libtest.a: $(call objects,tests/support)
$(TESTS)/shortage_test: $(REPORT)
$(TESTS)/differential_test: $(call objects,tests/differential/generator tests/differential/pipelines.c)
SUITE_LIBS := $(BUILD)/lib/libtest.a $(CLIENT_LIB) $(COMPILER_LIB)
$(call suites,unit): $(TESTS)/%: $(BUILD)/obj/tests/unit/%.o $(SUITE_LIBS)
$(call suites,daemon): $(TESTS)/%: $(BUILD)/obj/tests/daemon/%.o $(SUITE_LIBS)
$(SUITES): TEST_LINK = $(shell $(PKG_CONFIG) --libs check)
$(TESTS)/shortage_test: TEST_LINK += $(call wrap,arena_alloc_slow arena_copy malloc regcomp)

$(TESTS)/differential: $(call objects,tests/differential) $(COMPILER_LIB)
$(TESTS)/embed-example: $(call objects,docs/examples/embed.c) $(EMBED_LIB)
$(TESTS)/load: $(call objects,tests/bench/load tests/differential/generator) $(COMPILER_LIB)
$(TESTS)/poll-gaps: $(call objects,tests/bench/poll_gaps.c clients/common/input.c) $(COMPILER_LIB)

FUZZ_TARGETS := $(call objects,$(addprefix tests/fuzz/,attempt.c requests.c targets.c)) \
  $(OPT_LIB) $(CLIENT_LIB) $(COMPILER_LIB)
$(TESTS)/fuzz-replay: $(call objects,tests/fuzz/replay.c) $(FUZZ_TARGETS)
$(TESTS)/fuzzer: $(call objects,tests/fuzz/fuzzer.c) $(FUZZ_TARGETS)
$(TESTS)/fuzzer: TEST_LINK = -fsanitize=fuzzer

# Daemons whose jobs or allocations can be made to fail, and which are otherwise the same.
AROUND_SERVER := $(call objects,clients/bufd clients/common) $(CLIENT_LIB) $(COMPILER_LIB)
$(TESTS)/faulty-bufd: $(call objects,tests/daemon/faults server) $(AROUND_SERVER)
$(TESTS)/faulty-bufd: TEST_LINK = $(call wrap,job_run fopen)
$(TESTS)/starved/bufd: $(call objects,tests/daemon/starved server) $(AROUND_SERVER)
$(TESTS)/starved/bufd: TEST_LINK = $(call wrap,malloc calloc realloc posix_memalign strndup tsearch)

# A daemon for ThreadSanitizer. Only code that threads share is built again; the library has the rest.
THREADED := $(call sources,server core/support) $(wildcard protocol/*/*.c)
$(BUILD)/obj/threads/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -O1 -fsanitize=thread -MMD -MP -c $< -o $@
$(TESTS)/threads/bufd: $(THREADED:%.c=$(BUILD)/obj/threads/%.o) $(AROUND_SERVER)
$(TESTS)/threads/bufd: TEST_LINK = -fsanitize=thread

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
