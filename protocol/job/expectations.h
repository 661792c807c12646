// --verify-diagnostics: matching diagnostics with the `expected-error {{...}}` comments of a text.
#ifndef BUFD_PROTOCOL_JOB_EXPECTATIONS_H
#define BUFD_PROTOCOL_JOB_EXPECTATIONS_H

#include "core/ir/context.h"

typedef struct Expectations Expectations;

// Reads the comments of `source`, whose first line has the number `first_line`, and takes over the
// context's diagnostic sink. From then on only mismatches reach the earlier sink, as errors. `mode`
// is "all", or "only-expected" to pass over diagnostics that no comment speaks of.
Expectations *expectations_begin(Context *ctx, const char *mode, Str source, uint32_t first_line);

// Gives the sink back, reports each expectation that was not met, and tells whether all matched.
bool expectations_end(Expectations *state);

#endif
