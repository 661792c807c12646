#include "protocol/formats/description/reader.h"

#include <ctype.h>

const char *description_text(JsonNode *node) {
  json_expect(node, cJSON_String);
  return node->json ? node->json->valuestring : NULL;
}

bool description_flag(JsonNode *node, bool fallback) {
  if (node->json && !cJSON_IsBool(node->json))
    json_fail_type(node, cJSON_True);
  return node->json ? cJSON_IsTrue(node->json) : fallback;
}

size_t description_choice(JsonNode *node, const char *const *choices, size_t count) {
  const char *text = description_text(node);
  if (!text)
    return 0;
  Writer known = {&node->ctx->scratch};
  for (size_t i = 0; i < count; i++) {
    if (!choices[i])
      continue;
    if (strcmp(choices[i], text) == 0)
      return i;
    write_text(&known, known.length ? ", " : "");
    write_text(&known, choices[i]);
  }
  json_fail(node, "'%.64s' is none of: %s", text, writer_result(&known).data);
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_')
    length++;
  return isdigit((unsigned char)*text) ? 0 : length;
}

const char *description_word(JsonNode *node) {
  const char *text = description_text(node);
  if (text && (!*text || text[word_length(text)]))
    json_fail(node, "a name is made of letters, digits and '_', and starts with no digit");
  return text;
}

const char *description_dotted_name(JsonNode *node, const char *sigil) {
  const char *text = description_text(node);
  if (!text)
    return NULL;
  if (str_starts_with(str(text), sigil)) {
    const char *name = text + strlen(sigil), *end = name + word_length(name);
    bool is_dotted = end > name && end[0] == '.' && end[1];
    while (isalnum((unsigned char)*end) || (*end && strchr("_.$", *end)))
      end++;
    if (is_dotted && !*end)
      return name;
  }
  json_fail(node, "expected a name such as '%sdialect.name', but found '%.64s'", sigil, text);
}

void description_blame(JsonNode *node) {
  node->ctx->reading = json_loc(node);
}

void description_require_dialect(JsonNode *node, const char *name, const char *dialect) {
  Str rest = str(name);
  if (!str_is(str_split(&rest, '.'), dialect))
    json_fail(node, "'%s' is not of the dialect '%s', which this file describes", name, dialect);
}
