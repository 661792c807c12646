#include "core/passes/kernels/sequences.h"

#include "core/ir/call_graph.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/walk.h"

#include <stdlib.h>

enum {
  MOST_ANCHORS = 16,
  MOST_VIEW_DEPTH = 8,
  LEAST_REPEATS = 3, // Of an anchor, and of a view that is made again in the shared function.
  CALL_COST = 4,     // In steps: a sequence is passed several times as many buffers.
};

// Equal lists of words get one of these.
typedef struct Form {
  uint32_t count;
  uint32_t number; // In the order first met.
} Form;

typedef struct Step {
  Op *op;
  Form *form;
  bool follows_barrier; // The steps before it cannot move down to it.
} Step;

typedef VEC(uintptr_t) Words;

typedef struct Finder {
  Context *ctx;
  SymbolTables *tables;
  Sites *sites;
  VEC(Step) steps;
  StrMap forms;
  uint32_t form_count;
  PtrMap view_forms; // By value.
} Finder;

static Form *form_of_words(Finder *finder, StrMap *forms, const uintptr_t *words, size_t count) {
  Arena *arena = &finder->ctx->scratch;
  Str key = {(const char *)words, count * sizeof *words};
  Form *form = str_map_get(forms, key);
  if (!form) {
    form = *str_map_slot(arena, forms, str_copy(arena, key)) = ARENA_NEW(arena, Form);
    form->number = finder->form_count++;
  }
  return form;
}

// Views

static bool is_scalar_constant(const Value *value) {
  return value_constant(value) && !type_is_buffer(value->type) && !type_is_tensor_like(value->type);
}

static bool is_static_view(const Op *op) {
  if (!op || !op_is_view(op) || op->result_count != 1)
    return false;
  for (uint32_t i = 1; i < op->operand_count; i++)
    if (!is_scalar_constant(op_operand(op, i)))
      return false;
  return true;
}

// What stays the same from one layer to the next: how a view is taken, but not of which buffer.
static Form *view_form(Finder *finder, const Value *value) {
  const Op *op = value->op;
  int depth = 0;
  for (const Op *view = op; depth <= MOST_VIEW_DEPTH && is_static_view(view);
       view = op_operand(view, 0)->op)
    depth++;
  if (depth == 0 || depth > MOST_VIEW_DEPTH)
    return NULL;
  Arena *arena = &finder->ctx->scratch;
  Form *form = ptr_map_get(&finder->view_forms, value);
  if (form)
    return form;
  Words words = {0};
  const void *const parts[] = {
      op->info,    op->properties,         op->attributes,
      value->type, op_operand_type(op, 0), view_form(finder, op_operand(op, 0))};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    VEC_PUSH(arena, &words, (uintptr_t)parts[i]);
  for (uint32_t i = 1; i < op->operand_count; i++)
    VEC_PUSH(arena, &words, (uintptr_t)value_constant(op_operand(op, i)));
  form = form_of_words(finder, &finder->forms, words.items, words.count);
  return *ptr_map_slot(arena, &finder->view_forms, value) = form;
}

// A view that each layer takes in its own way is passed, so that the layers are still equal.
static const Form *common_view(const Finder *finder, const Value *value) {
  const Form *form = ptr_map_get(&finder->view_forms, value);
  return form && form->count >= LEAST_REPEATS ? form : NULL;
}

// Steps

static bool is_step(Finder *finder, Op *op) {
  if (op->result_count || op_has(op, OP_TERMINATOR))
    return false;
  if (op_has(op, OP_CALL))
    return op_attribute(call_callee(finder->tables, op), KERNEL_ATTRIBUTE);
  return (!op->region_count || op_has(op, OP_STRUCTURED)) && op_can_be_shared(finder->ctx, op);
}

static void find_steps(Finder *finder, Block *block) {
  bool follows_barrier = false;
  FOR_EACH_OP (op, block) {
    guard_poll(&finder->ctx->guard);
    if (!is_step(finder, op)) {
      follows_barrier |= op->region_count || (op_own_effects(op) & ~(Effects)EFFECT_ALLOCATE);
      continue;
    }
    VEC_PUSH(&finder->ctx->scratch, &finder->steps, (Step){op, NULL, follows_barrier});
    follows_barrier = false;
    for (uint32_t i = 0; i < op->operand_count; i++) {
      Form *form = view_form(finder, op_operand(op, i));
      if (form)
        form->count++;
    }
  }
}

// Equal forms only suggest equal steps. Whether two sequences can share is decided on their drafts.
static void give_form(Finder *finder, Step *step) {
  Arena *arena = &finder->ctx->scratch;
  const Op *op = step->op;
  Words words = {0};
  VEC_PUSH(arena, &words, (uintptr_t)op->info);
  VEC_PUSH(arena, &words, (uintptr_t)op->properties);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Value *value = op_operand(op, i);
    const void *kind = is_scalar_constant(value) ? (const void *)value_constant(value)
                                                 : common_view(finder, value);
    VEC_PUSH(arena, &words, (uintptr_t)(kind ? kind : value->type));
  }
  step->form = form_of_words(finder, &finder->forms, words.items, words.count);
  step->form->count++;
}

// Cutting

typedef struct Piece {
  uint32_t first, length;
  const Form *form;
} Piece;

typedef struct Cut {
  VEC(Piece) pieces;
  int64_t gain; // In steps.
} Cut;

static int64_t gain_of(Piece piece) {
  int64_t count = piece.form->count;
  return (count - 1) * piece.length - count * CALL_COST;
}

static Cut cut_at(Finder *finder, const Form *anchor, const uintptr_t *words) {
  Cut cut = {0};
  StrMap forms = {0};
  const Step *steps = finder->steps.items;
  for (uint32_t first = 0, end = 1; first < finder->steps.count; first = end++) {
    guard_poll(&finder->ctx->guard);
    while (end < finder->steps.count && steps[end].form != anchor && !steps[end].follows_barrier)
      end++;
    if (end - first <= CALL_COST)
      continue;
    Form *form = form_of_words(finder, &forms, words + first, end - first);
    Piece piece = {first, end - first, form};
    cut.gain -= gain_of(piece) > 0 ? gain_of(piece) : 0;
    form->count++;
    cut.gain += gain_of(piece) > 0 ? gain_of(piece) : 0;
    VEC_PUSH(&finder->ctx->scratch, &cut.pieces, piece);
  }
  return cut;
}

static int compare_rarity(const void *a, const void *b) {
  const Form *first = ((const Step *)a)->form, *second = ((const Step *)b)->form;
  if (first->count != second->count)
    return first->count < second->count ? -1 : 1;
  return (first->number > second->number) - (first->number < second->number);
}

// Rare anchors give long pieces. Steps that are equally rare mostly belong to the same run.
static Cut best_cut(Finder *finder) {
  Arena *arena = &finder->ctx->scratch;
  uint32_t count = finder->steps.count;
  uintptr_t *words = ARENA_ARRAY(arena, uintptr_t, count);
  for (uint32_t i = 0; i < count; i++)
    words[i] = finder->steps.items[i].form->number;
  Step *sorted = arena_copy(arena, finder->steps.items, count * sizeof(Step));
  qsort(sorted, count, sizeof(Step), compare_rarity);
  Cut best = {0};
  for (uint32_t i = 0, tried = 0, least = LEAST_REPEATS; i < count && tried < MOST_ANCHORS; i++) {
    const Form *anchor = sorted[i].form;
    if (anchor->count < least)
      continue;
    least = anchor->count + 1;
    tried++;
    Cut cut = cut_at(finder, anchor, words);
    best = cut.gain > best.gain ? cut : best;
  }
  return best;
}

// Sites

static void meet_value(Finder *finder, Site *site, PtrMap *met, const Use *use,
                       bool is_cloned_view) {
  Value *value = use->value;
  Arena *arena = &finder->ctx->scratch;
  if (ptr_map_get(met, value))
    return;
  *ptr_map_slot(arena, met, value) = value;
  if (!is_cloned_view && !is_scalar_constant(value)) {
    VEC_PUSH(arena, &site->inputs, (Input){use});
    return;
  }
  for (uint32_t i = 0; i < value->op->operand_count; i++) {
    const Use *operand = &value->op->operands[i];
    meet_value(finder, site, met, operand,
               ptr_map_get(&finder->view_forms, operand->value) != NULL);
  }
  VEC_PUSH(arena, &site->cloned, value->op);
}

static void add_site(Finder *finder, Piece piece) {
  Context *ctx = finder->ctx;
  Site site = {0};
  PtrMap met = {0};
  for (uint32_t step = piece.first; step < piece.first + piece.length; step++) {
    Op *root = finder->steps.items[step].op;
    VEC_PUSH(&ctx->scratch, &site.ops, root);
    WALK_OPS (op, ctx, root)
      for (uint32_t i = 0; i < op->operand_count; i++) {
        Value *value = op_operand(op, i);
        if (op_captures(root, value))
          meet_value(finder, &site, &met, &op->operands[i], common_view(finder, value) != NULL);
      }
  }
  VEC_PUSH(&ctx->scratch, finder->sites, site);
}

static void search_block(SymbolTables *tables, Block *block, Sites *sites) {
  Finder finder = {tables->ctx, tables, sites};
  find_steps(&finder, block);
  if (finder.steps.count < LEAST_REPEATS * CALL_COST)
    return;
  for (uint32_t i = 0; i < finder.steps.count; i++)
    give_form(&finder, &finder.steps.items[i]);
  Cut cut = best_cut(&finder);
  for (uint32_t i = 0; i < cut.pieces.count; i++)
    if (gain_of(cut.pieces.items[i]) > 0)
      add_site(&finder, cut.pieces.items[i]);
}

Sites find_sequences(SymbolTables *tables, Op *function) {
  Context *ctx = tables->ctx;
  Sites sites = {0};
  ir_number(ctx, function);
  for (Op *op = function; op;) {
    bool is_entered = op == function || op_has_plain_regions(op);
    for (uint32_t region = 0; is_entered && region < op->region_count; region++)
      FOR_EACH_BLOCK (block, op->regions[region])
        search_block(tables, block, &sites);
    op = is_entered ? walk_next(ctx, function, op) : walk_skip(ctx, function, op);
  }
  return sites;
}
