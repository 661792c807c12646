// Works out the dynamic sizes of buffers in terms of a function's arguments. Loops are first
// assumed to keep the sizes that they are given.
#include "core/passes/results/functions.h"

#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

// A function that has not settled by then returns no size that is known.
enum { MAX_ROUNDS = 16 };

typedef struct Sizer {
  const Functions *functions;
  Formulas *formulas;
  const BufferGraph *graph;
  const Formula ***sizes; // By node index, then by dimension. NULL until the node has been reached.
  uint32_t budget;        // The ops that the scalar in hand may still take.
} Sizer;

static bool has_dynamic_sizes(const Type *type) {
  return type_is_memref(type) && type->rank != UNRANKED && !type_has_static_shape(type);
}

static bool is_argument(const Sizer *sizer, const Value *value) {
  return !value->op && value_block(value) == op_body(sizer->graph->order->root, 0);
}

static const Formula *size_of(const Sizer *sizer, const Value *buffer, int32_t dim) {
  if (!type_is_memref(buffer->type) || dim >= buffer->type->rank)
    return NULL;
  if (buffer->type->shape[dim] != DYNAMIC)
    return formula_index(sizer->formulas, buffer->type->shape[dim]);
  const Formula **sizes = sizer->sizes[buffer_node(sizer->graph, buffer)->index];
  return sizes ? sizes[dim] : NULL;
}

static const Formula *scalar_of(Sizer *sizer, const Value *value) {
  TypeKind kind = value->type->kind;
  const Op *op = value->op;
  if ((kind != TYPE_INDEX && kind != TYPE_INTEGER && kind != TYPE_FLOAT) || !sizer->budget)
    return NULL;
  sizer->budget--;
  if (!op)
    return is_argument(sizer, value)
               ? formula_argument(sizer->formulas, value->index, FORMULA_ITSELF)
               : NULL;
  if (op_measured_dim(op) >= 0)
    return size_of(sizer, op_operand(op, 0), op_measured_dim(op));
  // With no operands, only a constant is the same wherever it stands.
  if (!op_has(op, op->operand_count ? OP_PURE : OP_CONSTANT) || op->region_count ||
      op->result_count != 1 || op->operand_count > FORMULA_MAX_OPERANDS)
    return NULL;
  const Formula *operands[FORMULA_MAX_OPERANDS] = {0};
  for (uint32_t i = 0; i < op->operand_count; i++)
    operands[i] = scalar_of(sizer, op_operand(op, i));
  return formula_of_op(sizer->formulas, op, operands);
}

static const Formula *formula_of(void *data, const Value *value, int32_t dim) {
  Sizer *sizer = data;
  sizer->budget = FORMULA_MAX_WEIGHT;
  return dim == FORMULA_ITSELF ? scalar_of(sizer, value) : size_of(sizer, value, dim);
}

// The size that all sources agree on, as far as they have been reached.
static const Formula *agreed_size(const Sizer *sizer, const BufferNode *node, int32_t dim) {
  const Formula *agreed = NULL;
  for (const Edge *edge = node->sources; edge; edge = edge->next_source) {
    if (edge->kind == EDGE_CHOICE && !edge->from->value && node->op &&
        op_has(node->op, OP_ELEMENTWISE))
      return agreed_size(sizer, edge->from, dim);
    if (edge->kind == EDGE_HOLDER ||
        (edge->from->value && has_dynamic_sizes(edge->from->value->type) &&
         !sizer->sizes[edge->from->index]))
      continue;
    const Formula *size =
        edge->from->value && edge_is_direct(edge) ? size_of(sizer, edge->from->value, dim) : NULL;
    if (!size || (agreed && size != agreed))
      return NULL;
    agreed = size;
  }
  return node->is_opaque ? NULL : agreed;
}

static const Formula *size_of_view(Sizer *sizer, const Op *op, int32_t dim) {
  const Value *source = op_operand(op, 0);
  const Attr *permutation = op_property(op, "permutation"),
             *groups = op_property(op, "reassociation");
  Marks marks = op_operand_marks(op, 0);
  if ((marks & MARK_SAME) || ((marks & MARK_COPIED) && !op_marked_operands(op, MARK_WRITE).count))
    return size_of(sizer, source, dim);
  if (attr_is(permutation, ATTR_AFFINE_MAP) && !op->info->row->details)
    return size_of(sizer, source, (int32_t)permutation->exprs[dim]->value);
  const Formula *size = NULL;
  for (uint32_t i = 0; (marks & MARK_RESHAPED) && i < groups->items[dim]->count; i++) {
    const Formula *factor = size_of(sizer, source, (int32_t)groups->items[dim]->items[i]->value);
    size = i ? formula_product(sizer->formulas, size, factor) : factor;
  }
  return size;
}

// `position` counts the dynamic dimensions before this one.
static const Formula *find_size(Sizer *sizer, const BufferNode *node, int32_t dim,
                                uint32_t position) {
  const Op *op = node->op;
  if (is_argument(sizer, node->value))
    return formula_argument(sizer->formulas, node->value->index, dim);
  const Block *block = value_block(node->value);
  if (!op && !block->prev && !op_is_sequential_loop(block->region->op))
    return NULL;
  if (!op || op_runs_regions_once(op) || op_is_sequential_loop(op) || op_has(op, OP_ELEMENTWISE))
    return agreed_size(sizer, node, dim);
  const Function *callee = function_of(sizer->functions, op);
  if (callee) {
    const Formula **sizes = callee->results[node->value->index].sizes;
    return sizes ? formula_at_call(sizer->formulas, sizes[dim], op, formula_of, sizer) : NULL;
  }
  if (op_is_allocation(sizer->graph->ctx, op))
    return formula_of(sizer, op_operand(op, position), FORMULA_ITSELF);
  if (!op->info->row->sizes)
    return op->operand_count && op->result_count == 1 ? size_of_view(sizer, op, dim) : NULL;
  Span given = op_operand_group(op, op->info->row->sizes);
  return given.count == type_dynamic_dims(node->value->type)
             ? formula_of(sizer, op_operand(op, given.first + position), FORMULA_ITSELF)
             : NULL;
}

// Tells whether a size has changed. One that has become unknown stays so.
static bool sweep(Sizer *sizer) {
  Context *ctx = sizer->graph->ctx;
  bool changed = false;
  SWEEP (i, &ctx->guard, sizer->graph->defined) {
    const BufferNode *node = sizer->graph->defined.items[i];
    if (!node->value || !has_dynamic_sizes(node->value->type))
      continue;
    const Type *type = node->value->type;
    const Formula **old = sizer->sizes[node->index];
    const Formula **sizes =
        old ? old : ARENA_ARRAY(&ctx->scratch, const Formula *, (size_t)type->rank);
    for (int32_t dim = 0, position = 0; dim < type->rank; dim++) {
      if (type->shape[dim] != DYNAMIC)
        continue;
      const Formula *size = find_size(sizer, node, dim, (uint32_t)position++);
      changed |= !old || (old[dim] && old[dim] != size);
      sizes[dim] = !old || old[dim] == size ? size : NULL;
    }
    sizer->sizes[node->index] = sizes;
  }
  return changed;
}

void find_result_sizes(const Functions *functions, Formulas *formulas, Function *function,
                       const BufferGraph *graph) {
  Arena *scratch = &functions->ctx->scratch;
  Types results = function->type->results;
  bool is_needed = false;
  for (uint32_t i = 0; i < results.count; i++)
    is_needed |= has_dynamic_sizes(results.items[i]);
  if (!is_needed || !function->returns.count)
    return;
  Sizer sizer = {functions, formulas, graph,
                 ARENA_ARRAY(scratch, const Formula **, graph->nodes.count)};
  for (uint32_t round = 1; sweep(&sizer); round++)
    if (round == MAX_ROUNDS)
      return;
  for (uint32_t i = 0; i < results.count; i++) {
    if (!has_dynamic_sizes(results.items[i]))
      continue;
    const Formula **sizes = function->results[i].sizes =
        ARENA_ARRAY(scratch, const Formula *, (size_t)results.items[i]->rank);
    for (uint32_t r = 0; r < function->returns.count; r++)
      for (int32_t dim = 0; dim < results.items[i]->rank; dim++) {
        const Formula *size = size_of(&sizer, op_operand(function->returns.items[r], i), dim);
        sizes[dim] = r == 0 || sizes[dim] == size ? size : NULL;
      }
  }
}
