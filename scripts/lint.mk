# `make lint`. See docs/testing.md.
C_FOLDERS := core protocol server clients tests docs/examples
LINTS := $(addprefix lint-,format includes scripts lua python cmake warnings)

.PHONY: lint $(LINTS)
lint:
	@scripts/install-packages build lint
	@echo "Checking format, includes, scripts, compiler warnings and clang-tidy"
	@$(MAKE) $(PARALLEL) --keep-going BUILD=$(BUILD)/lint CFLAGS=-Werror \
	  $(LINTS) $(addprefix tidy/,$(call sources,$(C_FOLDERS)))

lint-format:
	clang-format --dry-run --Werror $(shell find $(C_FOLDERS) -name '*.[ch]')

lint-includes:
	scripts/check-includes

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
