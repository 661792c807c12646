// Structured ops, and others that compute a whole array from a region or an elementwise op.
//
// A large one is summarized. Its payload runs once, on the fingerprints of its operands as its
// loops see them, and the term that it yields names the contents of the result:
//
//   linalg.generic ins(%a, %b) outs(%c) { yield addf(%x, %y) }
//   %c = opaque(addf(fingerprint(%a), fingerprint(%b)))
//
// So it makes no difference whether an op has a name, whether a constant is in its payload or is a
// splat, or whether a transpose is a copy before it or is in its indexing map. A payload that
// yields an operand is a copy, and one that yields what does not vary is a fill.
#include "core/check/machine.h"

typedef struct Operand {
  const View *view; // NULL for a scalar.
  const Attr *map;
  bool is_linear;
  View in_loops;   // If it is linear: the element that each iteration has.
  Number elements; // In a summary.
} Operand;

typedef struct Loops {
  const Op *op;
  Shape trips;
  Operand *operands;
  uint32_t first_output;
} Loops;

// Summaries

static uint64_t output_context(const Shape *trips, const bool *is_used) {
  uint64_t hash = sizes_hash(trips->rank, trips->sizes);
  for (int32_t loop = 0; loop < trips->rank; loop++)
    hash = trips->sizes[loop] == 1 ? hash : mix(hash, !is_used || is_used[loop]);
  return hash;
}

uint64_t elementwise_context(const View *result) {
  Shape shape = view_shape(result);
  return output_context(&shape, NULL);
}

static Number varying(Number number) {
  number.varies = true;
  return number;
}

static Number all_elements(Machine *m, const View *view) {
  bool is_uniform = false;
  Number number = view_fingerprint(m, view, &is_uniform);
  return is_uniform ? number : varying(number);
}

static void write_summary(Machine *m, const View *view, const Type *element, Number yielded) {
  bool varies = yielded.varies;
  yielded.varies = false;
  if (!varies || !yielded.defined) {
    view_fill(m, view, (Datum){yielded});
    return;
  }
  yielded.term = term_of_hash(mix(yielded.term, m->context));
  view_write_opaque(m, view, element, yielded);
}

static bool is_same_term(Number a, Number b) {
  return a.varies && b.varies && a.defined && b.defined && a.term == b.term;
}

void summarize_elementwise(Machine *m, const Op *op, const View *result) {
  m->context++;
  Number in[3] = {0}, given[3] = {0};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Datum datum = datum_operand(m, op, i);
    given[i] = in[i] = datum.view ? all_elements(m, datum.view) : datum.number;
  }
  spare(m, view_count(result), op->operand_count + 2);
  Number number = compute_number(m, op, in);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (is_same_term(number, given[i])) {
      view_copy(m, view_operand(m, op, i), result);
      return;
    }
  }
  write_summary(m, result, op->results->type->element, number);
}

static void enter_loops(Machine *m, const Shape *trips, Number *indices) {
  summary_begin(m);
  for (int32_t loop = 0; loop < trips->rank; loop++)
    indices[loop] =
        summary_index(m, (Range){0, 1, trips->sizes[loop], known(trips->sizes[loop]).number});
}

static int64_t work_of_point(const Op *op) {
  return 1 + op->operand_count + op->last_id - op->id;
}

// A summary has another context than the same op has when it is computed.
static bool is_to_be_summarized(Machine *m, const Op *op, const Shape *trips) {
  int64_t points = point_count(trips->rank, trips->sizes);
  bool summarizes = m->rules->summarizes && points > SMALL && is_summarizable(m, op);
  m->context += summarizes;
  (summarizes ? spare : afford)(m, points, work_of_point(op));
  return summarizes;
}

// tensor.generate and tensor.pad

static Datum generate_one(Machine *m, const Op *op, int32_t rank, const Number *at) {
  for (int32_t dim = 0; dim < rank; dim++)
    define(m, block_argument(op_body(op, 0), (uint32_t)dim), (Datum){at[dim]});
  return datum_operand(m, run_region(m, op->regions[0]), 0);
}

void generate_elements(Machine *m, const Op *op, const View *view, const View *skipped,
                       const int64_t *corner) {
  Shape shape = view_shape(view);
  Number indices[MAX_RANK] = {0};
  uint64_t context = m->context;
  m->context = elementwise_context(view);
  if (!type_is_shaped(op->results->type->element) && is_to_be_summarized(m, op, &shape)) {
    enter_loops(m, &shape, indices);
    Number yielded = generate_one(m, op, view->rank, indices).number;
    summary_end(m);
    write_summary(m, view, op->results->type->element, yielded);
  } else {
    FOR_EACH_POINT (at, view->rank, view->sizes) {
      bool is_skipped = skipped != NULL;
      for (int32_t dim = 0; dim < view->rank; dim++) {
        indices[dim] = known(at[dim]).number;
        is_skipped =
            is_skipped && at[dim] >= corner[dim] && at[dim] - skipped->sizes[dim] < corner[dim];
      }
      spend(m, 1);
      if (!is_skipped)
        view_store(m, view, at, generate_one(m, op, view->rank, indices));
    }
  }
  m->context = context;
}

// Structured ops

static void map_point(Machine *m, const Attr *map, const int64_t *loops, int64_t *at) {
  for (uint32_t i = 0; i < map->count; i++)
    EXPECT(m, affine_evaluate(map->exprs[i], loops, NULL, &at[i]), "has a map with no value");
}

// Adds the expression, times `factor`, to the coefficients of the loops and to the constant that
// follows them. False if it is not linear.
static bool add_linear(const AffineExpr *expr, int64_t factor, int64_t *sums) {
  switch (expr->kind) {
  case AFFINE_DIM:
    sums[expr->value] = size_add(sums[expr->value], factor);
    return true;
  case AFFINE_CONSTANT:
    sums[MAX_RANK] = size_add(sums[MAX_RANK], size_multiply(factor, expr->value));
    return true;
  case AFFINE_ADD:
    return add_linear(expr->lhs, factor, sums) && add_linear(expr->rhs, factor, sums);
  case AFFINE_MUL:
    return expr->rhs->kind == AFFINE_CONSTANT &&
           add_linear(expr->lhs, size_multiply(factor, expr->rhs->value), sums);
  default:
    return false;
  }
}

static bool view_in_loops(Machine *m, const Shape *trips, Operand *operand) {
  const View *view = operand->view;
  View *in_loops = &operand->in_loops;
  *in_loops = (View){view->storage, view->base,   view->scale,
                     trips->rank,   view->offset, .lent_to = view->lent_to};
  memcpy(in_loops->sizes, trips->sizes, sizeof trips->sizes);
  for (int32_t dim = 0; dim < view->rank; dim++) {
    int64_t sums[MAX_RANK + 1] = {0};
    if (!add_linear(operand->map->exprs[dim], 1, sums))
      return false;
    int64_t least = sums[MAX_RANK], most = least;
    for (int32_t loop = 0; loop < trips->rank; loop++) {
      int64_t *end = sums[loop] < 0 ? &least : &most;
      *end = size_add(*end, size_multiply(sums[loop], trips->sizes[loop] - 1));
    }
    EXPECT(m, least >= 0 && most >= 0 && most < view->sizes[dim], "goes out of bounds");
    in_loops->offset += sums[MAX_RANK] * view->strides[dim];
    for (int32_t loop = 0; loop < trips->rank; loop++)
      in_loops->strides[loop] += trips->sizes[loop] > 1 ? sums[loop] * view->strides[dim] : 0;
  }
  return true;
}

// The elements that the op writes, each once. Tells whether any loop is a reduction.
static bool written_part(const Operand *output, View *part) {
  bool reduces = false;
  *part = output->in_loops;
  for (int32_t loop = 0; loop < part->rank; loop++) {
    reduces |= !part->strides[loop] && part->sizes[loop] > 1;
    part->sizes[loop] = part->strides[loop] ? part->sizes[loop] : 1;
  }
  return reduces;
}

static bool is_read(const Loops *loops, uint32_t operand) {
  const Block *payload = op_body(loops->op, 0);
  return operand < payload->arguments.count && block_argument(payload, operand)->uses;
}

static Number summarize_operand(Machine *m, const Loops *loops, uint32_t index) {
  const Operand *operand = &loops->operands[index];
  if (!operand->is_linear) {
    Number whole = view_fingerprint(m, operand->view, NULL);
    return varying(derive(m, mix(13, operand->map->id), &whole, 1, true));
  }
  View part;
  Number elements = all_elements(m, &operand->in_loops);
  if (index < loops->first_output || !written_part(operand, &part) || elements.varies)
    return elements;
  // What is accumulated varies, even if it starts the same everywhere.
  elements.term = elements.defined ? number_hash(elements) : elements.term;
  return varying(elements);
}

// A summary reads all before it writes, which the loops do not. So an output may share memory only
// with an operand whose element, in each iteration, is the one that no other iteration writes.
static bool is_overwritten_early(Machine *m, const Loops *loops, uint32_t output) {
  const Operand *written = &loops->operands[output];
  View part;
  bool reduces = written_part(written, &part);
  for (uint32_t i = 0; i < loops->op->operand_count; i++) {
    const Operand *other = &loops->operands[i];
    if (i == output || !other->view || (i < loops->first_output && !is_read(loops, i)))
      continue;
    bool is_in_step = !reduces && other->is_linear && views_coincide(&other->in_loops, &part);
    if (!is_in_step && views_overlap(m, other->is_linear ? &other->in_loops : other->view, &part))
      return true;
  }
  return summary_has_loaded(m, &part);
}

static void write_output(Machine *m, const Loops *loops, uint32_t output, Number yielded) {
  const Op *op = loops->op;
  View part;
  bool reduces = written_part(&loops->operands[output], &part);
  for (uint32_t i = 0; i < op->operand_count && !reduces; i++) {
    const Operand *operand = &loops->operands[i];
    if (loops->first_output + 1 == op->operand_count && operand->is_linear &&
        is_same_term(yielded, operand->elements)) {
      view_copy(m, &operand->in_loops, &part);
      return;
    }
  }
  write_summary(m, &part, op_operand_type(op, output)->element, yielded);
}

// The operand that the payload does nothing but yield, or -1. Such an op needs no fingerprint, and
// may move contents that are partly undefined.
static int64_t copied_operand(const Loops *loops) {
  const Block *payload = op_body(loops->op, 0);
  if (payload->first != payload->last || payload->last->operand_count != 1)
    return -1;
  const Value *yielded = op_operand(payload->last, 0);
  View part;
  bool is_copy = !yielded->op && value_block(yielded) == payload &&
                 loops->operands[yielded->index].is_linear &&
                 !written_part(&loops->operands[loops->first_output], &part);
  return is_copy ? (int64_t)yielded->index : -1;
}

// Exported models often accumulate into a tensor.empty. Strictly, all that follows is then
// undefined, and nothing would be left to compare. So such outputs start as one opaque number in
// the original, and so do those of the op with the same payload and inputs in the other program,
// whatever they hold.
static void start_blank_outputs(Machine *m, const Loops *loops) {
  const Op *op = loops->op;
  uint64_t key = m->context, outputs = 0;
  bool is_blank = true;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Number elements = loops->operands[i].elements;
    uint64_t *hash = i < loops->first_output ? &key : &outputs;
    *hash =
        is_read(loops, i) && loops->operands[i].view ? mix(*hash, number_hash(elements)) : *hash;
    is_blank &= i < loops->first_output || is_undefined(elements);
  }
  if (!outputs)
    return;
  const Value *yielded = op_operand(op_body(op, 0)->last, 0);
  key = mix(key, yielded->op ? op_kind(m, yielded->op) : 0);
  const Observed *expected = m->rules->expected;
  if (expected)
    is_blank = has_hash(&expected->accumulations, key) &&
               !has_hash(&expected->accumulations, mix(key, outputs));
  else
    add_hash(m, &m->observed->accumulations, is_blank ? key : mix(key, outputs));
  for (uint32_t i = loops->first_output; is_blank && i < op->operand_count; i++)
    loops->operands[i].elements = varying(opaque_number(mix(21, i - loops->first_output)));
}

static uint64_t context_of(const Loops *loops, const Operand *output) {
  bool is_used[MAX_RANK] = {0};
  for (int32_t loop = 0; loop < loops->trips.rank; loop++)
    is_used[loop] = output->in_loops.strides[loop] != 0;
  return output_context(&loops->trips, is_used);
}

// Each output may reduce along other loops, and in later iterations it sees what the others have
// accumulated.
static Number yielded_to(Machine *m, const Loops *loops, const Op *yield, uint32_t output) {
  Number number = datum_operand(m, yield, output - loops->first_output).number;
  for (uint32_t i = loops->first_output; i < loops->op->operand_count; i++) {
    View part;
    if (yield->operand_count == 1 || !number.varies || !written_part(&loops->operands[i], &part))
      continue;
    Number other =
        is_read(loops, i) ? datum_operand(m, yield, i - loops->first_output).number : number;
    number = derive(m, mix(22, context_of(loops, &loops->operands[output])),
                    (Number[]){number, softened(other)}, 2, true);
  }
  return number;
}

static void summarize(Machine *m, const Loops *loops, Number *indices) {
  const Op *op = loops->op;
  int64_t copied = copied_operand(loops);
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (is_read(loops, i) && loops->operands[i].view)
      loops->operands[i].elements =
          i == copied ? varying(opaque_number(0)) : summarize_operand(m, loops, i);
  if (copied < 0)
    start_blank_outputs(m, loops);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Operand *operand = &loops->operands[i];
    if (is_read(loops, i))
      define(m, block_argument(op_body(op, 0), i),
             operand->view ? (Datum){operand->elements} : datum_operand(m, op, i));
  }
  enter_loops(m, &loops->trips, indices);
  const Op *yield = run_region(m, op->regions[0]);
  bool overlaps = false;
  for (uint32_t i = loops->first_output; i < op->operand_count; i++)
    overlaps = overlaps || is_overwritten_early(m, loops, i);
  summary_end(m);
  Number spoiled =
      doubted((Number){.origin = overlaps ? trace_origin(m, FLAW_OVERLAP, op, NULL) : 0});
  for (uint32_t i = loops->first_output; i < op->operand_count; i++)
    write_output(m, loops, i, overlaps ? spoiled : yielded_to(m, loops, yield, i));
}

static void compute_points(Machine *m, const Loops *loops, Number *indices) {
  const Op *op = loops->op;
  int64_t at[MAX_RANK] = {0};
  FOR_EACH_POINT (point, loops->trips.rank, loops->trips.sizes) {
    for (int32_t loop = 0; loop < loops->trips.rank; loop++)
      indices[loop] = known(point[loop]).number;
    for (uint32_t i = 0; i < op->operand_count; i++) {
      const View *view = loops->operands[i].view;
      if (!is_read(loops, i))
        continue;
      map_point(m, loops->operands[i].map, point, at);
      define(m, block_argument(op_body(op, 0), i),
             view ? view_load(m, view, at) : datum_operand(m, op, i));
    }
    const Op *yield = run_region(m, op->regions[0]);
    for (uint32_t i = loops->first_output; i < op->operand_count; i++) {
      map_point(m, loops->operands[i].map, point, at);
      view_store(m, loops->operands[i].view, at, datum_operand(m, yield, i - loops->first_output));
    }
  }
}

static Loops loops_of(Machine *m, const Op *op) {
  const Attr *const *maps = m->rules->host->indexing_maps(m->ctx, op);
  SUPPORT(m, op->operand_count && maps[0]->dims <= MAX_RANK,
          "has loops that cannot be interpreted");
  Loops loops = {op,
                 {(int32_t)maps[0]->dims},
                 ARENA_ARRAY(m->arena, Operand, op->operand_count),
                 op_marked_operands(op, MARK_INIT).first};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    const View *view = NULL;
    if (type_is_tensor(type) || type_is_memref(type))
      view = i < loops.first_output ? view_operand(m, op, i) : destination(m, op, i);
    SUPPORT(m,
            maps[i]->count == (uint32_t)(view ? view->rank : 0) && (view || i < loops.first_output),
            "has an operand that cannot be interpreted");
    loops.operands[i] = (Operand){view, maps[i]};
    for (uint32_t dim = 0; view && dim < maps[i]->count; dim++) {
      const AffineExpr *expr = maps[i]->exprs[dim];
      if (expr->kind != AFFINE_DIM)
        continue;
      int64_t *trips = &loops.trips.sizes[expr->value];
      EXPECT(m, !*trips || *trips == view->sizes[dim], "has operands whose sizes disagree");
      *trips = view->sizes[dim];
    }
  }
  return loops;
}

// False if what the op writes is not a box of scalars. Sets the context by the first output.
static bool place_in_loops(Machine *m, Loops *loops) {
  bool has_boxes = point_count(loops->trips.rank, loops->trips.sizes) > 0;
  for (uint32_t i = loops->op->operand_count; i-- > 0 && has_boxes;) {
    Operand *operand = &loops->operands[i];
    operand->is_linear = operand->view && view_in_loops(m, &loops->trips, operand);
    has_boxes = !operand->view || !type_is_shaped(op_operand_type(loops->op, i)->element);
    if (i < loops->first_output)
      continue;
    has_boxes &= operand->is_linear;
    m->context = context_of(loops, operand);
  }
  return has_boxes;
}

static void run_structured(Machine *m, const Op *op) {
  Loops loops = loops_of(m, op);
  Number indices[MAX_RANK] = {0};
  const Number *outer_indices = m->loop_indices;
  uint64_t context = m->context;
  m->loop_indices = indices;
  if (place_in_loops(m, &loops) && is_to_be_summarized(m, op, &loops.trips))
    summarize(m, &loops, indices);
  else
    compute_points(m, &loops, indices);
  m->loop_indices = outer_indices;
  m->context = context;
  for (uint32_t i = 0; i < op->result_count; i++)
    define(m, &op->results[i], (Datum){.view = loops.operands[loops.first_output + i].view});
}

const Semantics structured_semantics[] = {
    {"linalg.generic", run_structured}, // And every other structured op.
    {NULL},
};
