#include "protocol/job/pattern.h"

#include "core/support/writer.h"

#include <regex.h>
#include <stdlib.h>

// regcomp works outside the job's budget and cannot be cancelled, so what it is given is bounded.
enum { PATTERN_BYTES = 1024, REPEAT_LIMIT = 256 };

// How many copies of its parts regcomp may make: it unrolls each count, and doubles for a '+'.
static size_t count_repeats(const char *regex) {
  size_t repeats = 1;
  for (const char *at = regex; *at && repeats <= REPEAT_LIMIT; at++) {
    if (*at == '\\' && at[1]) {
      at++;
    } else if (*at == '{') {
      char *end = NULL;
      unsigned long low = strtoul(at + 1, &end, 10);
      unsigned long high = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;
      high = high > low ? high : low;
      repeats *= high < REPEAT_LIMIT ? high + 1 : REPEAT_LIMIT + 1;
    } else if (*at == '+' && at > regex && strchr(")}+*?", at[-1])) {
      repeats *= 2;
    }
  }
  return repeats;
}

static bool has_back_reference(const char *regex) {
  for (const char *at = strchr(regex, '\\'); at && at[1]; at = strchr(at + 2, '\\'))
    if (at[1] >= '1' && at[1] <= '9')
      return true;
  return false;
}

// The job can stop only after what regcomp allocated has been freed.
static int run_regex(Guard *guard, const char *regex, const char *text) {
  regex_t compiled;
  int result = regcomp(&compiled, regex, REG_EXTENDED | REG_NOSUB);
  if (result == 0) {
    result = regexec(&compiled, text, 0, NULL, 0);
    regfree(&compiled);
  }
  if (result == REG_ESPACE)
    guard_starve(guard);
  return result;
}

const char *pattern_compile(Arena *arena, Str pattern, const char **regex) {
  if (pattern.length > PATTERN_BYTES)
    return "is longer than 1024 bytes";
  Writer out = {.arena = arena};
  while (pattern.length > 0) {
    if (str_starts_with(pattern, "{{")) {
      const char *close = memmem(pattern.data, pattern.length, "}}", 2);
      if (!close)
        return "has a '{{' without a '}}'";
      size_t end = (size_t)(close - pattern.data);
      write_char(&out, '(');
      write_str(&out, (Str){pattern.data + 2, end - 2});
      write_char(&out, ')');
      pattern = str_drop(pattern, end + 2);
      continue;
    }
    if (strchr("\\^$.|?*+()[{", pattern.data[0]))
      write_char(&out, '\\');
    write_char(&out, pattern.data[0]);
    pattern = str_drop(pattern, 1);
  }
  *regex = writer_result(&out).data;
  if (has_back_reference(*regex))
    return "has a back-reference";
  if (count_repeats(*regex) > REPEAT_LIMIT)
    return "has repetitions that multiply to more than 256";
  int result = run_regex(arena->guard, *regex, "");
  return result == 0 || result == REG_NOMATCH ? NULL : "is not a valid regular expression";
}

bool pattern_matches(Arena *scratch, const char *regex, Str text) {
  return run_regex(scratch->guard, regex, str_copy(scratch, text).data) == 0;
}
