// Follows values forwards through each function: which buffer each one certainly is, and what its
// sizes are in terms of the arguments. Loops are first assumed to keep what they are given.
#include "core/passes/results/functions.h"

#include "core/buffers/emit.h"
#include "core/ir/dominance.h"
#include "core/ir/handoff.h"
#include "core/ir/layout.h"
#include "core/ir/signature.h"

// A function that has not settled by then is taken to return nothing that is known.
enum { MAX_ROUNDS = 16 };

typedef struct Tracer {
  Functions *functions;
  Context *ctx;
  Formulas formulas;
  const Formula ***facts; // By value id: a buffer's sizes, or the one formula of a scalar.
  bool with_sizes, changed;
} Tracer;

Origin buffer_origin(const Functions *functions, Value *buffer) {
  Origin origin = functions->origins[buffer->id];
  return origin.source ? origin : (Origin){buffer};
}

// Sizes

static bool is_scalar(const Type *type) {
  return type->kind == TYPE_INDEX || type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
}

static bool has_dynamic_sizes(const Type *type) {
  return type_is_memref(type) && type->rank != UNRANKED && !type_has_static_shape(type);
}

static const Formula *fact(void *data, const Value *value, int32_t dim) {
  Tracer *tracer = data;
  const Formula **facts = tracer->facts[value->id];
  if (dim == FORMULA_ITSELF)
    return facts && is_scalar(value->type) ? facts[0] : NULL;
  if (dim >= value->type->rank)
    return NULL;
  if (value->type->shape[dim] != DYNAMIC)
    return formula_index(&tracer->formulas, value->type->shape[dim]);
  return facts ? facts[dim] : NULL;
}

static const Formula **facts_of(Tracer *tracer, const Value *value) {
  const Formula ***facts = &tracer->facts[value->id];
  if (!*facts)
    *facts = ARENA_ARRAY(&tracer->ctx->scratch, const Formula *,
                         is_scalar(value->type) ? 1 : (size_t)value->type->rank);
  return *facts;
}

static const Formula *scalar_result(Tracer *tracer, const Op *op) {
  int64_t dim = 0;
  if (op_is(op, "memref.dim"))
    return value_constant_int(op_operand(op, 1), &dim) && dim >= 0 && dim < INT32_MAX
               ? fact(tracer, op_operand(op, 0), (int32_t)dim)
               : NULL;
  // With no operands, only a constant is the same wherever it stands.
  if (!op_has(op, op->operand_count ? OP_PURE : OP_CONSTANT) || op->region_count ||
      op->result_count != 1 || op->operand_count > FORMULA_MAX_OPERANDS)
    return NULL;
  const Formula *operands[FORMULA_MAX_OPERANDS] = {0};
  for (uint32_t i = 0; i < op->operand_count; i++)
    operands[i] = fact(tracer, op_operand(op, i), FORMULA_ITSELF);
  return formula_of_op(&tracer->formulas, op, operands);
}

static const Formula *size_of_source(Tracer *tracer, const Op *op, int32_t dim) {
  return fact(tracer, op_operand(op, 0), dim);
}

static const Formula *size_of_choice(Tracer *tracer, const Op *op, int32_t dim) {
  const Formula *size = fact(tracer, op_operand(op, 1), dim);
  return size == fact(tracer, op_operand(op, 2), dim) ? size : NULL;
}

static const Formula *size_of_transpose(Tracer *tracer, const Op *op, int32_t dim) {
  return size_of_source(tracer, op, (int32_t)op_property(op, "permutation")->exprs[dim]->value);
}

static const Formula *size_of_collapse(Tracer *tracer, const Op *op, int32_t dim) {
  const Attr *group = op_property(op, "reassociation")->items[dim];
  const Formula *size = NULL;
  for (uint32_t i = 0; i < group->count; i++) {
    const Formula *factor = size_of_source(tracer, op, (int32_t)group->items[i]->value);
    size = i ? formula_product(&tracer->formulas, size, factor) : factor;
  }
  return size;
}

typedef enum Likeness { OTHER_BUFFER, SAME_BUFFER, RESHAPED_BUFFER } Likeness;

typedef struct BufferRule {
  const char *op;
  Likeness likeness; // To its first operand.
  const char *sizes; // The operands that give the dynamic sizes, or else:
  const Formula *(*size)(Tracer *tracer, const Op *op, int32_t dim);
} BufferRule;

static const BufferRule rules[] = {
    {"memref.subview", .sizes = "sizes"},
    {"memref.cast", SAME_BUFFER, .size = size_of_source},
    {"memref.expand_shape", RESHAPED_BUFFER, .sizes = "output_shape"},
    {"memref.collapse_shape", RESHAPED_BUFFER, .size = size_of_collapse},
    {"memref.realloc", .sizes = "dynamicResultSize"},
    {"memref.reinterpret_cast", .sizes = "sizes"},
    {"memref.view", .sizes = "sizes"},
    {"memref.transpose", .size = size_of_transpose},
    {"memref.assume_alignment", .size = size_of_source},
    {"memref.memory_space_cast", .size = size_of_source},
    {"bufferization.clone", .size = size_of_source},
    {"arith.select", .size = size_of_choice},
};

static void apply_rule(Tracer *tracer, const Op *op, const BufferRule *rule) {
  const Type *type = op->results[0].type;
  if (rule->likeness != OTHER_BUFFER) {
    Origin origin = buffer_origin(tracer->functions, op_operand(op, 0));
    origin.reshaped |= rule->likeness == RESHAPED_BUFFER;
    tracer->functions->origins[op->results[0].id] = origin;
  }
  if (!tracer->with_sizes || !has_dynamic_sizes(type))
    return;
  Span given = rule->sizes ? op_operand_group(op, rule->sizes) : (Span){0};
  if (rule->sizes && given.count != type_dynamic_dims(type))
    return;
  const Formula **sizes = facts_of(tracer, op->results);
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == DYNAMIC)
      sizes[dim] = rule->sizes ? fact(tracer, op_operand(op, given.first++), FORMULA_ITSELF)
                               : rule->size(tracer, op, dim);
}

static void trace_allocation(Tracer *tracer, const Op *op) {
  const Type *type = op->results->type;
  if (!tracer->with_sizes || !has_dynamic_sizes(type))
    return;
  const Formula **sizes = facts_of(tracer, op->results);
  uint32_t position = 0;
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == DYNAMIC)
      sizes[dim] = fact(tracer, op_operand(op, position++), FORMULA_ITSELF);
}

// Ops

static void trace_call(Tracer *tracer, Op *call, const Function *callee) {
  Origin *origins = tracer->functions->origins;
  for (uint32_t i = 0; i < call->result_count; i++) {
    const Result *result = &callee->results[i];
    const Value *value = &call->results[i];
    if (result->twin != TWIN_NONE)
      origins[value->id] = buffer_origin(
          tracer->functions, result->twin == TWIN_ARGUMENT ? op_operand(call, result->twin_index)
                                                           : &call->results[result->twin_index]);
    for (int32_t dim = 0; tracer->with_sizes && result->sizes && dim < value->type->rank; dim++)
      facts_of(tracer, value)[dim] =
          formula_at_call(&tracer->formulas, result->sizes[dim], call, fact, tracer);
  }
}

// `to` keeps what all that it is given agree on. A NULL `from` is a buffer of which nothing is
// known.
static void merge(Tracer *tracer, Value *from, Value *to) {
  if (!to || !type_is_buffer(to->type))
    return;
  Origin *known = &tracer->functions->origins[to->id];
  Origin given = from ? buffer_origin(tracer->functions, from) : (Origin){to};
  bool is_first = !known->source;
  if (is_first) {
    *known = given;
  } else if (known->source != to &&
             (known->source != given.source || known->reshaped != given.reshaped)) {
    *known = (Origin){to};
    tracer->changed = true;
  }
  if (!tracer->with_sizes || !has_dynamic_sizes(to->type))
    return;
  const Formula **sizes = facts_of(tracer, to);
  for (int32_t dim = 0; dim < to->type->rank; dim++) {
    const Formula *size = from ? fact(tracer, from, dim) : NULL;
    if (is_first) {
      sizes[dim] = size;
    } else if (sizes[dim] && sizes[dim] != size) {
      sizes[dim] = NULL;
      tracer->changed = true;
    }
  }
}

static void trace_handoffs(Tracer *tracer, Op *op) {
  if (op_has(op, OP_UNKNOWN)) {
    for (uint32_t s = 0; s < op->successor_count; s++)
      for (uint32_t i = 0; i < op->successors[s]->arguments.count; i++)
        merge(tracer, NULL, block_argument(op->successors[s], i));
    return;
  }
  for (uint32_t h = 0; h < op_handoff_count(op); h++) {
    Handoff handoff = op_handoff(op, h);
    for (uint32_t i = 0; i < handoff.operands.count; i++) {
      Value *from = op_operand(op, handoff.operands.first + i);
      merge(tracer, from, handoff_argument(handoff, i));
      merge(tracer, from, handoff_result(handoff, i));
    }
  }
}

static void trace_region(Tracer *tracer, const Region *region);

static void trace_op(Tracer *tracer, Op *op) {
  guard_poll(&tracer->ctx->guard);
  const Function *callee = op_has(op, OP_CALL) ? function_of(tracer->functions, op) : NULL;
  if (callee && callee->has_origins) {
    trace_call(tracer, op, callee);
  } else if (op_is_allocation(tracer->ctx, op)) {
    trace_allocation(tracer, op);
  } else if (op->result_count == 1 && type_is_memref(op->results[0].type)) {
    for (size_t i = 0; i < COUNT_OF(rules); i++)
      if (op_is(op, rules[i].op))
        apply_rule(tracer, op, &rules[i]);
  } else if (tracer->with_sizes && op->result_count == 1 && is_scalar(op->results[0].type)) {
    facts_of(tracer, op->results)[0] = scalar_result(tracer, op);
  }
  trace_handoffs(tracer, op);
  for (uint32_t i = 0; i < op->region_count && op_flow(op) != FLOW_UNKNOWN; i++)
    trace_region(tracer, op->regions[i]);
}

static void trace_region(Tracer *tracer, const Region *region) {
  const FlowGraph *graph = region->first != region->last ? flow_graph(tracer->ctx, region) : NULL;
  uint32_t count = graph ? graph->reachable_count : region->first != NULL;
  for (uint32_t i = 0; i < count; i++)
    FOR_EACH_OP (op, graph ? graph->nodes[i]->block : region->first)
      trace_op(tracer, op);
}

// Results

static bool can_stand_for(Context *ctx, const Type *from, const Type *to) {
  return from == to ||
         (type_is_memref(from) && type_is_memref(to) && memref_cast_is_legal(ctx, from, to));
}

// `first_results` maps each source to the first of the return's operands that is that buffer.
static Result twin_at(Tracer *tracer, const Function *function, Use *operand,
                      PtrMap *first_results) {
  Origin origin = buffer_origin(tracer->functions, operand->value);
  const Type *type = operand->value->type;
  if (origin.reshaped)
    origin.source = operand->value;
  if (!origin.source->op && value_block(origin.source) == op_body(function->op, 0) &&
      can_stand_for(tracer->ctx, origin.source->type, type))
    return (Result){TWIN_ARGUMENT, origin.source->index};
  void **slot = ptr_map_slot(&tracer->ctx->scratch, first_results, origin.source);
  const Use *first = *slot;
  if (!first)
    *slot = operand;
  return first && can_stand_for(tracer->ctx, first->value->type, type)
             ? (Result){TWIN_RESULT, use_index(first)}
             : (Result){TWIN_NONE};
}

static int64_t alignment_of(const Functions *functions, Value *buffer) {
  const Value *source = buffer_origin(functions, buffer).source;
  if (!source->op)
    return 0;
  const Function *callee = function_of(functions, source->op);
  if (callee)
    return callee->results[source->index].alignment;
  const Attr *alignment =
      op_is(source->op, "memref.alloc") ? op_property(source->op, "alignment") : NULL;
  return alignment ? alignment->value : 0;
}

static void summarize_return(Tracer *tracer, const Function *function, Op *exit, bool is_first) {
  PtrMap first_results = {0};
  for (uint32_t i = 0; i < exit->operand_count; i++) {
    Value *value = op_operand(exit, i);
    Result *result = &function->results[i];
    if (!type_is_buffer(value->type))
      continue;
    Result here = twin_at(tracer, function, &exit->operands[i], &first_results);
    if (is_first)
      *result = here;
    else if (result->twin != here.twin || result->twin_index != here.twin_index)
      result->twin = TWIN_NONE;
    int64_t alignment = alignment_of(tracer->functions, value);
    if (alignment > result->alignment)
      result->alignment = alignment;
    if (!tracer->with_sizes || !has_dynamic_sizes(value->type))
      continue;
    if (is_first)
      result->sizes =
          ARENA_ARRAY(&tracer->ctx->scratch, const Formula *, (size_t)value->type->rank);
    for (int32_t dim = 0; dim < value->type->rank; dim++) {
      const Formula *size = fact(tracer, value, dim);
      result->sizes[dim] = is_first || result->sizes[dim] == size ? size : NULL;
    }
  }
}

static void trace_function(Tracer *tracer, Function *function, bool with_sizes) {
  const Block *entry = op_body(function->op, 0);
  bool has_buffers = false;
  tracer->with_sizes = false;
  for (uint32_t i = 0; i < function->type->results.count; i++) {
    has_buffers |= type_is_buffer(function->type->results.items[i]);
    tracer->with_sizes |= with_sizes && has_dynamic_sizes(function->type->results.items[i]);
  }
  if (!entry || !has_buffers)
    return;
  for (uint32_t i = 0; tracer->with_sizes && i < entry->arguments.count; i++) {
    const Value *argument = block_argument(entry, i);
    if (is_scalar(argument->type))
      facts_of(tracer, argument)[0] = formula_argument(&tracer->formulas, i, FORMULA_ITSELF);
    else if (has_dynamic_sizes(argument->type))
      for (int32_t dim = 0; dim < argument->type->rank; dim++)
        facts_of(tracer, argument)[dim] = formula_argument(&tracer->formulas, i, dim);
  }
  tracer->changed = true;
  for (uint32_t round = 0; tracer->changed && round < MAX_ROUNDS; round++) {
    tracer->changed = false;
    trace_region(tracer, function->op->regions[0]);
  }
  function->has_origins = !tracer->changed;
  for (uint32_t i = 0; function->has_origins && i < function->returns.count; i++)
    summarize_return(tracer, function, function->returns.items[i], i == 0);
}

void functions_find_origins(Functions *functions, bool with_sizes) {
  Context *ctx = functions->ctx;
  Tracer tracer = {functions, ctx, {ctx}};
  tracer.facts = ARENA_ARRAY(&ctx->scratch, const Formula **, functions->counts.values);
  functions->origins = ARENA_ARRAY(&ctx->scratch, Origin, functions->counts.values);
  for (uint32_t g = 0; g < functions->groups.count; g++) {
    const CallGroup *group = &functions->groups.items[g];
    for (uint32_t i = 0; i < group->count; i++)
      trace_function(&tracer, function_of(functions, group->functions[i]), with_sizes);
  }
}
