#include "protocol/formats/json.h"

#include "core/support/utf8.h"

#include <ctype.h>
#include <errno.h>

// cJSON's hooks take no argument, so this is how they find the arena.
static _Thread_local Arena *parsing_arena;
static bool hooks_are_installed;

// Stopping unwinds through cJSON, which is safe because all that it holds is on the arena.
static void *allocate(size_t size) {
  if (!parsing_arena)
    return NULL;
  guard_poll(parsing_arena->guard);
  return arena_alloc_raw(parsing_arena, size);
}

static void leave_to_arena(void *memory) {
  (void)memory;
}

void json_install_hooks(void) {
  cJSON_InitHooks(&(cJSON_Hooks){allocate, leave_to_arena});
  hooks_are_installed = true;
}

static const char *unicode_escape_fault(Str digits) {
  for (size_t i = 0; i < 4; i++)
    if (i == digits.length || !isxdigit((unsigned char)digits.data[i]))
      return "'\\u' must be followed by four hexadecimal digits";
  return str_starts_with(digits, "0000") ? "a string cannot hold '\\u0000'" : NULL;
}

// Finds what cJSON would silently take for the end of a string.
static JsonError find_hidden_end(Guard *guard, Str text) {
  for (size_t at = 0; at < text.length; at += BULK_PIECE_BYTES) {
    guard_poll(guard);
    const char *nul = memchr(text.data + at, '\0', bulk_piece(text.length - at));
    if (nul)
      return (JsonError){"unexpected NUL byte; JSON must be UTF-8", (size_t)(nul - text.data)};
  }
  for (size_t at = 0; at < text.length; at += 2) {
    guard_poll(guard);
    const char *escape = memchr(text.data + at, '\\', text.length - at);
    if (!escape)
      break;
    at = (size_t)(escape - text.data);
    const char *fault = str_starts_with(str_drop(text, at), "\\u")
                            ? unicode_escape_fault(str_drop(text, at + 2))
                            : NULL;
    if (fault)
      return (JsonError){fault, at};
  }
  return (JsonError){0};
}

static size_t skip_digits(Str text, size_t at) {
  while (at < text.length && text.data[at] >= '0' && text.data[at] <= '9')
    at++;
  return at;
}

// `at` is just inside a string that is known to be closed. Gives the position after its end.
static size_t skip_string(Guard *guard, Str text, size_t at) {
  for (size_t backslashes = 1; backslashes % 2; at++) {
    guard_poll(guard);
    at = (size_t)((const char *)memchr(text.data + at, '"', text.length - at) - text.data);
    for (backslashes = 0; text.data[at - 1 - backslashes] == '\\';)
      backslashes++;
  }
  return at;
}

// cJSON has accepted the text. It reads numbers with strtod, which also takes 01, 1. and -.5.
static JsonError find_loose_number(Guard *guard, Str text) {
  for (size_t at = 0; at < text.length;) {
    guard_poll(guard);
    size_t start = at, end = skip_digits(text, at);
    char c = text.data[at], previous = text.data[at ? at - 1 : 0];
    if (c == '"')
      at = skip_string(guard, text, at + 1);
    else
      at = end > at ? end : at + 1;
    if (c == '.' && (previous == '-' || skip_digits(text, at) == at))
      return (JsonError){"a JSON number needs a digit on both sides of its point", start};
    if (c != '0' || end - start == 1)
      continue;
    size_t before = start - (previous == '-' || previous == '+');
    if (before == 0 || !strchr(".eE", text.data[before - 1]))
      return (JsonError){"a JSON number has no leading zero", start};
  }
  return (JsonError){0};
}

// What is wrong with a byte outside strings, if it is one of the usual mistakes.
static const char *usual_mistake(char previous, char c, size_t depth) {
  if (depth > CJSON_NESTING_LIMIT)
    return "arrays and objects are nested too deeply";
  if (previous == ',' && (c == ']' || c == '}'))
    return "JSON allows no comma before a closing bracket";
  if (c == '/' || c == '#')
    return "JSON allows no comments";
  return c == '\'' ? "JSON strings take double quotes" : NULL;
}

// cJSON gives only an offset, so the cause is worked out from the brackets and quotes.
static JsonError explain_failure(Guard *guard, Str text, size_t offset) {
  size_t depth = 0;
  bool in_string = false;
  char previous = '\0';
  for (size_t at = 0; at < text.length; at++) {
    guard_poll(guard);
    char c = text.data[at];
    if (in_string && c == '\\')
      at++;
    in_string ^= c == '"';
    if (in_string || isspace((unsigned char)c))
      continue;
    depth += c == '[' || c == '{';
    depth -= (c == ']' || c == '}') && depth > 0;
    const char *mistake = at <= offset ? usual_mistake(previous, c, depth) : NULL;
    if (mistake)
      return (JsonError){mistake, at};
    previous = c;
  }
  if (in_string)
    return (JsonError){"a string is not closed", offset};
  return (JsonError){depth > 0 ? "an array or object is not closed" : "not valid JSON", offset};
}

typedef struct Parse {
  Str text;
  Arena *arena;
  cJSON *tree, *heap_tree;
  const char *end;
} Parse;

static char *copy_text(Arena *arena, const char *text) {
  return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

// A node and the siblings after it. cJSON has bounded the depth.
static cJSON *copy_nodes(Arena *arena, const cJSON *node) {
  cJSON *first = NULL, *last = NULL;
  for (; node; node = node->next) {
    cJSON *copy = arena_copy(arena, node, sizeof *node);
    copy->string = copy_text(arena, node->string);
    copy->valuestring = copy_text(arena, node->valuestring);
    copy->child = copy_nodes(arena, node->child);
    copy->prev = last;
    *(last ? &last->next : &first) = copy;
    first->prev = last = copy;
  }
  return first;
}

static void parse(void *data) {
  Parse *state = data;
  errno = 0;
  state->tree = cJSON_ParseWithLengthOpts(state->text.data, state->text.length, &state->end, false);
  if (!hooks_are_installed) {
    // cJSON fails alike for bad text and for want of memory.
    if (!state->tree && errno == ENOMEM)
      guard_starve(state->arena->guard);
    state->heap_tree = state->tree;
    state->tree = copy_nodes(state->arena, state->heap_tree);
  }
}

static size_t skip_blanks(Str text, size_t at) {
  while (at < text.length && isspace((unsigned char)text.data[at]))
    at++;
  return at;
}

const cJSON *json_parse(Arena *arena, Str text, JsonError *error) {
  Parse state = {utf8_skip_bom(text), arena};
  if (skip_blanks(state.text, 0) == state.text.length) {
    *error = (JsonError){"expected a JSON value", text.length};
    return NULL;
  }
  *error = find_hidden_end(arena->guard, text);
  if (error->reason)
    return NULL;

  parsing_arena = arena;
  StopReason stop = guard_run(arena->guard, parse, &state);
  parsing_arena = NULL;
  cJSON_Delete(state.heap_tree);
  if (stop != STOP_NONE)
    guard_stop(arena->guard, stop);

  size_t end = (size_t)(state.end - text.data);
  if (!state.tree) {
    *error = explain_failure(arena->guard, text, end);
    return NULL;
  }
  end = skip_blanks(text, end);
  if (end < text.length) {
    *error = (JsonError){"unexpected text after the JSON value", end};
    return NULL;
  }
  return state.tree;
}

const cJSON *json_parse_strictly(Arena *arena, Str text, JsonError *error) {
  const cJSON *tree = json_parse(arena, text, error);
  if (tree)
    *error = find_loose_number(arena->guard, text);
  return tree && !error->reason ? tree : NULL;
}

// The length of the start of `text` that can stand in a JSON string as it is.
static size_t plain_length(Str text) {
  size_t at = 0;
  while (at < text.length) {
    unsigned char byte = (unsigned char)text.data[at];
    if (byte < ' ' || byte == '"' || byte == '\\')
      break;
    size_t length = byte < 0x80 ? 1 : utf8_character_length(str_drop(text, at));
    if (length == 0)
      break;
    at += length;
  }
  return at;
}

static void write_escape(Writer *out, unsigned char byte) {
  static const char letters[0x80] = {
      ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
  static const char hex[] = "0123456789abcdef";
  if (byte >= 0x80)
    write_text(out, "\xEF\xBF\xBD");
  else if (letters[byte])
    write_str(out, (Str){(char[]){'\\', letters[byte]}, 2});
  else
    write_str(out, (Str){(char[]){'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]}, 6});
}

void json_write_string(Writer *out, Str text) {
  write_char(out, '"');
  while (text.length > 0) {
    size_t plain = plain_length(text);
    write_str(out, (Str){text.data, plain});
    if (plain == text.length)
      break;
    write_escape(out, (unsigned char)text.data[plain]);
    text = str_drop(text, plain + 1);
  }
  write_char(out, '"');
}

const cJSON *json_member_at(const cJSON *object, const char *path) {
  for (Str rest = str(path); object && rest.length;) {
    Str name = str_split(&rest, '.');
    object = cJSON_IsObject(object) ? object->child : NULL;
    while (object && !str_is(name, object->string))
      object = object->next;
  }
  return object;
}
