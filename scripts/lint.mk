# `make lint`. See docs/testing.md.
C_FOLDERS := core protocol server clients tests docs/examples
LINTS := $(addprefix lint-,format includes scripts lua python typescript cmake starlark awk warnings unoptimized)

.PHONY: lint $(LINTS)
lint:
	@scripts/install-packages build lint
	@echo "Checking format, includes, scripts, compiler warnings and clang-tidy"
	@$(MAKE) $(PARALLEL) --keep-going BUILD=$(BUILD)/lint CFLAGS=-Werror \
	  $(LINTS) $(addprefix tidy/,$(call sources,$(C_FOLDERS)))

lint-format:
	clang-format --dry-run --Werror $(call files,$(C_FOLDERS),-name '*.[ch]')

lint-includes:
	scripts/check-includes

lint-scripts:
	shellcheck $(shell grep -rlE --exclude-dir=node_modules '^#(!/bin/(ba)?sh| shellcheck shell=)' .ci scripts docs $(C_FOLDERS))

lint-lua:
	luacheck --quiet --globals vim --max-line-length 100 -- tests
	tests/code-blocks docs/editors.md lua | luacheck --quiet --globals vim --max-line-length 100 -- -

lint-python:
	flake8 --max-line-length=100 $(call files,$(C_FOLDERS),-name '*.py')
	mypy --cache-dir=$(BUILD)/mypy --ignore-missing-imports --check-untyped-defs $(call files,$(C_FOLDERS),-name '*.py' -not -path 'clients/python/*')
	tests/code-blocks docs/python.md python | flake8 --max-line-length=100 -
	mypy --cache-dir=$(BUILD)/mypy-strict --strict --python-version=3.10 clients/python/*.py clients/python/bufd
	MYPYPATH=clients/python mypy --cache-dir=$(BUILD)/mypy-strict --strict --python-version=3.10 \
	  -c "$$(tests/code-blocks docs/python.md python)"

# CMake dictates the names that C0103 dislikes, and C0113 wants each target to announce itself.
lint-cmake:
	cmake-lint --line-width=100 --disabled-codes C0103 C0113 --suppress-decorations -- \
	  clients/cmake/* docs/examples/project/CMakeLists.txt

# Debian has no buildifier, but Starlark's syntax is a subset of Python's. E251 is Bazel's style.
lint-starlark:
	flake8 --max-line-length=100 --extend-ignore=E251,E302,E305 \
	  --builtins=DefaultInfo,Label,attr,bazel_dep,bufd_compile,depset,exports_files,load,local_path_override,local_repository,module,rule,workspace \
	  $(call files,$(C_FOLDERS),-name '*.bzl' -o -name '*.bazel' -o -name WORKSPACE)

# gawk finds most faults only as a script runs.
lint-awk: all $(CLIENT_LIB)
	AWK='gawk --posix --lint=fatal' PREFIX=/usr LIBDIR=/usr/lib DESTDIR='$(abspath $(BUILD))/installed' \
	  scripts/packaging/install install $(BUILD) $(notdir $(PROGRAMS))

lint-warnings: $(call objects,$(C_FOLDERS))

# GCC's warnings about freed memory differ at -O0, which `make coverage` uses.
lint-unoptimized:
	for file in $$(grep -rlw --exclude-dir=node_modules --include='*.c' realloc core protocol server clients); do \
	  $(CC) $(ALL_CFLAGS) -O0 -S $$file -o /dev/null || exit; done

# As in `make tidy/core/ir/op.c`. What it prints on success is only a count of hidden warnings.
tidy/%:
	@log=$$(clang-tidy --quiet $* -- $(LANGUAGE) 2>&1) || { echo "$$log"; exit 1; }
