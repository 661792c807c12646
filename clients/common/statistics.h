// A job's stats.functions, read and printed. docs/budgets.md describes the members.
#ifndef BUFD_CLIENTS_COMMON_STATISTICS_H
#define BUFD_CLIENTS_COMMON_STATISTICS_H

#include "clients/common/messages.h"
#include "protocol/formats/json.h"

// JSON that bufd has written, or NULL if it is none. cJSON would cut a string short at a NUL, so
// that becomes U+FFFD.
const cJSON *stat_parse(Arena *arena, Str json);

// These take NULL for an object. What is missing, or of another type, is NULL, 0, false or "".
const cJSON *stat_member(const cJSON *object, const char *name);
uint64_t stat_figure(const cJSON *object, const char *name);
bool stat_flag(const cJSON *object, const char *name);
Str stat_text(const cJSON *object, const char *name);

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name.
#define FOR_EACH_STAT(item, list)                                                                  \
  for (const cJSON *item = cJSON_GetArrayItem(list, 0); item; item = item->next)
// NOLINTEND(bugprone-macro-parentheses)

// Sums stop at the largest figure.
uint64_t stat_add(uint64_t a, uint64_t b);
uint64_t stat_sum(const cJSON *list, const char *name);

// "@name", with its part if the input was split.
Str stat_function_label(Arena *arena, const cJSON *function);

// Whether a run may need more than this figure of bytes says.
bool stat_may_be_more(const cJSON *function, const char *member);

void statistics_print_table(Messages *messages, Arena *arena, const cJSON *functions);

// {"functions": [...]}, with one function on a line.
void statistics_write_json(Writer *out, const cJSON *functions);

// The same in parts, for the functions of many jobs. Each gets the member "input", unless it is
// NULL.
#define STATISTICS_START "{\"functions\":["
#define STATISTICS_END "\n]}\n"
void statistics_write_items(Writer *out, const cJSON *functions, const char *input);

#endif
