#include "core/passes/plan/copies/touches.h"

#include "core/buffers/emit.h"
#include "core/buffers/hooks.h"
#include "core/buffers/lifetimes.h"
#include "core/dialects/linalg/linalg.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/ir/walk.h"
#include "core/passes/plan/copies/views.h"
#include "core/passes/plan/memory.h"
#include "core/support/sweep.h"

// Values

static View view_through(Touches *touches, const Op *op) {
  const View *source = view_of(touches, op_operand(op, 0));
  Storage *storage = source->storage ? source->storage : &touches->foreign;
  const ViewKind *kind = view_kind(op);
  if (!kind)
    return (View){storage};
  return (View){storage, op_operand(op, 0), source->is_whole && kind->invert, source->is_plain};
}

void touches_add_view(Touches *touches, Op *op) {
  take_position(op);
  View view = view_through(touches, op);
  op->results->id = touches->views.count;
  VEC_PUSH(&touches->ctx->scratch, &touches->views, view);
}

static bool is_plain_allocation(Context *ctx, const Op *op) {
  const Type *type = op->results->type;
  return type_is_memref(type) && type->rank != UNRANKED && !type->layout &&
         !type_is_buffer(type->element) && op_has(op, OP_PURE) &&
         (op_is_allocation(ctx, op) || op_is(op, "memref.alloca"));
}

static View define_result(Touches *touches, Op *op, SymbolTables *symbols) {
  Arena *scratch = &touches->ctx->scratch;
  if (op_is_view(op))
    return view_through(touches, op);
  if (is_plain_allocation(touches->ctx, op)) {
    Storage *storage = ARENA_NEW(scratch, Storage);
    storage->allocation = op;
    VEC_PUSH(scratch, &touches->allocations, storage);
    return (View){storage, .is_whole = true, .is_plain = true};
  }
  const Op *global =
      op_is(op, "memref.get_global") ? symbol_resolve(symbols, op, op_property(op, "name")) : NULL;
  if (!global || !op_property(global, "constant") || !op_property(global, "initial_value"))
    return (View){&touches->foreign};
  Storage *storage = ARENA_NEW(scratch, Storage);
  storage->constant = op_property(global, "initial_value");
  return (View){storage, .is_plain = true};
}

// Escapes

bool op_is_opaque(const Op *op) {
  return op->region_count && (op_flow(op) == FLOW_UNKNOWN || op_has(op, OP_ISOLATED));
}

bool op_accounts_for(const Op *op, uint32_t operand) {
  Marks marks = op_operand_marks(op, operand);
  if (!op_has(op, OP_PURE) || op_handoff_count(op) || (marks & MARK_EXPOSED))
    return false;
  if (marks & MARK_FREE)
    return op_only_frees(op);
  if (marks & MARK_VIEWED)
    return op_is_view(op);
  for (uint32_t i = 0; !op_is_view(op) && i < op->result_count; i++) {
    const Type *type = op->results[i].type;
    if (marks ? type_is_buffer(type) && !(op_result_marks(op, i) & MARK_ALLOC)
              : type->kind != TYPE_INDEX)
      return false;
  }
  return marks || (op->result_count && !op->region_count);
}

static void escape(Storage *storage, Op *op) {
  if (!storage || !storage->allocation)
    return;
  Block *home = storage->allocation->block;
  Op *at = ancestor_in(home, op);
  at = at ? at : home->last;
  if (!storage->escape || at->id < storage->escape->id)
    storage->escape = at;
}

static void find_escapes(Touches *touches, Op *op) {
  ir_look_ahead(op);
  if (op_is_opaque(op)) {
    WALK_OPS (nested, touches->ctx, op)
      for (uint32_t i = 0; i < nested->operand_count; i++)
        escape(view_of(touches, op_operand(nested, i))->storage, op);
    return;
  }
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Storage *storage = view_of(touches, op_operand(op, i))->storage;
    if (!storage || !storage->allocation)
      continue;
    // A view is taken for foreign if the text has it before its source.
    if (!op_accounts_for(op, i) ||
        (i == 0 && op_is_view(op) && view_of(touches, op->results)->storage != storage))
      escape(storage, op);
  }
}

// Lists

void touch_link(Touch *touch, Storage *storage, Touch *after) {
  Touch **from = after ? &after->next : &storage->first;
  touch->storage = storage;
  touch->prev = after;
  touch->next = *from;
  *(touch->next ? &touch->next->prev : &storage->last) = touch;
  *from = touch;
}

void touch_unlink(Touch *touch) {
  Storage *storage = touch->storage;
  *(touch->prev ? &touch->prev->next : &storage->first) = touch->next;
  *(touch->next ? &touch->next->prev : &storage->last) = touch->prev;
  storage->has_lost_touches = true;
}

static void append_unnamed(Touches *touches, Storage *storage, Op *op, TouchFlags flags) {
  Touch *touch = ARENA_NEW(&touches->ctx->scratch, Touch);
  *touch = (Touch){.op = op, .flags = flags};
  touch_link(touch, storage, storage->last);
}

static Storage *storage_at(Touches *touches, const Value *value, const Op *op) {
  Storage *storage = view_of(touches, value)->storage;
  bool has_escaped = storage && storage->escape &&
                     (op->id >= storage->escape->id || op->id < storage->allocation->id);
  return !storage || has_escaped ? &touches->foreign : storage;
}

// What ops do

static bool is_copy_op(Context *ctx, const Op *op) {
  if (op->operand_count != 2 || op->result_count || op->region_count ||
      !(op_operand_marks(op, 0) & MARK_READ) || !(op_operand_marks(op, 1) & MARK_WRITE) ||
      !type_is_memref(op_operand_type(op, 0)) || !type_is_memref(op_operand_type(op, 1)))
    return false;
  if (op_is(op, "memref.copy"))
    return true;
  // The program may use a policy's op for more than copying: to convert, or to fill a part.
  const Type *source = op_operand_type(op, 0), *target = op_operand_type(op, 1);
  return source->element == target->element && type_compatible_shape(source, target) &&
         op_is_as_chosen(op, hooks_choose_op(ctx, op->loc, ACTION_COPY, source, target));
}

// The output's map is a permutation.
static bool is_in_step(const Type *input, const Attr *map, const Type *output,
                       const Attr *output_map) {
  if (!type_same_shape(input, output))
    return false;
  for (uint32_t i = 0; i < map->count; i++)
    if (map->exprs[i] != output_map->exprs[i] && output->shape[i] != 1)
      return false;
  return true;
}

static Value *filler_of(const Op *op, const Type *element) {
  const Block *payload = op_body(op, 0);
  Value *yielded = op_operand(payload->last, 0);
  if (value_block(yielded) == payload)
    yielded = yielded->op ? NULL : op_operand(op, yielded->index);
  return payload->first == payload->last && yielded && yielded->type == element ? yielded : NULL;
}

static bool describe_structured(Context *ctx, Overwrite *overwrite) {
  const Op *op = overwrite->op;
  Span inits = op_marked_operands(op, MARK_INIT);
  if (inits.count != 1 || !overwrite->touches[inits.first].storage ||
      op_property(op, "library_call"))
    return false;
  const Value *old = linalg_payload_argument(op, inits.first);
  if (old && old->uses)
    return false;
  const Type *output = op_operand_type(op, inits.first);
  const Attr *const *maps = linalg_loops(ctx, op).maps;
  if (!linalg_writes_every_element(ctx, op, maps[inits.first], output))
    return false;
  bool visits_once = affine_map_is_permutation(ctx, maps[inits.first]);
  for (uint32_t i = 0; visits_once && i < inits.first; i++)
    if (overwrite->touches[i].storage &&
        is_in_step(op_operand_type(op, i), maps[i], output, maps[inits.first]))
      overwrite->touches[i].flags |= TOUCH_IN_STEP;
  const Op *first = op_body(op, 0)->first;
  overwrite->is_copy = inits.first == 1 && (overwrite->touches[0].flags & TOUCH_IN_STEP) &&
                       !first->next && op_operand(first, 0) == linalg_payload_argument(op, 0);
  overwrite->filler = filler_of(op, output->element);
  return true;
}

static void describe_overwrite(Touches *touches, Op *op, Touch *operands) {
  Context *ctx = touches->ctx;
  Overwrite found = {op, &operands[op->operand_count - 1], operands};
  if (is_copy_op(ctx, op)) {
    found.is_copy = true;
    operands[0].flags |= TOUCH_IN_STEP;
  } else if (!op_has(op, OP_STRUCTURED) || !describe_structured(ctx, &found)) {
    return;
  }
  found.target->flags |= TOUCH_DISCARDS;
  found.target->overwrite = arena_copy(&ctx->scratch, &found, sizeof found);
  VEC_PUSH(&ctx->scratch, &touches->overwrites, found.target->overwrite);
}

static void record_operands(Touches *touches, Op *op) {
  Arena *scratch = &touches->ctx->scratch;
  Touch *operands = NULL;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Value *value = op_operand(op, i);
    Marks marks = type_is_buffer(value->type) ? op_operand_marks(op, i) : 0;
    if (!(marks & (MARK_READ | MARK_WRITE | MARK_FREE)))
      continue;
    Storage *storage = storage_at(touches, value, op);
    if (marks & MARK_FREE) {
      if (storage->allocation)
        VEC_PUSH(scratch, &storage->frees, op);
      else
        append_unnamed(touches, &touches->foreign, op, TOUCH_WRITES);
      continue;
    }
    operands = operands ? operands : ARENA_ARRAY(scratch, Touch, op->operand_count);
    operands[i] =
        (Touch){.op = op, .use = &op->operands[i], .flags = marks & MARK_WRITE ? TOUCH_WRITES : 0};
    touch_link(&operands[i], storage, storage->last);
  }
  if (operands)
    describe_overwrite(touches, op, operands);
}

// A tensor may stand for a buffer that has not been found yet.
static bool may_touch_anything(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_tensor_like(op_operand_type(op, i)))
      return true;
  return op_is_opaque(op) || (!op_has(op, OP_PURE) && !op_has(op, OP_TERMINATOR));
}

static bool has_buffer_operand(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      return true;
  return false;
}

// Gives the ops that concern memory.
static OpVec define_values(Touches *touches, SymbolTables *symbols) {
  Context *ctx = touches->ctx;
  Op *function = touches->function;
  OpVec found = {0};
  VEC_RESERVE(&ctx->scratch, &found, touches->position_count);
  for (Op *op = walk_next(ctx, function, function); op;
       op = (op_is_opaque(op) ? walk_skip : walk_next)(ctx, function, op)) {
    bool gives_buffer = op->result_count && type_is_buffer(op->results->type);
    if (gives_buffer)
      touches->views.items[op->results->id] = define_result(touches, op, symbols);
    for (uint32_t i = 1; i < op->result_count; i++)
      if (type_is_buffer(op->results[i].type) && op_is_view(op))
        escape(view_of(touches, op_operand(op, 0))->storage, op);
    bool may_be_escape = op->region_count || op->successor_count;
    if (gives_buffer || may_be_escape || has_buffer_operand(op) || may_touch_anything(op))
      VEC_PUSH(&ctx->scratch, &found, op);
  }
  return found;
}

Touches *touches_of(Context *ctx, Op *function, SymbolTables *symbols) {
  IrCounts counts = ir_number(ctx, function);
  Touches *touches = ARENA_NEW(&ctx->scratch, Touches);
  *touches = (Touches){ctx, function, counts.ops};
  touches->views.items = ARENA_ARRAY(&ctx->scratch, View, counts.values);
  touches->views.count = touches->views.capacity = counts.values;
  OpVec ops = define_values(touches, symbols);
  SWEEP (i, &ctx->guard, ops)
    find_escapes(touches, ops.items[i]);

  // Foreign memory gains the allocations that escape, so nothing may move across that point.
  bool *is_escape = ARENA_ARRAY(&ctx->scratch, bool, counts.ops);
  for (uint32_t i = 0; i < touches->allocations.count; i++)
    if (touches->allocations.items[i]->escape)
      is_escape[touches->allocations.items[i]->escape->id] = true;
  SWEEP (i, &ctx->guard, ops) {
    Op *op = ops.items[i];
    ir_look_ahead(op);
    Storage *made = op->result_count ? view_of(touches, op->results)->storage : NULL;
    if (made && made->allocation == op)
      append_unnamed(touches, made, op, TOUCH_WRITES | TOUCH_DISCARDS);
    if (may_touch_anything(op) || is_escape[op->id])
      append_unnamed(touches, &touches->foreign, op, TOUCH_WRITES);
    if (!op_is_opaque(op) && op_has(op, OP_PURE))
      record_operands(touches, op);
  }
  for (uint32_t i = 0; i < touches->allocations.count; i++) {
    Storage *storage = touches->allocations.items[i];
    if (storage->escape)
      append_unnamed(touches, storage, storage->escape, TOUCH_WRITES);
  }
  return touches;
}

// Questions

bool touch_only_discards(const Touch *touch) {
  const Op *op = touch->op, *next = touch->next ? touch->next->op : NULL;
  return (touch->flags & TOUCH_DISCARDS) && !(touch->prev && touch->prev->op == op) &&
         !(next && (next == op || (next->id > op->id && next->id <= op->last_id)));
}

bool touch_starts_afresh(const Touches *touches, const Touch *touch, const Block *block) {
  return touch->storage->allocation && touch->op->block == block && touch_only_discards(touch) &&
         (!touch->use || view_of(touches, touched_value(touch))->is_whole);
}

// After its last touch, only another run of the block can reach the storage.
bool is_dead_after(const Touches *touches, const Touch *touch, const Block *block) {
  return touch_starts_afresh(touches, touch->next ? touch->next : touch->storage->first, block);
}

// Erasing

void overwrite_erase(Touches *touches, Overwrite *overwrite) {
  Op *op = overwrite->op;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (overwrite->touches[i].storage)
      touch_unlink(&overwrite->touches[i]);
    VEC_PUSH(&touches->ctx->scratch, &touches->orphans, op_operand(op, i));
  }
  op_erase(op);
  overwrite->op = NULL;
}

static bool is_only_freed(Touches *touches, const Storage *storage) {
  ValueVec pending = {0};
  VEC_PUSH(&touches->ctx->scratch, &pending, storage->allocation->results);
  while (pending.count) {
    const Value *value = VEC_POP(&pending);
    FOR_EACH_USE (use, value) {
      if (!op_is_view(use->op) && !op_only_frees(use->op))
        return false;
      for (uint32_t i = 0; i < use->op->result_count; i++) {
        VEC_PUSH(&touches->ctx->scratch, &pending, &use->op->results[i]);
        VEC_PUSH(&touches->ctx->scratch, &touches->orphans, &use->op->results[i]);
      }
    }
  }
  return true;
}

static void erase_and_orphan(Touches *touches, Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    VEC_PUSH(&touches->ctx->scratch, &touches->orphans, op_operand(op, i));
  op_erase(op);
}

void touches_sweep(Touches *touches) {
  for (uint32_t i = 0; i < touches->allocations.count; i++) {
    const Storage *storage = touches->allocations.items[i];
    if (storage->has_lost_touches && storage->first == storage->last &&
        is_only_freed(touches, storage))
      for (uint32_t k = 0; k < storage->frees.count; k++)
        erase_and_orphan(touches, storage->frees.items[k]);
  }
  while (touches->orphans.count) {
    guard_poll(&touches->ctx->guard);
    Op *op = VEC_POP(&touches->orphans)->op;
    if (op && op->block && !op->region_count && op_is_unused(op))
      erase_and_orphan(touches, op);
  }
}
