#include "core/passes/plan/copies/copies.h"

#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/report.h"
#include "core/passes/plan/copies/carried.h"
#include "core/passes/plan/copies/loops.h"
#include "core/passes/plan/copies/merge.h"
#include "core/passes/plan/copies/nests.h"
#include "core/passes/plan/copies/search.h"
#include "core/support/sweep.h"
#include "core/syntax/dense.h"

// Filling again

// The last write before a read, if the read sees no other whichever way it is reached.
static const MemoryAccess *only_write_before(Accesses *accesses, const MemoryAccess *read) {
  const MemoryAccess *write = last_write_before(accesses, read);
  const Op *around = write ? op_ancestor_in(read->op, write->op->block) : NULL;
  if (!around || around == read->op)
    return around ? write : NULL;
  return has_access(accesses, (AccessQuery){read, end_of(accesses, around), .only_writes = true})
             ? NULL
             : write;
}

static Value *filler_in(const Accesses *accesses, const MemoryAccess *write, const Value *source) {
  if (!write || !write->overwrite || !write->overwrite->filler ||
      write->overwrite->filler->type != source->type->element)
    return NULL;
  const View *filled = view_of(accesses, accessed_value(write));
  bool covers = (filled->is_whole && filled->storage == view_of(accesses, source)->storage) ||
                views_are_same(accesses, accessed_value(write), source);
  return covers ? write->overwrite->filler : NULL;
}

static bool can_fill(const Type *source, const Type *target) {
  TypeKind kind = target->element->kind;
  // What reaches another memory space is the copy's business.
  return (kind == TYPE_INTEGER || kind == TYPE_FLOAT) && target->rank != UNRANKED &&
         (!target->memory_space || target->memory_space == source->memory_space);
}

static Value *splat_in(const Accesses *accesses, Builder *builder, const Value *source) {
  const View *view = view_of(accesses, source);
  const Attr *constant = view->is_plain ? view->storage->constant : NULL;
  const Attr *splat = attr_is(constant, ATTR_DENSE) ? dense_splat(builder->ctx, constant) : NULL;
  if (!splat || splat->type->signedness != SIGNLESS)
    return NULL;
  Value *filler = emit_constant(builder, splat);
  order_adopt(accesses->order, filler->op);
  return filler;
}

static void become_fill(Accesses *accesses, Overwrite *copy, Value *filler) {
  copy->is_copy = false;
  copy->filler = filler;
  VEC_PUSH(&accesses->ctx->scratch, &accesses->orphans, accessed_value(copy->accesses));
  access_unlink(copy->accesses);
  copy->accesses[0] = (MemoryAccess){0};
}

static void store_instead_of_loading(Accesses *accesses, Overwrite *nest, Value *filler) {
  Op *load = nest->accesses->use->op;
  become_fill(accesses, nest, filler);
  use_set(nest->target->use->op->operands, filler);
  op_erase(load);
}

// The fill stands just before the copy. `writer` is the op that has the target as its operand 1.
static void replace_by_fill(Accesses *accesses, Overwrite *copy, Value *filler, Op *writer) {
  Op *old = copy->op;
  become_fill(accesses, copy, filler);
  copy->op = copy->target->op = old->prev;
  order_adopt(accesses->order, copy->op);
  copy->target->use = &writer->operands[1];
  op_erase(old);
}

static bool can_repeat_nest(const MemoryAccess *write, const Value *target) {
  return overwrite_is_nest(write->overwrite) &&
         type_same_shape(accessed_value(write)->type, target->type) &&
         !op_property(write->use->op, "alignment");
}

static void repeat_nest(Accesses *accesses, Overwrite *copy, const Overwrite *fill) {
  Op *again = op_clone(accesses->ctx, fill->op, &(PtrMap){0});
  op_insert(copy->op->block, copy->op, again);
  Op *store = nest_store(accesses->ctx, again);
  use_set(&store->operands[1], accessed_value(copy->target));
  replace_by_fill(accesses, copy, fill->filler, store);
}

static bool copies_onto_itself(const Accesses *accesses, const Overwrite *copy) {
  return views_are_same(accesses, accessed_value(copy->accesses), accessed_value(copy->target));
}

static void simplify_copy(Accesses *accesses, Overwrite *copy, bool has_linalg) {
  Value *source = accessed_value(copy->accesses), *target = accessed_value(copy->target);
  const MemoryAccess *write = only_write_before(accesses, &copy->accesses[0]);
  bool is_undefined = write && write->op == write->storage->allocation;
  if (is_undefined || copies_onto_itself(accesses, copy)) {
    overwrite_erase(accesses, copy);
    return;
  }
  if (!can_fill(source->type, target->type))
    return;
  Builder builder = builder_before(accesses->ctx, copy->op);
  Value *filler = filler_in(accesses, write, source);
  bool is_nest = overwrite_is_nest(copy);
  if (filler && !is_nest && can_repeat_nest(write, target)) {
    repeat_nest(accesses, copy, write->overwrite);
    return;
  }
  if (!is_nest && !has_linalg)
    return;
  filler = filler ? filler : splat_in(accesses, &builder, source);
  if (!filler || filler->type != source->type->element)
    return;
  if (is_nest) {
    store_instead_of_loading(accesses, copy, filler);
  } else {
    emit_linalg_fill(&builder, target, filler);
    replace_by_fill(accesses, copy, filler, copy->op->prev);
  }
}

// Writes that nobody reads

static bool is_never_read(const Accesses *accesses, const Overwrite *overwrite) {
  const MemoryAccess *target = overwrite->target, *next = target->next;
  const Block *block = overwrite->op->block;
  return is_dead_after(accesses, target, block) ||
         (next && next->use && next->op->block == block && access_only_discards(accesses, next) &&
          views_are_same(accesses, accessed_value(next), accessed_value(target)));
}

// The order of stages

static void simplify_copies(Accesses *accesses, bool has_linalg) {
  SWEEP (i, &accesses->ctx->guard, accesses->overwrites) {
    if (accesses->overwrites.items[i]->is_copy)
      simplify_copy(accesses, accesses->overwrites.items[i], has_linalg);
  }
}

static void drop_unread_writes(Accesses *accesses) {
  SWEEP_BACK (i, &accesses->ctx->guard, accesses->overwrites) {
    Overwrite *overwrite = accesses->overwrites.items[i];
    if (overwrite->op && (overwrite->is_copy || overwrite->filler) &&
        is_never_read(accesses, overwrite))
      overwrite_erase(accesses, overwrite);
  }
}

static void blame_bound(Context *ctx, const Op *copy, bool warns) {
  cause_set(ctx, copy,
            cause_new(ctx, CAUSE_ANALYSIS_LIMIT,
                      "plan-buffers reached its bound on work before it could show that source "
                      "and target may be one buffer"));
  if (warns)
    report_emit(ctx, report_new(ctx, SEVERITY_WARNING, DIAG_BUFFERIZE, copy->loc,
                                "plan-buffers reached its bound on work, so this copy and earlier "
                                "ones may be needless [analysis-limit]"));
}

// Backwards, so that along a chain each run moves once, straight to where it ends up.
static void merge_copies(Accesses *accesses, Headroom *headroom) {
  uint32_t blamed = 0;
  SWEEP_BACK (i, &accesses->ctx->guard, accesses->overwrites) {
    Overwrite *copy = accesses->overwrites.items[i];
    if (!copy->op || !copy->is_copy)
      continue;
    accesses->met_bound = false;
    if (copies_onto_itself(accesses, copy) ||
        merge_source_and_target(accesses, headroom, copy, &copy->accesses[0]))
      overwrite_erase(accesses, copy);
    else if (accesses->met_bound)
      blame_bound(accesses->ctx, copy->op, !blamed++);
  }
}

static void overwrite_dying_inputs(Accesses *accesses, Headroom *headroom) {
  SWEEP_BACK (i, &accesses->ctx->guard, accesses->overwrites) {
    Overwrite *overwrite = accesses->overwrites.items[i];
    if (!overwrite->op || overwrite->is_copy)
      continue;
    for (MemoryAccess *input = overwrite->accesses;
         input != ITEMS_AFTER(overwrite->accesses, overwrite->access_count); input++)
      if ((input->flags & MEMORY_IN_STEP) &&
          merge_source_and_target(accesses, headroom, overwrite, input))
        break;
  }
}

bool remove_copies(const CallPlan *calls, Op *function, bool has_linalg) {
  Context *ctx = calls->summaries->ctx;
  OpVec loops = {0};
  expose_buffers(ctx, function, &loops);
  Accesses *accesses = accesses_of(calls, function);
  simplify_copies(accesses, has_linalg);
  drop_unread_writes(accesses);
  if (accesses->allocations.count && accesses->overwrites.count) {
    Headroom *headroom = headroom_of(accesses);
    merge_copies(accesses, headroom);
    overwrite_dying_inputs(accesses, headroom);
  }
  accesses_sweep(accesses);
  swap_instead_of_copying(accesses);
  for (uint32_t i = 0; i < loops.count; i++) {
    guard_poll(&ctx->guard);
    swap_instead_of_allocating(accesses, loops.items[i]);
  }
  return accesses->graph->all_origins & ORIGIN_HEAP;
}
