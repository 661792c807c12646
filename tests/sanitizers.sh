# shellcheck shell=bash
# Sourced by the test runners. A sanitizer's default exit status is 1, which is also that of a
# refused input, so a test that expects a refusal would pass on a memory error.
export ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1
export UBSAN_OPTIONS=exitcode=99:halt_on_error=1:print_stacktrace=1
export TSAN_OPTIONS=exitcode=99:halt_on_error=1
