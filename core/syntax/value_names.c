#include "core/syntax/value_names.h"

#include "core/ir/spelling.h"
#include "core/support/sweep.h"

#define NO_NUMBER UINT32_MAX

// Printed as the stem and then the number; either may be missing.
typedef struct ValueName {
  const Value *value; // Tells values outside the root, whose ids are stale.
  const char *stem;
  uint32_t stem_length, number;
  uint32_t pack_index, pack_size; // Results that share a name are a pack.
} ValueName;

typedef struct BlockName {
  const Block *block;
  uint32_t number;
  IndexVec predecessors; // The number of the source of each edge.
} BlockName;

// A name that an op has asked for.
typedef struct Stem {
  Str text;
  Str numbered; // With '_' after it.
  bool taken;
} Stem;

typedef struct Counters {
  uint32_t value, argument, conflict;
} Counters;

typedef struct Namer {
  Context *ctx;
  Arena *arena;
  ValueNames names;
  bool generic;
  Counters next;
  StrMap stems;
  VEC(Stem *) taken;
  OpVec parents; // The ops whose regions have yet to be named.
} Namer;

// A stem must be a valid name that no number, argument or numbered stem can equal.
static Str sanitize(Arena *arena, Str hint) {
  size_t digits = 0;
  while (digits < hint.length && is_digit(hint.data[hint.length - 1 - digits]))
    digits++;
  Str head = {hint.data, hint.length - digits};
  char *text = arena_alloc_raw(arena, hint.length + 3), *at = text;
  if (is_digit(hint.data[0]))
    *at++ = '_';
  for (size_t i = 0; i < hint.length; i++)
    *at++ = (char)(continues_identifier(hint.data[i]) || hint.data[i] == '-' ? hint.data[i] : '_');
  if (digits && (!head.length || str_is(head, "arg") || at[-1 - (ptrdiff_t)digits] == '_'))
    *at++ = '_';
  *at = '_';
  return (Str){text, (size_t)(at - text)};
}

static Stem *stem_for(Namer *namer, Str hint) {
  Stem *stem = str_map_get(&namer->stems, hint);
  if (stem)
    return stem;
  Str text = sanitize(namer->arena, hint);
  void **slot = str_map_slot(namer->arena, &namer->stems, text);
  if (!*slot) {
    stem = ARENA_NEW(namer->arena, Stem);
    *stem = (Stem){text, {text.data, text.length + 1}};
    *slot = stem;
  }
  return *slot;
}

static ValueName fresh_name(Namer *namer, Str hint) {
  if (!hint.length)
    return (ValueName){.number = namer->next.value++};
  Stem *stem = stem_for(namer, hint);
  Str text = stem->taken ? stem->numbered : stem->text;
  ValueName name = {.stem = text.data, .stem_length = (uint32_t)text.length, .number = NO_NUMBER};
  if (stem->taken)
    name.number = namer->next.conflict++;
  else
    VEC_PUSH(namer->arena, &namer->taken, stem);
  stem->taken = true;
  return name;
}

static Str result_hint(const Namer *namer, const Op *op, uint32_t result) {
  const OpRow *row = op->info->row;
  if (namer->generic)
    return (Str){0};
  if (row->name_result)
    return row->name_result(namer->ctx, op, result);
  return row->result_name && result == 0 ? str(row->result_name) : (Str){0};
}

static void name_results(Namer *namer, const Op *op) {
  ValueName pack = {0};
  for (uint32_t i = 0; i < op->result_count; i++) {
    Str hint = result_hint(namer, op, i);
    if (i == 0 || hint.length)
      pack = fresh_name(namer, hint);
    pack.value = &op->results[i];
    namer->names.values[pack.value->id] = pack;
    pack.pack_index++;
  }
  for (uint32_t i = op->result_count, size = 0; i-- > 0;) {
    ValueName *name = &namer->names.values[op->results[i].id];
    size = size ? size : name->pack_index + 1;
    name->pack_size = size;
    if (name->pack_index == 0)
      size = 0;
  }
}

static ValueName argument_name(Namer *namer, const Block *block, uint32_t index) {
  if (block->prev)
    return (ValueName){.number = namer->next.value++};
  const Op *parent = block_parent(block);
  Str hint = {0};
  if (!namer->generic && parent->info->row->name_argument)
    hint = parent->info->row->name_argument(parent, index);
  if (hint.length)
    return fresh_name(namer, hint);
  return (ValueName){.stem = "arg", .stem_length = 3, .number = namer->next.argument++};
}

static void record_edges(Namer *namer, const Op *op, uint32_t source) {
  for (uint32_t i = 0; i < op->successor_count; i++) {
    BlockName *target = &namer->names.blocks[op->successors[i]->id];
    VEC_PUSH(namer->arena, &target->predecessors, source);
  }
}

static void name_block(Namer *namer, const Block *block, uint32_t number) {
  guard_poll(&namer->ctx->guard);
  BlockName *own = &namer->names.blocks[block->id];
  own->block = block;
  own->number = number;
  for (uint32_t i = 0; i < block->arguments.count; i++) {
    ValueName name = argument_name(namer, block, i);
    name.value = block_argument(block, i);
    namer->names.values[name.value->id] = name;
  }
  FOR_EACH_OP (op, block) {
    guard_poll(&namer->ctx->guard);
    name_results(namer, op);
    record_edges(namer, op, number);
    if (op->region_count)
      VEC_PUSH(namer->arena, &namer->parents, op);
  }
}

// A region's own values are named first, and then the nested regions from the last to the first.
static void name_regions(Namer *namer, const Op *parent) {
  for (uint32_t i = parent->region_count; i-- > 0;) {
    guard_poll(&namer->ctx->guard);
    Counters outer = namer->next;
    uint32_t outer_taken = namer->taken.count, outer_parents = namer->parents.count, number = 0;
    FOR_EACH_BLOCK (block, parent->regions[i])
      name_block(namer, block, number++);
    while (namer->parents.count > outer_parents) {
      if (namer->parents.count > SWEEP_LEAD)
        op_prefetch(namer->parents.items[namer->parents.count - SWEEP_LEAD]);
      name_regions(namer, VEC_POP(&namer->parents));
    }
    while (namer->taken.count > outer_taken)
      VEC_POP(&namer->taken)->taken = false;
    if (!namer->generic)
      namer->next = outer;
  }
}

ValueNames name_values(Context *ctx, Arena *arena, Op *root, bool generic) {
  IrCounts counts = ir_number(ctx, root);
  Namer namer = {ctx,
                 arena,
                 {counts, ARENA_ARRAY(arena, ValueName, counts.values),
                  ARENA_ARRAY(arena, BlockName, counts.blocks)},
                 generic};
  name_results(&namer, root);
  name_regions(&namer, root);
  return namer.names;
}

static void write_pack_name(Writer *out, const ValueName *name) {
  write_char(out, '%');
  write_str(out, (Str){name->stem, name->stem_length});
  if (name->number != NO_NUMBER)
    write_uint(out, name->number);
}

void write_value_name(Writer *out, const ValueNames *names, const Value *value) {
  if (value->id >= names->counts.values || names->values[value->id].value != value) {
    write_text(out, "%outside");
    return;
  }
  const ValueName *name = &names->values[value->id];
  write_pack_name(out, name);
  if (name->pack_size > 1) {
    write_char(out, '#');
    write_uint(out, name->pack_index);
  }
}

void write_result_names(Writer *out, const ValueNames *names, const Op *op) {
  for (uint32_t i = 0; i < op->result_count;) {
    const ValueName *name = &names->values[op->results[i].id];
    if (i)
      write_text(out, ", ");
    write_pack_name(out, name);
    if (name->pack_size > 1) {
      write_char(out, ':');
      write_uint(out, name->pack_size);
    }
    i += name->pack_size;
  }
}

void write_block_name(Writer *out, const ValueNames *names, const Block *block) {
  if (block->id >= names->counts.blocks || names->blocks[block->id].block != block) {
    write_text(out, "^outside");
    return;
  }
  write_text(out, "^bb");
  write_uint(out, names->blocks[block->id].number);
}

void write_predecessors(Writer *out, const ValueNames *names, const Block *block) {
  const BlockName *name = &names->blocks[block->id];
  uint32_t count = name->predecessors.count;
  if (!count) {
    write_text(out, name->number ? "  // no predecessors" : "");
    return;
  }
  write_text(out, "  // ");
  if (count > 1)
    write_uint(out, count);
  write_text(out, count > 1 ? " preds: " : "pred: ");
  for (uint32_t i = 0; i < count; i++) {
    write_text(out, i ? ", ^bb" : "^bb");
    write_uint(out, name->predecessors.items[i]);
  }
}
