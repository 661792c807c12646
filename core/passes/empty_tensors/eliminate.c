// Follows the source of each insertion back to the tensor.empty that it was computed in, and puts
// the part of the destination that it will occupy in that place.
#include "core/bufferize/model.h"
#include "core/ir/build.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/rewriter.h"
#include "core/ir/signature.h"
#include "core/passes/empty_tensors/arrange.h"
#include "core/passes/empty_tensors/chains.h"
#include "core/passes/empty_tensors/schedule.h"
#include "core/passes/pass.h"
#include "core/passes/tensor_sharing.h"

// A way crosses at most MAX_DETOURS views and branches.
enum { MAX_DETOURS = 128, STEPS_FOR_EACH_INSERTION = 64 };

typedef struct Eliminator {
  Context *ctx;
  Schedule schedule;
  Use **starts;
  const SharedBuffer *buffers; // NULL unless some insertion writes a buffer, or a tensor is freed.
  PtrMap taken;                // For an insertion, the new use of its destination.
  OpVec replaced;
  OpVec makers; // Ops that make a new tensor, and will compute it in a part of a destination.
  PtrMap parts; // By such an op.
  bool has_memory_spaces; // One arm of a branch must then not move to another space than the rest.
  Op *insertion;          // The one at hand.
} Eliminator;

// How far back the source has been followed.
typedef struct Way {
  const struct Way *later; // The way up to the last view or branch.
  const Op *view;          // That op, if it is a view.
  const Block *block;      // Whatever is computed here is certain to be inserted. May be NULL.
  uint32_t detours;
  bool enters_branch;
} Way;

// An op that puts its first operand into all or part of its second.
static bool is_insertion(const Op *op) {
  return op_has(op, OP_INSERTS) || op_materializes(op);
}

static bool has_mark(const Op *op, uint32_t operand, Marks mark) {
  return op && operand < op->operand_count && (op_operand_marks(op, operand) & mark);
}

static bool writes_buffer(const Op *insertion) {
  return type_is_buffer(op_operand_type(insertion, 1));
}

// The part of the destination that the insertion overwrites.
static Value *build_part(Builder *builder, Op *insertion) {
  Context *ctx = builder->ctx;
  Value *destination = op_operand(insertion, 1);
  const Type *type = op_operand_type(insertion, 0), *whole = destination->type;
  if (writes_buffer(insertion)) {
    Op *view = build_op(builder, "bufferization.to_tensor", &destination, 1,
                        type_tensor(ctx, whole->rank, whole->shape, whole->element));
    op_set_property(ctx, view, "restrict", attr_unit(ctx));
    op_set_property(ctx, view, "writable", attr_unit(ctx));
    op_set_property(ctx, insertion, "restrict", NULL);
    return build_cast(builder, view->results, type);
  }
  if (!op_has(insertion, OP_INSERTS))
    return build_cast(builder, destination, type);

  OpState state;
  build_begin(builder, &state, "tensor.extract_slice");
  state_add_operand(&state, destination);
  state_add_slice(&state, slice_of_op(ctx, insertion));
  state_add_result(&state, type);
  return build_end(builder, &state)->results;
}

static bool folds_only_unit_dims(const Op *collapse) {
  const Attr *groups = op_property(collapse, "reassociation");
  for (uint32_t i = 0; i < groups->count; i++) {
    uint32_t long_dims = 0;
    for (uint32_t j = 0; j < groups->items[i]->count; j++)
      long_dims += op_operand_type(collapse, 0)->shape[groups->items[i]->items[j]->value] != 1;
    if (long_dims > 1)
      return false;
  }
  return true;
}

static bool collapses(const Op *reshape) {
  return reshape->results->type->rank < op_operand_type(reshape, 0)->rank;
}

// Any other collapse would need a copy of its own once its operand is a strided slice.
static bool can_be_undone(const Op *op) {
  if (!has_mark(op, 0, MARK_SAME | MARK_RESHAPED) || op->result_count != 1)
    return false;
  const Type *from = op_operand_type(op, 0), *to = op->results->type;
  if (!type_is_tensor(from) || !type_is_tensor(to))
    return false;
  if (has_mark(op, 0, MARK_SAME))
    return from->element == to->element && type_compatible_shape(from, to);
  return op_property(op, "reassociation") && (!collapses(op) || folds_only_unit_dims(op)) &&
         type_has_static_shape(to) && type_has_static_shape(from);
}

static Value *undo_view(Builder *builder, const Op *view, Value *value) {
  const Type *type = op_operand_type(view, 0);
  if (has_mark(view, 0, MARK_SAME))
    return build_cast(builder, value, type);
  bool expands = collapses(view);
  Op *op =
      build_op(builder, expands ? "tensor.expand_shape" : "tensor.collapse_shape", &value, 1, type);
  op_set_property(builder->ctx, op, "reassociation", op_property(view, "reassociation"));
  if (expands)
    op_set_property(builder->ctx, op, "static_output_shape",
                    attr_int_array(builder->ctx, 64, type->shape, (uint32_t)type->rank));
  return op->results;
}

static Value *undo_views(Builder *builder, const Way *way, Value *part) {
  if (way->later)
    part = undo_views(builder, way->later, part);
  return way->view ? undo_view(builder, way->view, part) : part;
}

// If `use` is the destination of an insertion whose source is computed in a slice of the same
// tensor, this is the use that takes the slice. The two must stay together.
static Use *companion_of(const Eliminator *eliminator, const Use *use) {
  if (!is_insertion(use->op) || use_index(use) != 1)
    return NULL;
  Use *other = ptr_map_get(&eliminator->taken, use->op);
  if (!other) {
    other = chain_start(eliminator->starts, use->op->operands);
    if (has_mark(other->value->op, 0, MARK_SLICED))
      other = other->value->op->operands;
  }
  return other->value == use->value && other->op->block == use->op->block && other->op != use->op &&
                 !op_has(op_parent(use->op), OP_GRAPH_REGIONS)
             ? other
             : NULL;
}

// A type with the static shape that the part has once the views are undone. NULL if the part does
// not fit one of them, which a cast can hide.
static const Type *shape_of_part(const Way *way, const Type *part) {
  if (way->later)
    part = shape_of_part(way->later, part);
  if (!part || !way->view)
    return part;
  const Type *from = op_operand_type(way->view, 0);
  if (!type_compatible_shape(part, from) && has_mark(way->view, 0, MARK_SAME))
    return NULL;
  return type_has_static_shape(from) ? from : part;
}

// Whether the part exists, and has the shape of the empty tensor, even if the insertion never runs.
static bool is_static(const Op *insertion, const Way *way, const Value *empty) {
  return insertion->operand_count == 2 && type_has_static_shape(empty->type) &&
         type_has_static_shape(op_operand_type(insertion, 0)) &&
         type_has_static_shape(op_operand_type(insertion, 1)) &&
         shape_of_part(way, op_operand_type(insertion, 0));
}

// An encoding may name the memory space that the program wants the tensor in.
static bool keeps_encoding(const Type *empty, const Type *destination) {
  return !empty->encoding ||
         empty->encoding ==
             (type_is_memref(destination) ? destination->memory_space : destination->encoding);
}

static bool is_safe(const Eliminator *eliminator, const Way *way, const Use *use, const Op *point) {
  const Op *insertion = eliminator->insertion;
  if (!keeps_encoding(use->value->type, op_operand_type(insertion, 1)) ||
      (op_has(insertion, OP_INSERTS) && slice_may_repeat(slice_of_op(eliminator->ctx, insertion))))
    return false;
  if (way->block != point->block)
    return !writes_buffer(insertion) && is_static(insertion, way, use->value);
  if (!writes_buffer(insertion))
    return true;
  insertion = op_outside_seals(eliminator->insertion);
  while (point->block != insertion->block)
    point = op_parent(point);
  return !schedule_has_access_between(&eliminator->schedule, point, insertion);
}

// What can take the place of the value of `use`, before `point`, or NULL. `taker` is to use it.
static Value *provide_part(Eliminator *eliminator, const Way *way, const Use *use, Op *point,
                           Use *taker) {
  Context *ctx = eliminator->ctx;
  Op *insertion = eliminator->insertion;
  if (!is_safe(eliminator, way, use, point) ||
      !schedule_provide(&eliminator->schedule, insertion, point,
                        op_outside_seals(insertion)->block))
    return NULL;
  Builder builder = {ctx, point->block, point, insertion->loc};
  Value *part = build_part(&builder, insertion);
  *ptr_map_slot(&ctx->scratch, &eliminator->taken, insertion) =
      part == op_operand(insertion, 1) ? taker : part->op->operands;
  part = undo_views(&builder, way, part);
  schedule_adopt(&eliminator->schedule, point);
  return part;
}

// An op such as tensor.pad allocates for itself. plan-buffers moves that into the destination, but
// not through the result of a branch.
static void note_maker(Eliminator *eliminator, const Way *way, const Use *use) {
  Arena *scratch = &eliminator->ctx->scratch;
  Op *maker = use->value->op;
  const BufferModel *model = maker->info->row->buffers;
  if (!model || !model->build_in || !way->enters_branch || writes_buffer(eliminator->insertion) ||
      ptr_map_get(&eliminator->parts, maker))
    return;
  Value *part = provide_part(eliminator, way, use, maker, NULL);
  if (!part)
    return;
  *ptr_map_slot(scratch, &eliminator->parts, maker) = part;
  VEC_PUSH(scratch, &eliminator->makers, maker);
}

// This comes last, since the schedule has no room for the ops that it makes.
static void build_in_part(Eliminator *eliminator, Op *maker) {
  Value *part = ptr_map_get(&eliminator->parts, maker);
  Builder builder = builder_before(eliminator->ctx, maker);
  bool has_overtaken_part = part->op && part->op->block == maker->block &&
                            eliminator->schedule.slots.items[part->op->id].position >
                                eliminator->schedule.slots.items[maker->id].position;
  Value *built =
      has_overtaken_part ? NULL : maker->info->row->buffers->build_in(&builder, maker, part);
  if (!built)
    return;
  value_replace_uses(maker->results, built);
  op_erase(maker);
}

static void replace(Eliminator *eliminator, const Way *way, Use *use) {
  Context *ctx = eliminator->ctx;
  Op *insertion = eliminator->insertion;
  Use *companion = companion_of(eliminator, use), *first = companion ? companion : use;
  Op *point = op_outside_seals(first->op), *empty = use->value->op;
  if (op_operand(insertion, 1) == use->value && !op_has(insertion, OP_INSERTS))
    return;
  // Another materialization would have to write the destination while others may still need it.
  if (op_materializes(use->op) && op_materializes(insertion) && use_index(use) == 1 &&
      !writes_buffer(insertion) && !value_has_one_use(op_operand(insertion, 1)))
    return;
  Value *part = provide_part(eliminator, way, use, point, first);
  if (!part)
    return;
  use_set(use, part);
  use_set(first, part);
  VEC_PUSH(&ctx->scratch, &eliminator->replaced, empty);
}

static void follow(Eliminator *eliminator, const Way *way, Use *use) {
  use = chain_start(eliminator->starts, use);
  Op *op = use->value->op;
  if (!op || !schedule_spend(&eliminator->schedule, use->op))
    return;
  if (op_has(op, OP_EMPTY)) {
    replace(eliminator, way, use);
    return;
  }
  note_maker(eliminator, way, use);
  eliminator->schedule.met_bound |= way->detours == MAX_DETOURS;
  if (way->detours == MAX_DETOURS || !use->value->id)
    return;
  if (can_be_undone(op))
    follow(eliminator, &(Way){way, op, way->block, way->detours + 1, way->enters_branch},
           op->operands);
  bool crosses = op_runs_regions_once(op) && !eliminator->has_memory_spaces;
  for (uint32_t i = 0; crosses && i < op->region_count; i++) {
    FOR_EACH_BLOCK (block, op->regions[i]) {
      if (!schedule_spend(&eliminator->schedule, block->last))
        return;
      Span yielded = op_marked_operands(block->last, MARK_YIELD);
      const Block *certain = op->block == way->block ? op_outside_seals(block->last)->block : NULL;
      if (yielded.count == op->result_count)
        follow(eliminator, &(Way){way, NULL, certain, way->detours + 1, true},
               &block->last->operands[yielded.first + use->value->index]);
    }
  }
}

// A buffer is not a value: once the source lies in it, no tensor may see it or change it.
static bool can_compute_in_buffer(Eliminator *eliminator, const Op *insertion) {
  if (!eliminator->buffers || !op_property(insertion, "restrict") ||
      eliminator->buffers[op_operand(insertion, 0)->id].last_use > insertion->id)
    return false;
  FOR_EACH_USE (use, op_operand(insertion, 1))
    if (!schedule_spend(&eliminator->schedule, use->op) ||
        (use->op != insertion && (is_insertion(use->op) || op_gives_tensor_of_buffer(use->op))))
      return false;
  return true;
}

static bool puts_tensor_in_memory_space(const Op *op) {
  if (op->result_count == 1 && type_is_tensor(op->results->type) && op_property(op, "memory_space"))
    return true;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_memref(op_operand_type(op, i)) && op_operand_type(op, i)->memory_space)
      return is_insertion(op) || op_gives_tensor_of_buffer(op);
  return false;
}

typedef struct Survey {
  OpVec insertions, concats;
  bool meets_memory, has_memory_spaces;
  bool converts_buffers;
} Survey;

static Survey survey_of(Context *ctx, Op *root) {
  Survey survey = {0};
  WALK_OPS (op, ctx, root) {
    if (op != root && is_insertion(op)) {
      VEC_PUSH(&ctx->scratch, &survey.insertions, op);
      survey.meets_memory |= writes_buffer(op);
    } else if (op_is(op, "tensor.concat")) {
      VEC_PUSH(&ctx->scratch, &survey.concats, op);
    }
    survey.meets_memory |= op_frees_tensor(op);
    survey.converts_buffers |= op_gives_tensor_of_buffer(op);
    survey.has_memory_spaces |= puts_tensor_in_memory_space(op);
  }
  return survey;
}

static void run(Context *ctx, Op *root, const void *options) {
  (void)options;
  // Values from around a root that is not isolated would have no numbers.
  if (!op_has(root, OP_ISOLATED))
    return;
  Survey survey = survey_of(ctx, root);
  // A concat is in the memory space of its operands, and an empty tensor would not be. Even the
  // default space of a buffer counts, since must-infer-memory-space refuses to assume that one.
  if (!survey.has_memory_spaces && !survey.converts_buffers &&
      expand_concat_chains(ctx, &survey.concats))
    survey = survey_of(ctx, root);
  OpVec insertions = survey.insertions;
  if (!insertions.count)
    return;
  IrCounts counts = ir_number(ctx, root);
  Use **starts = chain_starts(ctx, root, counts);
  sort_insertions(ctx, &insertions, starts);
  Eliminator eliminator = {
      ctx, schedule_of(ctx, root), starts,
      survey.meets_memory ? tensor_sharing(ctx, root, counts, SHARING_AFTER_ELIMINATION) : NULL,
      .has_memory_spaces = survey.has_memory_spaces};
  uint32_t unfinished = 0;
  for (uint32_t i = 0; i < insertions.count; i++) {
    Op *insertion = eliminator.insertion = insertions.items[i];
    eliminator.schedule.free_steps = STEPS_FOR_EACH_INSERTION;
    eliminator.schedule.met_bound = false;
    // The free would be given a part of the destination.
    if (eliminator.buffers && eliminator.buffers[op_operand(insertion, 0)->id].is_freed)
      continue;
    if (!writes_buffer(insertion) || can_compute_in_buffer(&eliminator, insertion))
      follow(&eliminator, &(Way){.block = op_outside_seals(insertion)->block}, insertion->operands);
    if (eliminator.schedule.met_bound && !unfinished++)
      report_emit(ctx, report_new(ctx, SEVERITY_WARNING, DIAG_BUFFERIZE, insertion->loc,
                                  "eliminate-empty-tensors reached its bound on work, so this "
                                  "insertion and later ones may copy needlessly [analysis-limit]"));
  }
  for (uint32_t i = 0; i < eliminator.makers.count; i++)
    build_in_part(&eliminator, eliminator.makers.items[i]);
  for (uint32_t i = 0; i < eliminator.replaced.count; i++) {
    Op *empty = eliminator.replaced.items[i];
    if (empty->block && !empty->results->uses)
      op_erase(empty);
  }
}

const Pass eliminate_empty_tensors_pass = {
    .name = "eliminate-empty-tensors",
    .summary = "Compute what will be inserted in its destination, rather than in a tensor.empty",
    .run = run,
};
