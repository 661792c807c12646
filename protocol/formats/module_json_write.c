#include "protocol/formats/module_json.h"

#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/ir/walk.h"
#include "core/support/utf8.h"

// Longer texts are streamed each time rather than kept.
enum { LONGEST_KEPT_TEXT = 4096 };

// A stretch of Encoder.kept.
typedef struct KeptText {
  size_t start, length;
} KeptText;

typedef VEC(KeptText) KeptTexts;

typedef struct Encoder {
  Context *ctx;
  Writer *out;
  Writer spelling;        // Takes one type or attribute. What overflows goes to `out`, escaped.
  bool spelling_spilled;  // Whether some of the current one has.
  Writer kept;            // Escaped spellings, one after another.
  KeptTexts types, attrs; // By id. Empty for those that are not kept.
  Str file;               // The one that short locations are in.
  uint32_t next_value;    // The id of the next value to be defined.
  uint32_t first_value;   // The id of the one named %0 in the nearest isolated op.
  unsigned depth;
} Encoder;

// Strings

// Whether any of eight bytes is a control character, a quote, a backslash or not ASCII.
static bool has_special_byte(const char *bytes) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t word = 0;
  memcpy(&word, bytes, sizeof word);
  uint64_t quotes = word ^ (ones * '"'), backslashes = word ^ (ones * '\\');
  return (word | (word - ones * ' ') | (quotes - ones) | (backslashes - ones)) & (ones * 0x80);
}

static size_t plain_ascii_length(Str text) {
  size_t at = 0;
  while (text.length - at >= sizeof(uint64_t) && !has_special_byte(text.data + at))
    at += sizeof(uint64_t);
  for (; at < text.length; at++) {
    unsigned char byte = (unsigned char)text.data[at];
    if (byte < ' ' || byte >= 0x80 || byte == '"' || byte == '\\')
      break;
  }
  return at;
}

// The inside of a JSON string that gives back the same bytes.
static void write_escaped(Writer *out, Str text) {
  static const char *const escapes[0x100] = {
      ['"'] = "\\\"", ['\\'] = "\\\\", ['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t"};
  static const char hex[] = "0123456789ABCDEF";
  while (text.length) {
    unsigned char byte = (unsigned char)text.data[0];
    size_t plain = byte < 0x80 ? plain_ascii_length((Str){text.data, bulk_piece(text.length)})
                               : utf8_character_length(text);
    if (plain) {
      write_str(out, (Str){text.data, plain});
    } else if (escapes[byte]) {
      write_text(out, escapes[byte]);
    } else {
      write_text(out, "\\u001a"); // MODULE_JSON_BYTE_MARK
      write_str(out, (Str){(char[]){hex[byte >> 4], hex[byte & 15]}, 2});
    }
    text = str_drop(text, plain ? plain : 1);
  }
}

static void write_string(Writer *out, Str text) {
  write_char(out, '"');
  write_escaped(out, text);
  write_char(out, '"');
}

// Types and attributes

static void spill_spelling(void *data, Str piece) {
  Encoder *encoder = data;
  encoder->spelling_spilled = true;
  write_escaped(encoder->out, piece);
}

// Writes `type` or, if that is NULL, `attr`. `id` is its place among `texts`.
static void write_spelled(Encoder *encoder, KeptTexts *texts, uint32_t id, const Type *type,
                          const Attr *attr) {
  Context *ctx = encoder->ctx;
  Writer *spelling = &encoder->spelling, *kept = &encoder->kept;
  while (texts->count <= id)
    VEC_PUSH(&ctx->scratch, texts, (KeptText){0});
  KeptText *text = &texts->items[id];
  write_char(encoder->out, '"');
  if (!text->length) {
    encoder->spelling_spilled = false;
    if (type)
      spell_type(ctx, spelling, type);
    else
      spell_attr(ctx, spelling, attr);
    if (encoder->spelling_spilled || spelling->length > LONGEST_KEPT_TEXT) {
      writer_flush(spelling);
    } else {
      text->start = kept->length;
      write_escaped(kept, (Str){spelling->data, spelling->length});
      text->length = kept->length - text->start;
      spelling->length = 0;
    }
  }
  if (text->length)
    write_str(encoder->out, (Str){kept->data + text->start, text->length});
  write_char(encoder->out, '"');
}

static void write_attr(Encoder *encoder, const Attr *attr) {
  write_spelled(encoder, &encoder->attrs, attr->id, NULL, attr);
}

// Writes `opening` before the first item of a list, and a comma before the others.
static inline void begin_item(Writer *out, size_t index, const char *opening) {
  if (index)
    write_text(out, ", ");
  else
    write_text(out, opening);
}

static void write_dict(Encoder *encoder, const Attr *dict) {
  Writer *out = encoder->out;
  for (uint32_t i = 0; i < dict->count; i++) {
    guard_poll(&encoder->ctx->guard);
    begin_item(out, i, "{");
    write_string(out, dict->entries[i].name);
    write_text(out, ": ");
    write_attr(encoder, dict->entries[i].value);
  }
  write_char(out, '}');
}

// Locations

static Loc op_loc(Context *ctx, const Op *op) {
  return op->block ? op->loc : (Loc){.attr = loc_as_attr(ctx, op->loc, true)};
}

static void write_loc(Encoder *encoder, Loc loc) {
  Writer *out = encoder->out;
  Place place;
  bool is_plain = loc_plain_place(encoder->ctx, loc, &place);
  if (!is_plain && (!loc.attr || loc.attr->kind == ATTR_LOC_UNKNOWN))
    return;
  write_text(out, ", \"loc\": ");
  if (is_plain && str_equal(place.file, encoder->file)) {
    write_char(out, '"');
    write_uint(out, place.line);
    write_char(out, ':');
    write_uint(out, place.column);
    write_char(out, '"');
    return;
  }
  write_attr(encoder, loc_as_attr(encoder->ctx, loc, false));
}

// Ops

static void write_value_name(Encoder *encoder, const Value *value) {
  write_text(encoder->out, "\"%");
  write_uint(encoder->out, value->id - encoder->first_value);
  write_char(encoder->out, '"');
}

static void write_block_name(Encoder *encoder, const Block *block) {
  write_text(encoder->out, "\"^bb");
  write_uint(encoder->out, block->id - block->region->first->id);
  write_char(encoder->out, '"');
}

static void write_definition(Encoder *encoder, const Value *value) {
  encoder->next_value = value->id + 1;
  write_text(encoder->out, "{\"name\": ");
  write_value_name(encoder, value);
  write_text(encoder->out, ", \"type\": ");
  write_spelled(encoder, &encoder->types, value->type->id, value->type, NULL);
  if (!value->op)
    write_loc(encoder, value_loc(value));
  write_char(encoder->out, '}');
}

static void write_line_break(Encoder *encoder) {
  write_char(encoder->out, '\n');
  for (unsigned level = 0; level < encoder->depth; level++)
    write_text(encoder->out, "  ");
}

static void write_op(Encoder *encoder, const Op *op);

// "ops": [...], with `first` and those after it on a line each.
static void write_ops(Encoder *encoder, const Op *first) {
  write_text(encoder->out, "\"ops\": [");
  encoder->depth++;
  for (const Op *op = first; op_if_written(op); op = op->next) {
    write_line_break(encoder);
    write_op(encoder, op);
    if (op_if_written(op->next))
      write_char(encoder->out, ',');
  }
  encoder->depth--;
  if (op_if_written(first))
    write_line_break(encoder);
  write_char(encoder->out, ']');
}

static void write_block(Encoder *encoder, const Block *block) {
  Writer *out = encoder->out;
  guard_poll(&encoder->ctx->guard);
  write_char(out, '{');
  if (block->prev || block->next || (block->last && block->last->successor_count)) {
    write_text(out, "\"name\": ");
    write_block_name(encoder, block);
    write_text(out, ", ");
  }
  for (uint32_t i = 0; i < block->arguments.count; i++) {
    begin_item(out, i, "\"arguments\": [");
    write_definition(encoder, block_argument(block, i));
  }
  if (block->arguments.count)
    write_text(out, "], ");
  write_ops(encoder, block->first);
  write_char(out, '}');
}

static void write_regions(Encoder *encoder, const Op *op) {
  Writer *out = encoder->out;
  uint32_t outer_first_value = encoder->first_value;
  if (op_has(op, OP_ISOLATED))
    encoder->first_value = encoder->next_value;
  for (uint32_t i = 0; i < op->region_count; i++) {
    begin_item(out, i, ", \"regions\": [");
    write_text(out, "{\"blocks\": [");
    FOR_EACH_BLOCK (block, op->regions[i]) {
      begin_item(out, block->prev != NULL, "");
      write_block(encoder, block);
    }
    write_text(out, "]}");
  }
  write_char(out, ']');
  encoder->first_value = outer_first_value;
}

static void write_op(Encoder *encoder, const Op *op) {
  Writer *out = encoder->out;
  guard_poll(&encoder->ctx->guard);
  write_text(out, "{\"op\": ");
  write_string(out, op->info->name);
  for (uint32_t i = 0; i < op->result_count; i++) {
    begin_item(out, i, ", \"results\": [");
    write_definition(encoder, &op->results[i]);
  }
  if (op->result_count)
    write_char(out, ']');
  for (uint32_t i = 0; i < op->operand_count; i++) {
    begin_item(out, i, ", \"operands\": [");
    write_value_name(encoder, op_operand(op, i));
  }
  if (op->operand_count)
    write_char(out, ']');
  for (uint32_t i = 0; i < op->successor_count; i++) {
    begin_item(out, i, ", \"successors\": [");
    write_block_name(encoder, op->successors[i]);
  }
  if (op->successor_count)
    write_char(out, ']');
  if (op->properties) {
    write_text(out, ", \"properties\": ");
    if (op->properties->kind == ATTR_DICT && op->properties->count)
      write_dict(encoder, op->properties);
    else
      write_attr(encoder, op->properties);
  }
  if (op->attributes && op->attributes->count) {
    write_text(out, ", \"attributes\": ");
    write_dict(encoder, op->attributes);
  }
  write_loc(encoder, op_loc(encoder->ctx, op));
  if (op->region_count)
    write_regions(encoder, op);
  write_char(out, '}');
}

// The document

static void write_file(Encoder *encoder, Op *root) {
  WALK_OPS (op, encoder->ctx, root) {
    Place place;
    if (loc_plain_place(encoder->ctx, op_loc(encoder->ctx, op), &place) && place.file.length) {
      encoder->file = place.file;
      write_text(encoder->out, ", \"file\": ");
      write_string(encoder->out, place.file);
      return;
    }
  }
}

static void write_resources(Writer *out, const Module *module) {
  write_text(out, ", \"resources\": [");
  for (uint32_t i = 0; i < module->resources.count; i++) {
    const Resource *resource = &module->resources.items[i];
    write_text(out, i ? ",\n  " : "\n  ");
    write_text(out, resource->external ? "{\"external\": " : "{\"dialect\": ");
    write_string(out, resource->group);
    write_text(out, ", \"key\": ");
    write_string(out, resource->key);
    write_text(out, ", \"value\": ");
    write_string(out, resource->value);
    write_char(out, '}');
  }
  write_text(out, "\n]");
}

void module_to_json(Context *ctx, Writer *out, const Module *module) {
  Encoder encoder = {ctx,
                     out,
                     .spelling = {&ctx->arena, spill_spelling, &encoder},
                     .kept = {&ctx->scratch},
                     .next_value = 1,
                     .first_value = 1};
  ir_number(ctx, module->root);
  write_text(out, "{\"version\": ");
  write_int(out, MODULE_JSON_VERSION);
  write_file(&encoder, module->root);
  write_text(out, ", ");
  write_ops(&encoder, module->root);
  if (module->aliases) {
    write_text(out, ", \"aliases\": ");
    write_dict(&encoder, module->aliases);
  }
  if (module->resources.count)
    write_resources(out, module);
  write_text(out, "}\n");
}
