// What libFuzzer calls. BUFD_FUZZ_TARGET names the target.
//
// Changing bytes at random almost never leaves a module valid, and only valid ones reach the
// passes. So most mutations work on tokens and lines.
#include "protocol/formats/json.h"
#include "tests/fuzz/attempt.h"
#include "tests/fuzz/targets.h"

#include <ctype.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const char *data, size_t length);
size_t LLVMFuzzerCustomMutator(char *data, size_t length, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const char *data, size_t length, const char *other,
                                 size_t other_length, char *out, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(char *data, size_t length, size_t capacity);

static const Target *target;

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
  (void)count;
  (void)arguments;
  const char *name = getenv("BUFD_FUZZ_TARGET");
  target = name ? target_named(str(name)) : NULL;
  if (!target)
    fault("BUFD_FUZZ_TARGET names no target");
  json_install_hooks();
  return 0;
}

int LLVMFuzzerTestOneInput(const char *data, size_t length) {
  target_run(target, (Str){data, length}, length % VARIANT_COUNT);
  return 0;
}

typedef struct Text {
  char *data;
  size_t length, capacity;
  unsigned seed;
} Text;

static size_t below(Text *text, size_t bound) {
  return bound ? (size_t)rand_r(&text->seed) % bound : 0;
}

enum { MOST_PIECE_BYTES = 512 };

// `piece` may lie in the text. Nothing happens if the result would not fit.
static void replace(Text *text, Str old, Str piece) {
  char copy[MOST_PIECE_BYTES];
  size_t start = (size_t)(old.data - text->data), end = start + old.length;
  if (piece.length > sizeof copy || text->length - old.length + piece.length > text->capacity)
    return;
  memcpy(copy, piece.data, piece.length);
  memmove(text->data + start + piece.length, text->data + end, text->length - end);
  memcpy(text->data + start, copy, piece.length);
  text->length += piece.length - old.length;
}

typedef bool ByteClass(char c);

static bool in_line(char c) {
  return c != '\n';
}
static bool in_number(char c) {
  return isdigit((unsigned char)c) || c == '?';
}
static bool in_word(char c) {
  return isalnum((unsigned char)c) || (c && strchr("_.-%@^#!$", c));
}

// The run of bytes of a class that is at a random place, or next after it.
static Str pick(Text *text, Str from, ByteClass *belongs) {
  size_t start = below(text, from.length);
  while (start < from.length && !belongs(from.data[start]))
    start++;
  size_t end = start;
  while (start > 0 && belongs(from.data[start - 1]))
    start--;
  while (end < from.length && belongs(from.data[end]))
    end++;
  return (Str){from.data + start, end - start};
}

static Str all_of(const Text *text) {
  return (Str){text->data, text->length};
}

// One that starts as `word` does, if a few tries find it: a value for a value, a type for a type.
static Str pick_like(Text *text, Str from, Str word) {
  Str other = pick(text, from, in_word);
  for (int tries = 0; tries < 40 && word.length; tries++) {
    bool alike = other.length && other.data[0] == word.data[0] && !str_equal(other, word);
    if (alike)
      break;
    other = pick(text, from, in_word);
  }
  return other;
}

// A size or a type must change in all its places for the module to stay valid.
static void replace_everywhere(Text *text, Str old, Str piece, ByteClass *belongs) {
  char word[64], replacement[64];
  if (!old.length || old.length > sizeof word || piece.length > sizeof replacement)
    return;
  old.data = memcpy(word, old.data, old.length);
  piece.data = memcpy(replacement, piece.data, piece.length);
  for (size_t end = text->length; end >= old.length; end--) {
    Str here = {text->data + end - old.length, old.length};
    if (end > text->length || !str_equal(here, old) ||
        (end < text->length && belongs(text->data[end])) ||
        (here.data > text->data && belongs(here.data[-1])))
      continue;
    replace(text, here, piece);
  }
}

static void change_number(Text *text) {
  static const char *const numbers[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "?",
                                        "-1",
                                        "64",
                                        "65",
                                        "2147483647",
                                        "4294967296",
                                        "3037000500",
                                        "4611686018427387904",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "18446744073709551615"};
  Str old = pick(text, all_of(text), in_number);
  Str number = str(numbers[below(text, COUNT_OF(numbers))]);
  if (below(text, 2))
    replace(text, old, number);
  else
    replace_everywhere(text, old, number, in_number);
}

static bool in_name(char c) {
  return isalnum((unsigned char)c) && c != 'x';
}

static void change_type(Text *text) {
  static const char *const swaps[][2] = {{"f32", "i1"},
                                         {"f32", "index"},
                                         {"f32", "complex<f32>"},
                                         {"f32", "i0"},
                                         {"f32", "i128"},
                                         {"f32", "vector<2xf32>"},
                                         {"f32", "!a.b"},
                                         {"f32", "memref<f32>"},
                                         {"f32", "f32, 1"},
                                         {"f32", "f32, strided<[?], offset: ?>"},
                                         {"i32", "i64"},
                                         {"i32", "i1"},
                                         {"i32", "index"},
                                         {"tensor", "memref"},
                                         {"memref", "tensor"},
                                         {"tensor", "vector"},
                                         {"4", "*"},
                                         {"private", ""},
                                         {"alloc", "alloca"}};
  const char *const *swap = swaps[below(text, COUNT_OF(swaps))];
  replace_everywhere(text, str(swap[0]), str(swap[1]), in_name);
}

static void change_word(Text *text) {
  Str old = pick(text, all_of(text), in_word);
  replace(text, old, pick_like(text, all_of(text), old));
}

static void erase_word(Text *text) {
  replace(text, pick(text, all_of(text), in_word), str(""));
}

static void erase_line(Text *text) {
  replace(text, pick(text, all_of(text), in_line), str(""));
}

// A value that the line defines gets a new name.
static void insert_line(Text *text, Str from) {
  char line[MOST_PIECE_BYTES];
  Str source = str_trim(pick(text, from, in_line));
  if (source.length + 2 > sizeof line)
    return;
  Text copy = {memcpy(line, source.data, source.length), source.length, sizeof line};
  line[copy.length++] = '\n';
  if (line[0] == '%')
    replace(&copy, (Str){line + 1, 0}, (Str){&(char){(char)('a' + below(text, 26))}, 1});
  replace(text, (Str){pick(text, all_of(text), in_line).data, 0}, all_of(&copy));
}

static void repeat_line(Text *text) {
  insert_line(text, all_of(text));
}

size_t LLVMFuzzerCustomMutator(char *data, size_t length, size_t capacity, unsigned seed) {
  static void (*const mutations[])(Text *) = {change_number, change_number, change_type,
                                              change_word,   change_word,   erase_word,
                                              erase_line,    repeat_line};
  Text text = {data, length, capacity, seed};
  if (length == 0 || length > capacity || below(&text, 4) == 0)
    return LLVMFuzzerMutate(data, length, capacity);
  mutations[below(&text, COUNT_OF(mutations))](&text);
  return text.length;
}

size_t LLVMFuzzerCustomCrossOver(const char *data, size_t length, const char *other,
                                 size_t other_length, char *out, size_t capacity, unsigned seed) {
  length = length < capacity ? length : capacity;
  Text text = {memcpy(out, data, length), length, capacity, seed};
  Str from = {other, other_length};
  if (below(&text, 2)) {
    insert_line(&text, from);
  } else {
    Str old = pick(&text, all_of(&text), in_word);
    replace(&text, old, pick_like(&text, from, old));
  }
  return text.length;
}
