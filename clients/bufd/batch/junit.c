// The summary as JUnit XML: one test case for each file.
#include "clients/bufd/batch/batch.h"
#include "core/support/utf8.h"

// XML 1.0 has no way at all to write these.
static bool is_forbidden(Str character) {
  unsigned char first = (unsigned char)character.data[0];
  return (first < ' ' && first != '\t' && first != '\n' && first != '\r') ||
         str_is(character, "\xEF\xBF\xBE") || str_is(character, "\xEF\xBF\xBF");
}

static void write_escaped(Writer *out, Str text, bool in_attribute) {
  while (text.length > 0) {
    Str character = {text.data, utf8_character_length(text)};
    if (character.length == 0 || is_forbidden(character))
      write_text(out, "\xEF\xBF\xBD");
    else if (strchr(in_attribute ? "<>&\r\"\t\n" : "<>&\r", text.data[0]))
      write_str(out, str_format(out->arena, "&#%d;", text.data[0]));
    else
      write_str(out, character);
    text = str_drop(text, character.length ? character.length : 1);
  }
}

static void write_case(Writer *out, const Task *task) {
  static const struct {
    const char *element, *attributes;
  } details[OUTCOME_COUNT] = {
      [OUTCOME_NOT_RUN] = {"error", " message=\"not run: no server could be reached\""},
      [OUTCOME_COMPILED] = {"system-err", ""},
      [OUTCOME_UP_TO_DATE] = {"system-err", ""},
      [OUTCOME_FAULTY] = {"failure", " message=\"did not compile\""},
      [OUTCOME_UNFINISHED] = {"error", " message=\"could not be finished\""},
  };
  const char *element = details[task->outcome].element;
  write_text(out, "    <testcase classname=\"bufd\" name=\"");
  write_escaped(out, str(task->input), true);
  write_str(out, str_format(out->arena, "\" time=\"%.3f\">", task->seconds));
  if (task->text.length || strcmp(element, "system-err") != 0) {
    write_str(out, str_format(out->arena, "<%s%s>", element, details[task->outcome].attributes));
    write_escaped(out, heap_str(task->text), false);
    write_str(out, str_format(out->arena, "</%s>", element));
  }
  write_text(out, "</testcase>\n");
}

void junit_write(Writer *out, const Batch *batch) {
  const size_t *counts = batch->tally.counts;
  write_str(out, str_format(out->arena,
                            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                            "  <testsuite name=\"bufd batch\" tests=\"%zu\" failures=\"%zu\" "
                            "errors=\"%zu\" skipped=\"0\" time=\"%.3f\">\n",
                            batch->tally.total, counts[OUTCOME_FAULTY],
                            counts[OUTCOME_UNFINISHED] + counts[OUTCOME_NOT_RUN],
                            monotonic_seconds() - batch->tally.started));
  for (uint32_t i = 0; i < batch->tasks.count; i++)
    write_case(out, &batch->tasks.items[i]);
  write_text(out, "  </testsuite>\n</testsuites>\n");
}
