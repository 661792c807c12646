// Filling a pass's options struct from text. Faults stop the job with a DIAG_PIPELINE error.
#ifndef BUFD_CORE_PASSES_OPTIONS_H
#define BUFD_CORE_PASSES_OPTIONS_H

#include "core/passes/pass.h"

// The defaults, on the context's arena. Strings that are stored later are borrowed.
void *pass_options_new(Context *ctx, const Pass *pass);

const PassOption *pass_option_named(Context *ctx, const Pass *pass, Str name);

// `value` is taken literally: it has no quotes, and is a single item if the option is a list.
void pass_option_set(Context *ctx, const Pass *pass, const PassOption *option, void *options,
                     Str value);

// Empties a list, so that the items that follow replace its default. Other kinds are left alone.
void pass_option_clear(const PassOption *option, void *options);

// Reads what stands between the braces in pipeline text: `a=1 b list=x,y name="two words"`.
void pass_options_parse(Context *ctx, const Pass *pass, void *options, Str text);

// The offset of the first of the bytes `stops` that is outside braces and quotes, or else the
// length of `text`.
size_t option_text_find(Context *ctx, Str text, const char *stops);

// Whether `text` is true or false, spelt as in options and flags. No text at all means true.
bool option_text_to_bool(Str text, bool *result);

#endif
