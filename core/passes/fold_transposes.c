// Moves a transpose or a broadcast into the indexing maps of the ops that read it:
//
//   %t = linalg.transpose ins(%w) outs(%empty) permutation = [1, 0]
//   %r = linalg.matmul ins(%a, %t) outs(%c)
//
// becomes
//
//   %r = linalg.matmul indexing_maps = [(m, k), (n, k), (m, n)] ins(%a, %w) outs(%c)
//
// A reader keeps its loops, their order and its payload, so it computes the same bits. The op is
// folded into all its readers or into none, since only then is its buffer saved.
#include "core/dialects/linalg/linalg.h"
#include "core/dialects/tensor/unit_dims.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/passes/pass.h"
#include "core/passes/tensor_sharing.h"

enum {
  // Larger ops stay as they are, which bounds the work for each use.
  MAX_RANK = 16,
  MAX_OPERANDS = 32,
  ASSUMED_SIZE = 1024,   // Of a dynamic dimension, when strides are compared.
  INNER_ITERATIONS = 8,  // The innermost loops that make this many iterations decide the speed.
  MAX_LIGHT_PAYLOAD = 8, // A longer payload loses more without vectors than a copy costs.
  MAX_RESHAPES = 8,      // How far back a source is followed.
  NO_DIM = -1,
};

// The result of the op that is being folded, or a reshape of it.
typedef struct Alias {
  const Op *folded;
  Value *value;
  int8_t dims[MAX_RANK]; // For each of the source's dimensions, the value's. NO_DIM if it has none.
} Alias;

typedef struct OpFacts {
  Op *op;                  // NULL unless it is a structured op that may change.
  uint32_t source_written; // The id of the next op that may write operand 0 in place.
  bool is_result_written;  // Or handed on, by a later op.
  uint32_t checked_in;     // The last attempt that has taken it for a reader.
} OpFacts;

typedef struct Folder {
  Context *ctx;
  const SharedBuffer *buffers;
  OpFacts *facts;   // By op id.
  Alias **alias_of; // By value id.
  bool keeps_layouts;

  // The current attempt.
  uint32_t attempt;
  Op *op;
  VEC(Alias *) aliases;
  OpVec readers;
  uint32_t slowed_reads;
} Folder;

static const Alias *alias_of(const Folder *folder, const Value *value) {
  const Alias *alias = folder->alias_of[value->id];
  return alias && alias->folded == folder->op ? alias : NULL;
}

static void add_alias(Folder *folder, const Alias *found) {
  Arena *scratch = &folder->ctx->scratch;
  Alias *alias = arena_copy(scratch, found, sizeof *found);
  folder->alias_of[alias->value->id] = alias;
  VEC_PUSH(scratch, &folder->aliases, alias);
}

static bool is_plain_tensor(const Type *type) {
  return type_is_tensor(type) && type->rank != UNRANKED && type->rank <= MAX_RANK &&
         !type->encoding;
}

static bool is_empty(const Value *value) {
  return value->op && op_has(value->op, OP_EMPTY);
}

static bool is_tied_to_memory(const Folder *folder, const Value *value) {
  return folder->buffers[value->id].may_change || folder->buffers[value->id].is_freed;
}

// Which ops can be folded

static bool only_forwards_input(const Op *op) {
  const Op *yield = op_body(op, 0)->first;
  return op->operand_count == 2 && op->result_count == 1 && !yield->next &&
         op_operand(yield, 0) == linalg_payload_argument(op, 0) &&
         is_plain_tensor(op_operand_type(op, 0)) && is_plain_tensor(op->results->type) &&
         !op_property(op, "library_call");
}

// Whether each element of the result is one of the source, whose dimensions are all kept whole.
static bool find_dims(Context *ctx, const Op *op, int8_t *dims) {
  LoopNest loops = linalg_loops(ctx, op);
  const Attr *from = loops.maps[0], *to = loops.maps[1];
  const Type *source = op_operand_type(op, 0), *result = op->results->type;
  if (!affine_map_is_permutation(ctx, to))
    return false;
  int8_t dim_of_loop[MAX_RANK] = {0};
  for (uint32_t dim = 0; dim < to->count; dim++)
    dim_of_loop[to->exprs[dim]->value] = (int8_t)dim;
  for (uint32_t dim = 0; dim < from->count; dim++) {
    const AffineExpr *expr = from->exprs[dim];
    dims[dim] = NO_DIM;
    if (expr->kind == AFFINE_CONSTANT && expr->value == 0 && source->shape[dim] == 1)
      continue;
    if (expr->kind != AFFINE_DIM || dim_of_loop[expr->value] == NO_DIM ||
        source->shape[dim] != result->shape[dim_of_loop[expr->value]])
      return false;
    dims[dim] = dim_of_loop[expr->value];
    dim_of_loop[expr->value] = NO_DIM;
  }
  return true;
}

// A plain copy into a tensor that the program chose, or any op that fills another memory space, is
// there for the sake of its destination.
static bool asks_for_buffer(Context *ctx, const Op *op) {
  const Value *init = op_operand(op, 1);
  const Attr *const *maps = linalg_loops(ctx, op).maps;
  return (maps[0] == maps[1] && !is_empty(init)) ||
         (init->op && op_property(init->op, "memory_space"));
}

// Follows a reshape that only adds or drops dimensions of size 1.
static bool add_reshape(Folder *folder, const Alias *from, Op *reshape) {
  const Type *before = from->value->type, *after = reshape->results->type;
  // With two dynamic sizes, equal types do not show that the sizes are equal.
  if (!(op_operand_marks(reshape, 0) & MARK_RESHAPED) || !is_plain_tensor(after) ||
      type_dynamic_dims(before) > 1)
    return false;
  int8_t moved[MAX_RANK] = {0};
  int32_t next = 0;
  for (int32_t dim = 0; dim < before->rank; dim++) {
    moved[dim] = NO_DIM;
    if (before->shape[dim] == 1)
      continue;
    while (next < after->rank && after->shape[next] == 1)
      next++;
    if (next == after->rank || after->shape[next] != before->shape[dim])
      return false;
    moved[dim] = (int8_t)next++;
  }
  for (; next < after->rank; next++)
    if (after->shape[next] != 1)
      return false;
  Alias alias = {folder->op, reshape->results};
  for (int32_t dim = 0; dim < op_operand_type(folder->op, 0)->rank; dim++)
    alias.dims[dim] = (int8_t)(from->dims[dim] == NO_DIM ? NO_DIM : moved[from->dims[dim]]);
  add_alias(folder, &alias);
  return true;
}

// Which readers can take it

// The map that finds in the source what `map` finds in the alias.
static const Attr *source_map(const Folder *folder, const Alias *alias, const Attr *map) {
  const AffineExpr *exprs[MAX_RANK];
  uint32_t rank = (uint32_t)op_operand_type(folder->op, 0)->rank;
  for (uint32_t dim = 0; dim < rank; dim++)
    exprs[dim] =
        alias->dims[dim] == NO_DIM ? affine_constant(folder->ctx, 0) : map->exprs[alias->dims[dim]];
  return affine_map(folder->ctx, map->dims, 0, exprs, rank);
}

// A loop's size is that of the first dimension that it indexes alone.
typedef struct LoopSizes {
  int64_t sizes[MAX_RANK];
  bool is_known[MAX_RANK];
} LoopSizes;

static void add_loop_sizes(LoopSizes *loops, const Attr *map, const Type *type) {
  for (uint32_t dim = 0; dim < map->count; dim++) {
    const AffineExpr *expr = map->exprs[dim];
    if (expr->kind == AFFINE_DIM && !loops->is_known[expr->value]) {
      loops->is_known[expr->value] = true;
      loops->sizes[expr->value] = type->shape[dim];
    }
  }
}

static double assumed(int64_t size) {
  return size == DYNAMIC ? ASSUMED_SIZE : (double)size;
}

// How many elements apart the first two iterations of the loop find theirs, in row-major order.
static double stride_along(const Attr *map, const Type *type, uint32_t loop) {
  int64_t first[MAX_RANK] = {0}, second[MAX_RANK] = {0};
  second[loop] = 1;
  double stride = 0;
  for (uint32_t dim = 0; dim < map->count; dim++) {
    int64_t from = 0, to = 0;
    affine_evaluate(map->exprs[dim], first, NULL, &from);
    affine_evaluate(map->exprs[dim], second, NULL, &to);
    stride = stride * assumed(type->shape[dim]) + ((double)to - (double)from);
  }
  return stride < 0 ? -stride : stride;
}

static bool has_longer_strides(const Folder *folder, const Alias *alias, const Attr *map,
                               const LoopSizes *loops) {
  const Attr *folded = source_map(folder, alias, map);
  double iterations = 1;
  for (uint32_t loop = map->dims; loop-- > 0 && iterations < INNER_ITERATIONS;) {
    double stride = stride_along(folded, op_operand_type(folder->op, 0), loop);
    if (loops->sizes[loop] != 1 && stride > 1 &&
        stride > stride_along(map, alias->value->type, loop))
      return true;
    iterations *= assumed(loops->sizes[loop]);
  }
  return false;
}

// Whether the reader's strided pass over the source would only take the place of the op's own.
static bool reads_once(const Folder *folder, const Op *reader, const Attr *map,
                       const LoopSizes *loops) {
  if (reader->block != folder->op->block || reader->last_id - reader->id > MAX_LIGHT_PAYLOAD)
    return false;
  LoopSizes indexing = {0};
  add_loop_sizes(&indexing, map, op_operand_type(folder->op, 0));
  for (uint32_t loop = 0; loop < map->dims; loop++)
    if (!indexing.is_known[loop] && loops->sizes[loop] != 1)
      return false;
  return true;
}

// Whether the source is still in its buffer whenever the reader runs. If not, bufferizing would
// have to copy it.
static bool reaches_source(const Folder *folder, const Op *reader) {
  const Op *outer = reader;
  while (outer->block != folder->op->block) {
    outer = op_parent(outer);
    if (!outer || !op_has_plain_regions(outer))
      return false;
  }
  return outer->id > folder->op->id &&
         outer->last_id < folder->facts[folder->op->id].source_written;
}

// An init that is only overwritten can be an empty tensor instead.
static bool can_replace_init(const Folder *folder, const Op *reader, uint32_t operand,
                             const Attr *map) {
  const Value *init = op_operand(reader, operand), *old = linalg_payload_argument(reader, operand);
  return !(old && old->uses) && linalg_writes_every_element(folder->ctx, reader, map, init->type) &&
         (type_has_static_shape(init->type) ||
          (init == folder->op->results && is_empty(op_operand(folder->op, 1))));
}

static bool can_take(Folder *folder, const Op *reader) {
  if (reader->operand_count > MAX_OPERANDS || op_property(reader, "library_call") ||
      !reaches_source(folder, reader))
    return false;
  LoopNest nest = linalg_loops(folder->ctx, reader);
  if (nest.loop_count > MAX_RANK)
    return false;
  uint32_t first_init = op_marked_operands(reader, MARK_INIT).first;
  LoopSizes before = {0}, after = {0};
  for (uint32_t i = 0; i < reader->operand_count; i++) {
    const Alias *alias = alias_of(folder, op_operand(reader, i));
    const Type *type = op_operand_type(reader, i);
    if (alias && i >= first_init && !can_replace_init(folder, reader, i, nest.maps[i]))
      return false;
    add_loop_sizes(&before, nest.maps[i], type);
    if (alias && i < first_init)
      add_loop_sizes(&after, source_map(folder, alias, nest.maps[i]),
                     op_operand_type(folder->op, 0));
    else
      add_loop_sizes(&after, nest.maps[i], type);
  }
  // A broadcast may be the only operand that gives a loop its size.
  for (uint32_t loop = 0; loop < nest.loop_count; loop++)
    if (!after.is_known[loop] || after.sizes[loop] != before.sizes[loop])
      return false;
  for (uint32_t i = 0; i < first_init; i++) {
    const Alias *alias = alias_of(folder, op_operand(reader, i));
    if (!alias)
      continue;
    const Attr *folded = source_map(folder, alias, nest.maps[i]);
    if (has_longer_strides(folder, alias, nest.maps[i], &before) &&
        (folder->slowed_reads++ || !reads_once(folder, reader, folded, &before)))
      return false;
  }
  return true;
}

static bool measures_result(const Folder *folder, const Use *use) {
  return use->value == folder->op->results &&
         op_operand_marks(use->op, use_index(use)) == MARK_MEASURED;
}

// Collects the aliases and their readers. False if there is any other use.
static bool find_readers(Folder *folder) {
  for (uint32_t i = 0; i < folder->aliases.count; i++) {
    const Alias *alias = folder->aliases.items[i];
    FOR_EACH_USE (use, alias->value) {
      guard_poll(&folder->ctx->guard);
      Op *user = use->op;
      OpFacts *facts = &folder->facts[user->id];
      if (measures_result(folder, use) || facts->checked_in == folder->attempt)
        continue;
      facts->checked_in = folder->attempt;
      if (facts->op)
        VEC_PUSH(&folder->ctx->scratch, &folder->readers, user);
      else if (use_index(use) != 0 || !op_views_tensor(user) ||
               op_parent(user) != op_parent(folder->op) || !add_reshape(folder, alias, user))
        return false;
    }
  }
  return true;
}

// Rewriting

// The new op takes over the ids, so that the side tables hold for it.
static Op *generalize(const Folder *folder, Op *named) {
  Op *generic = linalg_generalize(folder->ctx, named);
  generic->id = named->id;
  generic->last_id = named->last_id;
  for (uint32_t i = 0; i < named->result_count; i++)
    generic->results[i].id = named->results[i].id;
  folder->facts[generic->id].op = generic;
  return generic;
}

static Value *empty_like(const Folder *folder, Op *reader, const Type *type) {
  if (!type_has_static_shape(type))
    return op_operand(folder->op, 1);
  Builder builder = builder_before(folder->ctx, reader);
  return build_op(&builder, "tensor.empty", NULL, 0, type)->results;
}

static void rewrite_reader(const Folder *folder, Op *reader) {
  Context *ctx = folder->ctx;
  const Attr *const *old_maps = linalg_loops(ctx, reader).maps, *maps[MAX_OPERANDS];
  uint32_t first_init = op_marked_operands(reader, MARK_INIT).first;
  bool changes_maps = false, keeps_name = true;
  for (uint32_t i = 0; i < reader->operand_count; i++) {
    const Alias *alias = i < first_init ? alias_of(folder, op_operand(reader, i)) : NULL;
    maps[i] = alias ? source_map(folder, alias, old_maps[i]) : old_maps[i];
    changes_maps |= maps[i] != old_maps[i];
    keeps_name &= maps[i] == old_maps[i] || linalg_takes_map(ctx, reader, i, maps[i]);
  }
  if (!keeps_name)
    reader = generalize(folder, reader);
  if (changes_maps)
    op_set_property(ctx, reader, "indexing_maps", attr_array(ctx, maps, reader->operand_count));
  if (alias_of(folder, op_operand(reader, 0)))
    folder->facts[reader->id].source_written = folder->facts[folder->op->id].source_written;
  for (uint32_t i = 0; i < reader->operand_count; i++)
    if (alias_of(folder, op_operand(reader, i)))
      use_set(&reader->operands[i], i < first_init
                                        ? op_operand(folder->op, 0)
                                        : empty_like(folder, reader, op_operand_type(reader, i)));
}

// Whether a callee writes an argument decides what its callers do in place.
static bool may_change_layouts(const Folder *folder, const Op *op) {
  const SharedBuffer *result = &folder->buffers[op->results->id];
  return result->is_argument || buffer_decides_layout(result) ||
         buffer_decides_layout(&folder->buffers[op_operand(op, 0)->id]);
}

static bool is_candidate(const Folder *folder, const Op *op, int8_t *dims) {
  if (!only_forwards_input(op) || !find_dims(folder->ctx, op, dims) ||
      asks_for_buffer(folder->ctx, op) || (folder->keeps_layouts && may_change_layouts(folder, op)))
    return false;
  const Value *source = op_operand(op, 0), *init = op_operand(op, 1);
  // Reading an empty tensor later would keep other ops from using its buffer.
  if (is_empty(source) || is_tied_to_memory(folder, source) ||
      is_tied_to_memory(folder, op->results))
    return false;
  // In a block that never runs, an op may use a later one.
  return !(source->op && source->op->id >= op->id) && !(init->op && init->op->id >= op->id);
}

static void replace_op(const Folder *folder, Op *op, Value *replacement) {
  Value *init = op_operand(op, 1);
  value_replace_uses(op->results, replacement);
  op_erase(op);
  folder->facts[op->id].op = NULL;
  if (is_empty(init) && !init->uses)
    op_erase(init->op);
}

static void try_to_fold(Folder *folder, Op *op) {
  Alias result = {op, op->results};
  if (!is_candidate(folder, op, result.dims))
    return;
  folder->attempt++;
  folder->op = op;
  folder->aliases.count = folder->readers.count = folder->slowed_reads = 0;
  add_alias(folder, &result);
  if (!find_readers(folder))
    return;
  for (uint32_t i = 0; i < folder->readers.count; i++)
    if (!can_take(folder, folder->readers.items[i]))
      return;

  for (uint32_t i = 0; i < folder->readers.count; i++) {
    guard_poll(&folder->ctx->guard);
    rewrite_reader(folder, folder->readers.items[i]);
  }
  for (uint32_t i = folder->aliases.count; i-- > 1;)
    op_erase(folder->aliases.items[i]->value->op);
  replace_op(folder, op, op_operand(op, 1)); // Only its sizes are still used.
}

// Views

static bool keeps_order(const Op *op, const int8_t *dims) {
  const Type *source = op_operand_type(op, 0);
  int last = NO_DIM;
  for (int32_t dim = 0; dim < source->rank; dim++) {
    if (source->shape[dim] == 1)
      continue;
    if (dims[dim] < last)
      return false;
    last = (int)dims[dim];
  }
  int64_t count = type_element_count(source);
  return count > 0 && count == type_element_count(op->results->type);
}

// A slice or an argument may have gaps in its buffer, and reshaping it would then take a copy.
static bool is_likely_contiguous(const Value *value) {
  for (int step = 0; step < MAX_RESHAPES && value->op && op_views_tensor(value->op) &&
                     (op_operand_marks(value->op, 0) & MARK_RESHAPED);
       step++)
    value = op_operand(value->op, 0);
  return value->op && op_has(value->op, OP_STRUCTURED | OP_CONSTANT);
}

static bool has_views(const Value *value) {
  FOR_EACH_USE (use, value)
    if (op_views_tensor(use->op))
      return true;
  return false;
}

// An op that only moves dimensions of size 1 leaves each element where it is.
static void try_to_make_view(const Folder *folder, Op *op) {
  const OpFacts *facts = &folder->facts[op->id];
  int8_t dims[MAX_RANK] = {0};
  if (facts->source_written != UINT32_MAX || facts->is_result_written ||
      !is_candidate(folder, op, dims) || !keeps_order(op, dims))
    return;
  Value *source = op_operand(op, 0);
  if (source->type == op->results->type ||
      (has_views(op->results) && !is_likely_contiguous(source)))
    return;
  Builder builder = builder_before(folder->ctx, op);
  replace_op(folder, op, tensor_move_unit_dims(&builder, source, op->results->type));
}

// The pass

static void find_facts(const Folder *folder, Op *root, IrCounts counts) {
  Context *ctx = folder->ctx;
  OpVec ops = {0};
  WALK_OPS (op, ctx, root)
    VEC_PUSH(&ctx->scratch, &ops, op);
  uint32_t *next_write = ARENA_ARRAY(&ctx->scratch, uint32_t, (size_t)counts.values + counts.ops);
  while (ops.count > 1) {
    guard_poll(&ctx->guard);
    Op *op = VEC_POP(&ops);
    if (op_has(op, OP_STRUCTURED) && op->result_count && !op_is_sealed(op_parent(op))) {
      uint32_t write = next_write[folder->buffers[op_operand(op, 0)->id].id];
      folder->facts[op->id] = (OpFacts){op, write ? write : UINT32_MAX,
                                        next_write[folder->buffers[op->results->id].id] != 0};
    }
    for (uint32_t i = 0; i < op->operand_count; i++) {
      uint32_t buffer = folder->buffers[op_operand(op, i)->id].id;
      if (buffer && op_may_write_tensor(op, i))
        next_write[buffer] = op->id;
    }
  }
}

static void run(Context *ctx, Op *root, const void *options) {
  IrCounts counts = ir_number(ctx, root);
  Folder folder = {ctx, tensor_sharing(ctx, root, counts, SHARING_IN_PLACE),
                   ARENA_ARRAY(&ctx->scratch, OpFacts, counts.ops),
                   ARENA_ARRAY(&ctx->scratch, Alias *, counts.values), *(const bool *)options};
  find_facts(&folder, root, counts);
  // A transpose that would slow a broadcast gets a second chance, with that one's readers. Views
  // come last, since the side tables do not cover them.
  for (int round = 0; round < 3; round++) {
    for (uint32_t id = 1; id < counts.ops; id++) {
      guard_poll(&ctx->guard);
      Op *op = folder.facts[id].op;
      if (op && round < 2)
        try_to_fold(&folder, op);
      else if (op)
        try_to_make_view(&folder, op);
    }
  }
  for (uint32_t id = 1; id < counts.ops; id++)
    if (folder.facts[id].op)
      linalg_fold_splat_inputs(ctx, folder.facts[id].op);
}

static const PassOption option_rows[] = {KEEP_LAYOUTS_OPTION(0)};

const Pass fold_transposes_and_broadcasts_pass = {
    .name = "fold-transposes-and-broadcasts",
    .summary = "Move transposes and broadcasts into the indexing maps of their readers",
    PASS_OPTIONS(option_rows, bool),
    .run = run,
};
