// Printing ops. Aliases head the output but depend on what each op's custom form shows, so a module
// is printed twice: first as a rehearsal, which writes nothing and only notes what is mentioned.
#include "core/syntax/printer.h"

#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/syntax/admission.h"
#include "core/syntax/aliases.h"
#include "core/syntax/format.h"
#include "core/syntax/resources.h"
#include "core/syntax/text.h"
#include "core/syntax/value_names.h"

struct Printer {
  Context *ctx;
  Arena arena; // For tables, since the scratch arena is rewound after each op.
  Writer *out;
  PrintOptions options;
  Op *root;
  const Module *module; // NULL when an op is printed alone.
  bool rehearsing;
  Aliases aliases;
  ValueNames names;
  unsigned indent;
  const char *default_dialect;
};

Context *printer_context(const Printer *printer) {
  return printer->ctx;
}

Writer *printer_writer(Printer *printer) {
  return printer->out;
}

void print_text(Printer *printer, const char *text) {
  if (!printer->rehearsing)
    write_text(printer->out, text);
}

void print_int(Printer *printer, int64_t value) {
  if (!printer->rehearsing)
    write_int(printer->out, value);
}

void print_string(Printer *printer, Str text) {
  if (!printer->rehearsing)
    spell_string(printer->out, text);
}

void print_symbol_name(Printer *printer, Str name) {
  write_char(printer->out, '@');
  spell_name(printer->out, name);
}

void print_newline(Printer *printer, unsigned extra) {
  static const char spaces[] = "                                ";
  if (printer->rehearsing)
    return;
  write_char(printer->out, '\n');
  for (size_t left = 2 * (size_t)(printer->indent + extra), step; left; left -= step) {
    step = left < sizeof spaces - 1 ? left : sizeof spaces - 1;
    write_str(printer->out, (Str){spaces, step});
  }
}

static void separate(Printer *printer, uint32_t index) {
  if (index)
    write_text(printer->out, ", ");
}

// Types and attributes

void print_type(Printer *printer, const Type *type) {
  if (printer->rehearsing)
    mention_type(&printer->aliases, type);
  else
    write_type(&printer->aliases, printer->out, type);
}

void print_types(Printer *printer, Types types) {
  for (uint32_t i = 0; i < types.count; i++) {
    separate(printer, i);
    print_type(printer, types.items[i]);
  }
}

void print_result_types(Printer *printer, Types types) {
  if (types.count == 1 && types.items[0]->kind != TYPE_FUNCTION) {
    print_type(printer, types.items[0]);
    return;
  }
  write_char(printer->out, '(');
  print_types(printer, types);
  write_char(printer->out, ')');
}

static void print_attr_with(Printer *printer, const Attr *attr, TypeSuffix suffix) {
  if (printer->rehearsing)
    mention_attr(&printer->aliases, attr, false);
  else
    write_attr(&printer->aliases, printer->out, attr, suffix);
}

void print_attr(Printer *printer, const Attr *attr) {
  print_attr_with(printer, attr, SUFFIX_ALWAYS);
}

void print_attr_without_type(Printer *printer, const Attr *attr) {
  print_attr_with(printer, attr, SUFFIX_NEVER);
}

static bool is_elided(Str name, const char *const *elided) {
  for (; elided && *elided; elided++)
    if (name.data[0] == (*elided)[0] && str_is(name, *elided))
      return true;
  return false;
}

// Visits two dictionaries, either of which may be NULL, as one.
typedef struct Merge {
  const Attr *dicts[2];
  uint32_t next[2];
} Merge;

static const NamedAttr *merge_next(Merge *merge, int *side) {
  const NamedAttr *heads[2];
  for (int i = 0; i < 2; i++) {
    const Attr *dict = merge->dicts[i];
    heads[i] = dict && dict->kind == ATTR_DICT && merge->next[i] < dict->count
                   ? &dict->entries[merge->next[i]]
                   : NULL;
  }
  *side = !heads[0] || (heads[1] && str_compare(heads[1]->name, heads[0]->name) < 0);
  merge->next[*side]++;
  return heads[*side];
}

static void print_entry(Printer *printer, const NamedAttr *entry) {
  if (!printer->rehearsing)
    spell_name(printer->out, entry->name);
  if (entry->value->kind != ATTR_UNIT) {
    write_text(printer->out, " = ");
    print_attr(printer, entry->value);
  }
}

static void print_dict_after(Printer *printer, const char *opening, const Op *op,
                             const char *const *elided) {
  Merge merge = {{op->properties, op->attributes}};
  bool any = false;
  int side = 0;
  for (const NamedAttr *entry; (entry = merge_next(&merge, &side));) {
    if (is_elided(entry->name, elided) ||
        (side == 0 && op_info_property_default(op->info, entry->name) == entry->value))
      continue;
    print_text(printer, any ? ", " : opening);
    print_entry(printer, entry);
    any = true;
  }
  if (any)
    write_char(printer->out, '}');
}

void print_attr_dict(Printer *printer, const Op *op, const char *const *elided) {
  print_dict_after(printer, " {", op, elided);
}

void print_attr_dict_with_keyword(Printer *printer, const Op *op, const char *const *elided) {
  print_dict_after(printer, " attributes {", op, elided);
}

// Values, blocks and locations

void print_value(Printer *printer, const Value *value) {
  if (!printer->rehearsing)
    write_value_name(printer->out, &printer->names, value);
}

void print_operands(Printer *printer, const Op *op, Span span) {
  for (uint32_t i = 0; i < span.count && !printer->rehearsing; i++) {
    separate(printer, i);
    print_value(printer, op_operand(op, span.first + i));
  }
}

void print_operand_types(Printer *printer, const Op *op, Span span) {
  for (uint32_t i = 0; i < span.count; i++) {
    separate(printer, i);
    print_type(printer, op_operand_type(op, span.first + i));
  }
}

void print_successor(Printer *printer, const Block *block) {
  write_block_name(printer->out, &printer->names, block);
}

typedef struct AffineOperands {
  Printer *printer;
  const Use *dims, *symbols;
} AffineOperands;

static void write_affine_operand(void *data, Writer *out, const AffineExpr *leaf) {
  const AffineOperands *operands = data;
  bool symbol = leaf->kind == AFFINE_SYMBOL;
  write_text(out, symbol ? "symbol(" : "");
  print_value(operands->printer, (symbol ? operands->symbols : operands->dims)[leaf->value].value);
  write_text(out, symbol ? ")" : "");
}

void print_affine_expr_of_values(Printer *printer, const AffineExpr *expr, const Use *dims,
                                 const Use *symbols) {
  AffineOperands operands = {printer, dims, symbols};
  Speller speller = {printer->ctx, printer->out, {.affine_leaf = write_affine_operand}, &operands};
  speller_affine_expr(&speller, expr);
}

static void print_location(Printer *printer, Loc loc, const Op *op) {
  if (!printer->options.debug_info)
    return;
  const Attr *location = loc_as_attr(printer->ctx, loc, op == printer->root);
  write_char(printer->out, ' ');
  if (printer->rehearsing)
    mention_attr(&printer->aliases, location, op != NULL);
  else
    write_location(&printer->aliases, printer->out, location, op != NULL);
}

void print_trailing_location(Printer *printer, Loc loc) {
  print_location(printer, loc, NULL);
}

// Regions and ops

static void print_op(Printer *printer, const Op *op);

void print_argument(Printer *printer, const Value *argument) {
  print_value(printer, argument);
  write_text(printer->out, ": ");
  print_type(printer, argument->type);
  if (printer->options.debug_info)
    print_trailing_location(printer, value_loc(argument));
}

static void print_block_header(Printer *printer, const Block *block) {
  Writer *out = printer->out;
  print_newline(printer, 0);
  print_successor(printer, block);
  for (uint32_t i = 0; i < block->arguments.count; i++) {
    write_text(out, i ? ", " : "(");
    print_argument(printer, block_argument(block, i));
  }
  write_text(out, block->arguments.count ? "):" : ":");
  write_predecessors(out, &printer->names, block);
}

static bool is_bare_terminator(const Op *op, const char *terminator) {
  if (!op || !terminator || op->operand_count || op->attributes || !op_is(op, terminator))
    return false;
  for (uint32_t i = 0; i < op->region_count; i++)
    if (op_body(op, i) && op_body(op, i)->first)
      return false;
  return true;
}

// `show_empty_entry` keeps an empty block apart from no block, which custom forms need not do.
static void print_blocks(Printer *printer, const Region *region, RegionStyle style,
                         bool show_empty_entry) {
  const OpRow *row = region->op->info->row;
  const char *outer_dialect = printer->default_dialect;
  printer->default_dialect = row->default_dialect;
  write_char(printer->out, '{');
  FOR_EACH_BLOCK (block, region) {
    if (block != region->first || (show_empty_entry && !op_if_written(block->first)) ||
        (block->arguments.count && !(style & REGION_HIDE_ARGUMENTS)))
      print_block_header(printer, block);
    bool hide = style & REGION_HIDE_BARE_TERMINATOR && block == region->first &&
                is_bare_terminator(block->last, row->terminator);
    printer->indent++;
    for (const Op *op = block->first; op_if_written(op) && !(hide && !op->next); op = op->next) {
      print_newline(printer, 0);
      print_op(printer, op);
    }
    printer->indent--;
  }
  print_newline(printer, 0);
  write_char(printer->out, '}');
  printer->default_dialect = outer_dialect;
}

void print_region(Printer *printer, const Region *region, RegionStyle style) {
  unsigned extra = (style & REGION_INDENTED) != 0;
  printer->indent += extra;
  print_blocks(printer, region, style, false);
  printer->indent -= extra;
}

// Entry by entry, so that a large constant in it is streamed.
static void print_generic_dict(Printer *printer, const Attr *dict) {
  if (dict->kind != ATTR_DICT) {
    print_attr(printer, dict);
    return;
  }
  write_char(printer->out, '{');
  for (uint32_t i = 0; i < dict->count; i++) {
    separate(printer, i);
    print_entry(printer, &dict->entries[i]);
  }
  write_char(printer->out, '}');
}

// mlir-opt meets the parts of a generic op in another order than it prints them.
static void rehearse_generic_op(Printer *printer, const Op *op) {
  for (uint32_t i = 0; i < op->region_count; i++)
    print_blocks(printer, op->regions[i], REGION_PLAIN, true);
  print_operand_types(printer, op, (Span){0, op->operand_count});
  for (uint32_t i = 0; i < op->result_count; i++)
    print_type(printer, op->results[i].type);
  // It also gives no aliases to the properties of an op that it does not know.
  bool opaque =
      op->properties && op_has(op, OP_UNKNOWN) &&
      (op->properties->kind != ATTR_DICT || !dialect_is_registered(printer->ctx, op->info->name));
  if (opaque)
    mention_without_aliases(&printer->aliases, op->properties);
  Merge merge = {{opaque ? NULL : op->properties, op->attributes}};
  int side = 0;
  for (const NamedAttr *entry; (entry = merge_next(&merge, &side));)
    print_attr(printer, entry->value);
}

void print_generic_op(Printer *printer, const Op *op) {
  if (printer->rehearsing) {
    rehearse_generic_op(printer, op);
    return;
  }
  Writer *out = printer->out;
  Span operands = {0, op->operand_count};
  spell_string(out, op->info->name);
  write_char(out, '(');
  print_operands(printer, op, operands);
  write_char(out, ')');
  for (uint32_t i = 0; i < op->successor_count; i++) {
    write_text(out, i ? ", " : "[");
    print_successor(printer, op->successors[i]);
  }
  if (op->successor_count)
    write_char(out, ']');
  if (op->properties) {
    write_text(out, " <");
    print_generic_dict(printer, op->properties);
    write_char(out, '>');
  }
  for (uint32_t i = 0; i < op->region_count; i++) {
    write_text(out, i ? ", " : " (");
    print_blocks(printer, op->regions[i], REGION_PLAIN, true);
  }
  if (op->region_count)
    write_char(out, ')');
  if (op->attributes) {
    write_char(out, ' ');
    print_generic_dict(printer, op->attributes);
  }
  write_text(out, " : (");
  print_operand_types(printer, op, operands);
  write_text(out, ") -> ");
  print_result_types(printer, op_result_types(printer->ctx, op));
}

static Str custom_name(const Printer *printer, Str name) {
  if (!printer->default_dialect)
    return name;
  Str rest = name, dialect = str_split(&rest, '.');
  return str_is(dialect, printer->default_dialect) && !memchr(rest.data, '.', rest.length) ? rest
                                                                                           : name;
}

// Most ops mention nothing new, and then their syntax need not be rehearsed.
static bool is_settled(Aliases *aliases, const Op *op) {
  bool settled =
      attr_is_settled(aliases, op->properties) && attr_is_settled(aliases, op->attributes);
  for (uint32_t i = 0; settled && i < op->operand_count; i++)
    settled = type_is_settled(aliases, op_operand_type(op, i));
  for (uint32_t i = 0; settled && i < op->result_count; i++)
    settled = type_is_settled(aliases, op->results[i].type);
  for (uint32_t region = 0; settled && region < op->region_count; region++)
    FOR_EACH_BLOCK (block, op->regions[region])
      for (uint32_t i = 0; settled && i < block->arguments.count; i++)
        settled = type_is_settled(aliases, block_argument(block, i)->type);
  return settled;
}

static void rehearse_nested_ops(Printer *printer, const Op *parent) {
  for (uint32_t region = 0; region < parent->region_count; region++)
    FOR_EACH_BLOCK (block, parent->regions[region])
      FOR_EACH_OP (op, block)
        print_op(printer, op);
}

static void print_op(Printer *printer, const Op *op) {
  Context *ctx = printer->ctx;
  const OpRow *row = op->info->row;
  guard_poll(&ctx->guard);
  if (printer->rehearsing && !printer->options.debug_info && is_settled(&printer->aliases, op)) {
    rehearse_nested_ops(printer, op);
    return;
  }
  ArenaMark mark = arena_mark(&ctx->scratch);
  if (printer->rehearsing) {
    print_location(printer, op->loc, op);
  } else if (op->result_count) {
    write_result_names(printer->out, &printer->names, op);
    write_text(printer->out, " = ");
  }
  if (printer->options.generic || (!row->print && !(row->format && format_can_show(ctx, op))) ||
      (row->needs_generic_form && row->needs_generic_form(op))) {
    print_generic_op(printer, op);
  } else {
    if (!printer->rehearsing)
      write_str(printer->out, custom_name(printer, op->info->name));
    (row->print ? row->print : format_print)(printer, op);
  }
  if (!printer->rehearsing)
    print_location(printer, op->loc, op);
  arena_rewind(&ctx->scratch, mark);
}

// Whole modules

static void discard(void *data, Str piece) {
  (void)data;
  (void)piece;
}

static void rehearse(Printer *printer) {
  Writer *out = printer->out, nowhere = {.arena = &printer->arena, .sink = discard};
  printer->out = &nowhere;
  printer->rehearsing = true;
  print_op(printer, printer->root);
  printer->rehearsing = false;
  printer->out = out;
}

static void print_root(void *data) {
  Printer *printer = data;
  Context *ctx = printer->ctx;
  // With a chunk in hand, rewinding after each op does not free one and take it again.
  arena_alloc_raw(&ctx->scratch, 1);
  printer->aliases = (Aliases){.ctx = ctx,
                               .arena = &printer->arena,
                               .kept = printer->module ? printer->module->aliases : NULL,
                               .elements = printer->options.elements};
  printer->names = name_values(ctx, &printer->arena, printer->root, printer->options.generic);
  rehearse(printer);
  finish_mentions(&printer->aliases, printer->module && !printer->options.local_scope);
  write_alias_definitions(&printer->aliases, printer->out, false);
  print_op(printer, printer->root);
  write_char(printer->out, '\n');
  write_alias_definitions(&printer->aliases, printer->out, true);
  if (printer->module)
    write_resources(printer->out, printer->module, &printer->aliases,
                    printer->options.resource_bytes);
}

static void run_printer(Context *ctx, Writer *out, Op *root, const Module *module,
                        PrintOptions options) {
  Printer printer = {.ctx = ctx,
                     .arena = {.guard = &ctx->guard, .pool = ctx->arena.pool},
                     .out = out,
                     .options = options,
                     .root = root,
                     .module = module,
                     .default_dialect = "builtin"};
  StopReason reason = guard_run(&ctx->guard, print_root, &printer);
  arena_release(&printer.arena);
  if (reason != STOP_NONE)
    guard_stop(&ctx->guard, reason);
}

void print_module(Context *ctx, Writer *out, const Module *module, PrintOptions options) {
  run_printer(ctx, out, module->root, module, options);
}

void print_op_alone(Context *ctx, Writer *out, Op *op, PrintOptions options) {
  run_printer(ctx, out, op, NULL, options);
}
