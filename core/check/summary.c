// Runs a payload, or a large nest of scalar loops, once for all its iterations. An induction
// variable is then an opaque number that varies. A load gives a term made from the fingerprint of
// its footprint, which is all that it may read, and a store makes its footprint opaque:
//
//   scf.for %i = 0 to 4096 { %x = memref.load %a[%i, %j]; memref.store f(%x), %b[%i] }
//   %b[0 to 4096] = opaque(f(load(fingerprint(%a[0 to 4096, all]), i, j)))
//
// The body of a loop runs twice, so that loads see what later stores do to the next iteration. What
// is stored or carried also takes in a digest of all such values before it, since a longer chain of
// them could reach it in later iterations.
#include "core/check/machine.h"

#include "core/ir/walk.h"

typedef struct Induction {
  uint64_t term;
  Range range;
} Induction;

// All that an access may reach.
typedef struct Footprint {
  View view;
  Number indices;     // Stands for them all.
  bool is_exact;      // It accesses each element.
  uint32_t outermost; // The first of the inductions that it uses.
  Number before;      // Of a store: the contents that it replaced.
  const Op *op;
} Footprint;

struct Summary {
  VEC(Induction) inductions;
  VEC(View) loaded;
  VEC(Footprint) open_stores; // Their loops still run, so they have done only part of their work.
  Number digest;
  uint32_t conditions; // The branches and loops around that may not run.
  bool is_loop;
};

// What may be summarized

static bool is_scalar_or_vector(const Type *type) {
  return !type_is_tensor_like(type) && !type_is_buffer(type);
}

static bool has_plain_operands(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (!is_scalar_or_vector(op_operand_type(op, i)))
      return false;
  for (uint32_t i = 0; i < op->result_count; i++)
    if (!is_scalar_or_vector(op->results[i].type))
      return false;
  return true;
}

// Whether a loop hands one of its values to the next iteration as it is, if need be through inner
// loops. Insertions count as leaving a tensor in its place.
static bool stays_in_place(const Op *loop, uint32_t position) {
  const Block *body = op_body(loop, 0);
  const Value *value = op_operand(body->last, position);
  while (value->op && value->op->block == body) {
    const Op *op = value->op;
    if (op_is(op, "tensor.insert"))
      value = op_operand(op, 1);
    else if (op->info->row->flow == FLOW_FOR && stays_in_place(op, value->index))
      value = op_operand(op, op_marked_operands(op, MARK_INIT).first + value->index);
    else
      return false;
  }
  return value == block_argument(body, 1 + position);
}

static bool keeps_arrays_in_place(const Op *op) {
  for (uint32_t i = 0; op->info->row->flow == FLOW_FOR && i < op->result_count; i++)
    if (!is_scalar_or_vector(op->results[i].type) && !stays_in_place(op, i))
      return false;
  return true;
}

static bool may_run_in_summary(Machine *m, const Op *op, bool in_loop) {
  Str name = op->info->name;
  if (str_is_among(name, "affine.store memref.store tensor.insert"))
    return in_loop && !type_is_shaped(op_operand_type(op, 0));
  if (str_is_among(name, "affine.load memref.load tensor.extract"))
    return !type_is_shaped(op->results->type);
  if (str_is_among(name, "affine.vector_load vector.load"))
    return op->results->type->rank == 1 && !type_is_shaped(op_operand_type(op, 0)->element);
  if (op_has(op, OP_RETURN_LIKE) || str_is_among(name, "affine.for memref.dim scf.for tensor.dim"))
    return keeps_arrays_in_place(op);
  if (!has_plain_operands(op))
    return false;
  const Semantics *row = semantics_of(m, op);
  return !row->run || row->compute || op_has(op, OP_CONSTANT) || moves_parts(op) ||
         (row->run == run_opaque_op && op_has(op, OP_PURE) && !op->region_count) ||
         str_is_among(name, "affine.apply affine.max affine.min cf.assert linalg.index scf.if "
                            "ub.poison vector.broadcast vector.from_elements");
}

bool is_summarizable(Machine *m, const Op *op) {
  const void *answer = ptr_map_get(&m->summarizable, op);
  if (answer)
    return answer == op;
  bool can = keeps_arrays_in_place(op);
  for (Op *inner = walk_next(m->ctx, op, op); inner && can; inner = walk_next(m->ctx, op, inner))
    can = may_run_in_summary(m, inner, op->info->row->flow == FLOW_FOR);
  *ptr_map_slot(m->arena, &m->summarizable, op) = can ? (void *)op : m;
  return can;
}

void summary_begin(Machine *m) {
  m->summary = ARENA_NEW(m->arena, Summary);
  m->summary->digest = known(0).number;
}

void summary_end(Machine *m) {
  m->summary = NULL;
}

Number summary_index(Machine *m, Range range) {
  if (range.count == 1)
    return known(range.from).number;
  Summary *summary = m->summary;
  Number index = derive(m, mix(15, summary->inductions.count), &range.bounds, 1, true);
  index.varies = true;
  VEC_PUSH(m->arena, &summary->inductions, (Induction){index.term, range});
  return index;
}

// Accesses

// The position of the induction that this number is, or the number of them.
static uint32_t induction_of(const Summary *summary, Number index) {
  uint32_t position = 0;
  while (position < summary->inductions.count &&
         !(index.defined && summary->inductions.items[position].term == index.term))
    position++;
  return position;
}

// The positions that an index takes, with `lanes` at each. The count is -1 if they are not known.
static Range range_of(Machine *m, Number index, int64_t lanes, uint32_t induction) {
  const Summary *summary = m->summary;
  if (!index.varies && index.defined)
    return (Range){int_of(m, index), 1, lanes};
  if (induction == summary->inductions.count)
    return (Range){.count = -1};
  Range range = summary->inductions.items[induction].range;
  if (lanes == 1 || range.count < 0)
    return range;
  return (Range){range.from, 1, range.step == lanes ? size_multiply(range.count, lanes) : -1};
}

static Footprint footprint_of(Machine *m, const Op *op, uint32_t first, const View *view,
                              int64_t lanes) {
  const Summary *summary = m->summary;
  const Attr *map = op_property(op, "map");
  Footprint footprint = {*view, known(0).number, !summary->conditions, UINT32_MAX, .op = op};
  uint32_t used[MAX_RANK] = {0};
  for (int32_t dim = 0; dim < view->rank; dim++) {
    Number index =
        map ? map_number(m, op, map, (uint32_t)dim, (Span){first, op->operand_count - first})
            : datum_operand(m, op, first + (uint32_t)dim).number;
    used[dim] = induction_of(summary, index);
    Range range = range_of(m, index, dim + 1 == view->rank ? lanes : 1, used[dim]);
    if (index.varies || !index.defined)
      footprint.indices = derive(m, 16, (Number[]){footprint.indices, index}, 2, true);
    int64_t last = size_add(range.from, size_multiply(range.count - 1, range.step));
    bool is_inside = range.from >= 0 && last >= 0 && last < view->sizes[dim];
    EXPECT(m, range.count < 0 || is_inside || summary->conditions || lanes > 1,
           "goes out of bounds");
    if (range.count < 0 || !is_inside) {
      footprint.is_exact = false;
      continue;
    }
    for (int32_t earlier = 0; earlier < dim && index.varies; earlier++)
      footprint.is_exact &= used[earlier] != used[dim];
    if (index.varies && used[dim] < footprint.outermost)
      footprint.outermost = used[dim];
    footprint.view.offset += range.from * view->strides[dim];
    footprint.view.strides[dim] *= range.step;
    footprint.view.sizes[dim] = range.count;
  }
  return footprint;
}

// Takes in a number that may or may not matter.
static Number with(Machine *m, Number number, Number other) {
  return derive(m, 17, (Number[]){number, softened(other)}, 2, true);
}

static bool is_same_access(const Footprint *a, const Footprint *b) {
  return a->indices.term == b->indices.term && views_coincide(&a->view, &b->view);
}

Number summary_load(Machine *m, const Op *op, uint32_t first, int64_t lanes) {
  Summary *summary = m->summary;
  Footprint footprint = footprint_of(m, op, first, view_operand(m, op, first - 1), lanes);
  VEC_PUSH(m->arena, &summary->loaded, footprint.view);
  bool is_uniform = false;
  Number contents = view_fingerprint(m, &footprint.view, &is_uniform);
  if (is_uniform && !summary->is_loop && lanes == 1)
    return contents;
  // A load that comes before a store to the same element seems to see that store, but may not. So
  // it is another kind of step than a load from elsewhere, and no finding rests on the difference.
  bool is_update = false;
  for (uint32_t i = 0; i < summary->open_stores.count; i++) {
    const Footprint *store = &summary->open_stores.items[i];
    is_update |= op->id < store->op->id && is_same_access(store, &footprint);
  }
  Number number =
      derive(m, mix(is_update ? 23 : 18, sizes_hash(footprint.view.rank, footprint.view.sizes)),
             (Number[]){contents, footprint.indices}, 2, true);
  spend(m, summary->open_stores.count);
  for (uint32_t i = 0; i < summary->open_stores.count; i++) {
    const Footprint *store = &summary->open_stores.items[i];
    if (!is_same_access(store, &footprint) && views_overlap(m, &store->view, &footprint.view))
      number = with(m, number, store->before);
  }
  number.varies = true;
  return number;
}

bool summary_has_loaded(Machine *m, const View *view) {
  for (uint32_t i = 0; i < m->summary->loaded.count; i++)
    if (views_overlap(m, &m->summary->loaded.items[i], view))
      return true;
  return false;
}

// What a number that outlasts its iteration stands for.
static Number lasting(Machine *m, Number number) {
  m->summary->digest = with(m, m->summary->digest, number);
  return is_undefined(number) ? number : m->summary->digest;
}

void summary_store(Machine *m, const Op *op, uint32_t first, const View *view, Datum datum) {
  Footprint footprint = footprint_of(m, op, first, view, 1);
  const Type *element = op_operand_type(op, 0);
  footprint.before = view_fingerprint(m, &footprint.view, NULL);
  Number stored = with(m, datum.number, footprint.indices);
  if (!footprint.is_exact)
    stored = with(m, softened(stored), footprint.before);
  else if (footprint.outermost != UINT32_MAX)
    VEC_PUSH(m->arena, &m->summary->open_stores, footprint);
  stored = lasting(m, stored);
  stored.varies = false;
  view_write_opaque(m, &footprint.view, element, stored);
}

// Branches

static Number whole_number(Machine *m, Datum datum) {
  return datum.view ? view_fingerprint(m, datum.view, NULL) : datum.number;
}

static Datum datum_of_number(Machine *m, const Type *type, Number number) {
  if (!type_is_shaped(type))
    return (Datum){number.term ? with_stand_in(type, number) : number};
  View *vector = view_new(m, HOME_VALUE, type, type->rank, type->shape);
  view_write_opaque(m, vector, type->element,
                    number.term || !number.defined ? number : with(m, number, number));
  return (Datum){.view = vector};
}

bool summarize_branch(Machine *m, const Op *op, Number condition) {
  if (!m->summary || (!condition.varies && condition.defined))
    return false;
  Passed sides[2] = {0};
  passed_resize(m, &sides[0], op->result_count);
  passed_resize(m, &sides[1], op->result_count);
  m->summary->conditions++;
  for (uint32_t side = 0; side < 2 && op_body(op, side); side++) {
    m->summary->digest = with(m, m->summary->digest, condition);
    take_from(m, &sides[side], run_region(m, op->regions[side]), 0);
  }
  m->summary->conditions--;
  for (uint32_t i = 0; i < op->result_count; i++) {
    Number in[] = {condition, whole_number(m, sides[0].items[i]),
                   whole_number(m, sides[1].items[i])};
    define(m, &op->results[i], datum_of_number(m, op->results[i].type, select_number(m, in)));
  }
  return true;
}

// Loops

static int64_t trip_count(int64_t from, int64_t to, int64_t step) {
  int64_t length = size_add(to, size_multiply(from, -1));
  return to <= from || step <= 0 ? 0 : length < 0 ? INT64_MAX : (length - 1) / step + 1;
}

// What a bound in the nest will be, if that can be told before the nest runs. Otherwise
// `otherwise`.
static int64_t foreseen(Machine *m, const Op *nest, const Value *value, int64_t otherwise) {
  const Op *definition = value->op ? value->op : block_parent(value_block(value));
  if (!op_contains(nest, definition))
    return datum_of(m, value)->number.value;
  if (value_constant_int(value, &otherwise) ||
      !str_is_among(definition->info->name, "memref.dim tensor.dim"))
    return otherwise;
  const Value *shaped = op_operand(definition, 0);
  const Op *source = shaped->op ? shaped->op : block_parent(value_block(shaped));
  const View *view = op_contains(nest, source) ? NULL : datum_of(m, shaped)->view;
  int64_t dim = foreseen(m, nest, op_operand(definition, 1), -1);
  return view && dim >= 0 && dim < view->rank ? view->sizes[dim] : otherwise;
}

static int64_t foreseen_affine(Machine *m, const Op *nest, const Op *loop, const char *property,
                               const char *group, int64_t otherwise) {
  const Attr *map = op_property(loop, property);
  Span operands = op_operand_group(loop, group);
  int64_t inputs[MAX_RANK] = {0}, bound = 0;
  for (uint32_t i = 0; i < operands.count && i < MAX_RANK; i++)
    inputs[i] = foreseen(m, nest, op_operand(loop, operands.first + i), DYNAMIC);
  return map->count && operands.count <= MAX_RANK &&
                 affine_evaluate(map->exprs[0], inputs, inputs + map->dims, &bound)
             ? bound
             : otherwise;
}

// A loop whose length cannot be foreseen counts as a short one.
static int64_t foreseen_trips(Machine *m, const Op *nest, const Op *loop) {
  enum { SHORT = 8 };
  if (op_is(loop, "scf.for")) {
    int64_t from = foreseen(m, nest, op_operand(loop, 0), 0);
    return trip_count(from, foreseen(m, nest, op_operand(loop, 1), size_add(from, SHORT)),
                      foreseen(m, nest, op_operand(loop, 2), 1));
  }
  int64_t from = foreseen_affine(m, nest, loop, "lowerBoundMap", "lowerBoundOperands", 0);
  return trip_count(
      from,
      foreseen_affine(m, nest, loop, "upperBoundMap", "upperBoundOperands", size_add(from, SHORT)),
      op_property(loop, "step")->value);
}

// The most times that an op in this one will run, for each time that this one does.
static int64_t foreseen_points(Machine *m, const Op *nest, const Op *op) {
  int64_t most = 1;
  spend(m, 1);
  for (uint32_t region = 0; region < op->region_count; region++) {
    for (const Op *inner = op_body(op, region) ? op_body(op, region)->first : NULL; inner;
         inner = inner->next) {
      if (!inner->region_count)
        continue;
      int64_t trips = inner->info->row->flow == FLOW_FOR ? foreseen_trips(m, nest, inner) : 1;
      int64_t points = point_count(2, (int64_t[]){trips, foreseen_points(m, nest, inner)});
      most = points > most ? points : most;
    }
  }
  return most;
}

// Tensors and buffers are carried as they are, since stores have summarized their contents. So is
// what every iteration yields, if `is_yielded`.
static void carry(Machine *m, const Op *op, Passed *passed, bool is_yielded, bool varies) {
  for (uint32_t i = 0; i < passed->count; i++) {
    if (!is_scalar_or_vector(op->results[i].type) || stays_in_place(op, i))
      continue;
    Number number = whole_number(m, passed->items[i]);
    if (is_yielded && !number.varies)
      continue;
    number = lasting(m, number);
    number.varies = varies;
    passed->items[i] = datum_of_number(m, op->results[i].type, number);
  }
}

static void run_twice(Machine *m, const Op *op, Range range, bool is_outermost) {
  Summary *summary = m->summary;
  uint32_t depth = summary->inductions.count;
  Number index = summary_index(m, range);
  Passed passed = {0};
  take(m, &passed, op, op_marked_operands(op, MARK_INIT));
  summary->conditions += range.count < 0;
  summary->digest = with(m, summary->digest, index);
  for (int pass = 0; pass < 2; pass++) {
    carry(m, op, &passed, false, true);
    define(m, block_argument(op_body(op, 0), 0), (Datum){index});
    pass_to_block(m, &passed, op_body(op, 0));
    take_from(m, &passed, run_region(m, op->regions[0]), 0);
  }
  summary->conditions -= range.count < 0;
  summary->inductions.count = depth;
  uint32_t open = 0;
  for (uint32_t i = 0; i < summary->open_stores.count; i++)
    if (summary->open_stores.items[i].outermost < depth)
      summary->open_stores.items[open++] = summary->open_stores.items[i];
  summary->open_stores.count = open;
  carry(m, op, &passed, range.count > 0, !is_outermost);
  pass_to_results(m, &passed, op);
}

bool summarize_loop(Machine *m, const Op *op, const Number *from_to_step) {
  const Number *bounds = from_to_step;
  bool is_known = true;
  for (int i = 0; i < 3; i++)
    is_known &= bounds[i].defined && !bounds[i].varies;
  Range range = {bounds[0].value, bounds[2].value,
                 is_known ? trip_count(bounds[0].value, bounds[1].value, bounds[2].value) : -1};
  if (range.count == 0 || range.count == 1 || (!m->summary && !is_known))
    return false;
  if (m->summary) {
    range.bounds = derive(m, 19, bounds, 3, true);
    run_twice(m, op, range, false);
    return true;
  }
  if (!m->rules->summarizes || !is_summarizable(m, op)) {
    afford(m, range.count, 1);
    return false;
  }
  int64_t points = point_count(2, (int64_t[]){range.count, foreseen_points(m, op, op)});
  if (points <= SMALL)
    return false;
  spare(m, points, op->last_id - op->id);
  uint64_t context = m->context;
  m->context = mix(20, (uint64_t)points);
  summary_begin(m);
  m->summary->is_loop = true;
  range.bounds = derive(m, 19, bounds, 3, true);
  run_twice(m, op, range, true);
  summary_end(m);
  m->context = context;
  return true;
}
