// The inside of the parser, shared by the files that make it up. There is no token stream: the
// cursor always rests on the first byte of the next token, and each rule reads the bytes it wants.
#ifndef BUFD_CORE_SYNTAX_READER_H
#define BUFD_CORE_SYNTAX_READER_H

#include "core/ir/module.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/syntax/parser.h"

typedef struct Cursor {
  const char *at, *line_start;
  uint32_t line;
} Cursor;

// The values and blocks that are in scope. See scope.c.
typedef struct Scopes {
  HashSet values;
  VEC(struct Shadowed) shadowed;
  VEC(struct ForwardUse *) forward_uses;
  StrMap label_tops;
  VEC(struct Label *) labels;
  struct Label *free_labels;
  uint32_t depth, isolation;
} Scopes;

struct Parser {
  Context *ctx;
  Arena *tables; // Holds what must outlast an op, since the scratch arena is rewound after each.
  Cursor cursor;
  const char *end;
  const Loc *fixed_loc; // If set, every error points here.

  Str last_hex_string;

  StrMap type_aliases, attr_aliases;
  VEC(struct Reference) references; // To aliases, from the text of unregistered dialects.
  size_t input_length;
  size_t alias_excess, location_excess; // See parse_alias.c.
  bool in_metadata;                     // Of a fused location.
  size_t *expansion; // Set while an alias is defined: what the aliases in it add to its length.
  StrMap
      deferred_locations; // Stand-ins for location aliases that are used before they are defined.
  bool remembers_text;
  StrMap types_by_text, attrs_by_text;

  struct Recovery *recovery; // NULL if the first mistake stops the job. See recover.h.
  Scopes scopes;
  const char *default_dialect;
  uint32_t named_results;
};

#define SYNTAX_ERROR(parser, loc, ...) fail_at((parser)->ctx, DIAG_SYNTAX, loc, __VA_ARGS__)

// Reports an error that leaves the parser's state sound, and returns if it recovers.
static inline void parser_report(Parser *parser, const Diagnostic *error) {
  if (!parser->recovery)
    report_fail(parser->ctx, error);
  report_emit(parser->ctx, error);
}
#define MILD_ERROR(parser, loc, ...)                                                               \
  parser_report(parser, report_new((parser)->ctx, SEVERITY_ERROR, DIAG_SYNTAX, loc, __VA_ARGS__))

// scan.c

void parser_init(Parser *parser, Context *ctx, Arena *tables, Str text, uint32_t first_line);
void skip_trivia(Parser *parser);

// These give NUL past the end.
static inline char byte_at(const Parser *parser, const char *at) {
  return (char)(at < parser->end ? *at : '\0');
}
static inline char peek(const Parser *parser) {
  return byte_at(parser, parser->cursor.at);
}
static inline char peek_ahead(const Parser *parser, size_t distance) {
  return (char)(distance < (size_t)(parser->end - parser->cursor.at) ? parser->cursor.at[distance]
                                                                     : '\0');
}
static inline bool at_end(const Parser *parser) {
  return parser->cursor.at == parser->end;
}

// Moves to the first token at or after `to`, which is on the cursor's line.
static inline void advance_to(Parser *parser, const char *to) {
  if (byte_at(parser, to) == ' ')
    to++;
  parser->cursor.at = to;
  char c = peek(parser);
  if ((unsigned char)c <= ' ' || c == '/')
    skip_trivia(parser);
}
static inline void advance(Parser *parser, size_t length) {
  advance_to(parser, parser->cursor.at + length);
}
void advance_over_lines(Parser *parser, const char *to);

// "expected WHAT, but found ...".
_Noreturn void fail_expected(Parser *parser, const char *what);

static inline bool accept_char(Parser *parser, char c) {
  if (peek(parser) != c)
    return false;
  advance(parser, 1);
  return true;
}
static inline void expect_char(Parser *parser, char c) {
  if (!accept_char(parser, c))
    fail_expected(parser, (const char[]){'\'', c, '\'', '\0'});
}

// Drives `for (bool more = list_begin(p, "[]"); more; more = list_next(p, "[]"))`.
static inline bool list_begin(Parser *parser, const char *brackets) {
  expect_char(parser, brackets[0]);
  return !accept_char(parser, brackets[1]);
}
static inline bool list_next(Parser *parser, const char *brackets) {
  guard_poll(&parser->ctx->guard);
  if (accept_char(parser, ','))
    return true;
  if (!accept_char(parser, brackets[1]))
    fail_expected(parser, str_format(&parser->ctx->scratch, "',' or '%c'", brackets[1]).data);
  return false;
}
#define FOR_EACH_ITEM(parser, brackets)                                                            \
  for (bool more_items = list_begin(parser, brackets); more_items;                                 \
       more_items = list_next(parser, brackets))

// These leave the cursor where it is. The result is empty if there is no such token.
Str peek_keyword(const Parser *parser);
Str sigil_name_at(const Parser *parser, const char *sigil); // What follows %, ^, # or !.

// The byte after the closing quote of the string that opens at `quote`, on the cursor's line.
const char *string_end(Parser *parser, const char *quote);

// A keyword or a string.
Str parse_name(Parser *parser, const char *what);

typedef struct Number {
  Str text; // Without its sign.
  bool negative, is_float, is_hex;
} Number;

Number scan_number(Parser *parser);
uint32_t parse_uint32(Parser *parser, const char *what);

// The string at the cursor, with its quotes, if it is "0x" and pairs of hexadecimal digits.
// Otherwise empty. Asking again at the same place takes no time.
Str peek_hex_string(Parser *parser);
static inline Str hex_string_digits(Str string) {
  return (Str){string.data + 3, string.length - 4};
}

// The text from the cursor to the bracket that closes the first one, if it is short, on one line
// and worth remembering. Otherwise empty.
Str peek_bracketed(const Parser *parser);

// Records what `text` means, if it is just what has been read since it was peeked at.
void remember_text(Parser *parser, StrMap *meanings, Str text, const void *meaning);

// parse_attr.c

// true, false or a number, of an integer, index or float type.
const Attr *parse_scalar(Parser *parser, const Type *type);

// parse_affine.c, from the '<' on.

const Attr *parse_affine_map(Parser *parser);
const Attr *parse_integer_set(Parser *parser);

// dense.c, from the '<' on. `type` may be NULL, as for parse_attribute.

const Attr *parse_dense(Parser *parser, const Type *type);
const Attr *parse_sparse(Parser *parser, const Type *type);
const Attr *parse_dense_resource(Parser *parser, const Type *type);

// parse_location.c

const Attr *parse_location(Parser *parser); // From the '(' on.
void resolve_deferred_locations(Parser *parser, Op *root);

// parse_alias.c. The cursor is at a '#' or '!'.

void parse_alias_definition(Parser *parser);

// The alias's name, or empty if what follows belongs to a dialect.
Str peek_alias(const Parser *parser);

// The type or attribute that the alias at the cursor stands for, or NULL if there is none. It is
// `copied` if its text will be spelt out at once.
const void *use_alias(Parser *parser, bool copied);

// Counts a use of a location's alias that came before its definition. `name` follows its '#'.
void use_deferred_alias(Parser *parser, Str name, Loc use);

// Notes that text which is kept as written may refer to the alias at the cursor.
void refer_to_alias(Parser *parser);

// For Module.aliases.
const Attr *referred_aliases(Parser *parser);

// NULL if it is not defined.
const Attr *attr_alias_named(const Parser *parser, Str name);

// parse_opaque.c

// What follows the '#' or '!' of a dialect's attribute or type, with the aliases in a
// registered dialect's text expanded.
Str parse_dialect_text(Parser *parser);

// A string token as it is written, but with escapes for bytes that are not UTF-8.
Str parse_quoted_text(Parser *parser, Arena *arena);

// scope.c

typedef struct ScopeMark {
  uint32_t shadowed, forward_uses, labels;
  bool isolated;
  const char *start; // These two are for the index.
  uint32_t mentions;
} ScopeMark;

ScopeMark scope_open(Parser *parser, bool isolated);
void scope_close(Parser *parser, ScopeMark mark);

// Says that the name will soon be defined, so that a large table is fetched in the meantime.
void announce_value(const Parser *parser, Str name);

// Names `count` values that lie next to each other.
void define_values(Parser *parser, OperandName name, Value *values, uint32_t count);

// Reads ^name where it starts a block. The block is detached.
Block *define_label(Parser *parser);

// The rest of this part is for recovery.

// Defines a name whose values could not be read. It may be used with any type.
void define_lost_values(Parser *parser, OperandName name);

// These index a use in text that is being skipped. The first is false if the name is not in scope.
bool mention_value(Parser *parser, Str name);
void mention_label(Parser *parser, Str name);
// For a name that is not in scope: indexes it if it is defined later, and otherwise raises no
// error.
void mention_value_later(Parser *parser, OperandName name);

// Forgets the forward uses, from number `first` on, that no op came to hold.
void abandon_forward_uses(Parser *parser, uint32_t first);

// parse_op.c

Block *parse_block_header(Parser *parser, Region *region);
void parse_op_into(Parser *parser, Block *block);

#endif
