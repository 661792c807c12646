// Calls a function from outside the module: makes its arguments, and observes what it leaves.
#include "core/check/machine.h"

#include "core/ir/layout.h"

// An offset and gaps between the rows, as far as the type leaves them open.
static const View *strided_argument(Machine *m, const Type *type, const Shape *shape) {
  const Attr *layout = type->layout ? memref_strides(m->ctx, type) : NULL;
  bool is_open = layout && layout->value == DYNAMIC && shape->rank;
  for (int32_t dim = 0; is_open && dim < shape->rank; dim++)
    is_open = layout->ints[dim] == DYNAMIC || dim == shape->rank - 1;
  if (!is_open || !m->rules->entry || m->rules->entry->seed % 2)
    return view_new(m, HOME_GLOBAL, type, shape->rank, shape->sizes);
  Shape wider = *shape;
  wider.sizes[shape->rank - 1] = size_add(wider.sizes[shape->rank - 1], 1);
  View *view = view_new(m, HOME_GLOBAL, type, wider.rank, wider.sizes);
  view->sizes[shape->rank - 1]--;
  view->offset = view->strides[shape->rank - 1];
  return view;
}

static void fill_argument(Machine *m, const View *view, const Type *element, uint64_t seed) {
  int64_t count = view_count(view);
  if (element->kind == TYPE_VECTOR) {
    afford(m, count, type_element_count(element));
    FOR_EACH_POINT (at, view->rank, view->sizes) {
      const View *vector = view_new(m, HOME_VALUE, element, element->rank, element->shape);
      fill_argument(m, vector, element->element, seed = mix(seed, 0));
      view_store(m, view, at, (Datum){.view = vector});
    }
    return;
  }
  SUPPORT(m, !type_is_shaped(element), "has an argument whose elements cannot be made up");
  if ((m->rules->summarizes && count > SMALL) || !type_is_computed(element)) {
    spare(m, count, 1);
    view_write_opaque(m, view, element, opaque_number(seed));
    return;
  }
  spend_on_elements(m, count);
  // Integers may be indices, so every other seed keeps them very small.
  uint64_t limit = m->rules->entry->seed % 2 ? 100 : 2;
  Datum *items = ARENA_ARRAY(m->arena, Datum, (size_t)count);
  for (int64_t i = 0; i < count; i++)
    items[i] = known(small_value(element, mix(seed, (uint64_t)i), limit));
  view_write(m, view, (Source){SOURCE_ARRAY, .items = items, .count = count});
}

// The caller holds a buffer, and lets the function free it if the original takes a buffer too.
static Datum make_argument(Machine *m, const Entry *entry, uint32_t index) {
  const Type *type = function_type(entry->function)->inputs.items[index];
  const Argument *argument = &entry->arguments[index];
  uint64_t seed = mix(entry->seed, index);
  SUPPORT(m, type->kind != TYPE_FUNCTION && (type_is_shaped(type) || !type_is_buffer(type)),
          "has an argument that cannot be made up");
  if (!type_is_shaped(type) && !type_is_computed(type))
    return (Datum){opaque_number(seed)};
  if (!type_is_shaped(type))
    return known(type->kind == TYPE_FLOAT ? small_value(type, seed, 1) : argument->value);
  const Shape *shape = &argument->shape;
  const View *view = type_is_memref(type)
                         ? strided_argument(m, type, shape)
                         : view_new(m, HOME_VALUE, type, shape->rank, shape->sizes);
  fill_argument(m, view, type->element, seed);
  if (type_is_memref(function_type(entry->original)->inputs.items[index]))
    view->storage->home = HOME_HEAP;
  view->storage->held = true;
  return (Datum){.view = view};
}

// An out-parameter, or an arena that plan-buffers has made an argument.
static Datum make_added_argument(Machine *m, const Entry *entry, uint32_t index) {
  const Type *type = function_type(entry->function)->inputs.items[index];
  for (uint32_t i = 0; entry->results && i < function_type(entry->original)->results.count; i++)
    if (entry->results[i].kind == IN_OUT_PARAMETER && entry->results[i].index == index)
      return (Datum){.view = strided_argument(m, type, &m->rules->expected->result_shapes[i])};
  SUPPORT(m, is_workspace(entry->function, index) && type_has_static_shape(type),
          "has an argument that cannot be made up");
  return (Datum){.view = view_new(m, HOME_GLOBAL, type, type->rank, type->shape)};
}

static void observe_named(Machine *m, Str what, const Type *type, Datum datum) {
  observe_datum(m, (Observation){.what = what.data, .label = hash_bytes(0, what.data, what.length)},
                type, datum, OBSERVE_IF_VALID);
}

static void observe_ending(Machine *m, const Entry *entry, const Passed *arguments,
                           const Passed *results) {
  Arena *arena = &m->ctx->arena;
  const Type *original = function_type(entry->original), *type = function_type(entry->function);
  m->observed->result_shapes = ARENA_ARRAY(arena, Shape, original->results.count);
  for (uint32_t i = 0; i < original->results.count; i++) {
    ResultPlace place = entry->results ? entry->results[i] : (ResultPlace){IN_RESULT, i};
    Datum datum = (place.kind == IN_RESULT ? results : arguments)->items[place.index];
    m->observed->result_shapes[i] = view_shape(datum.view);
    observe_named(m, str_format(arena, "result %u", i), original->results.items[i], datum);
    if (datum.view)
      datum.view->storage->held = true;
  }
  for (uint32_t i = 0; i < original->inputs.count; i++)
    if (type_is_memref(original->inputs.items[i]))
      observe_named(m, str_format(arena, "the contents of argument %u", i), type->inputs.items[i],
                    arguments->items[i]);
  for (uint32_t i = 0; i < entry->globals.count; i++) {
    const Op *global = entry->globals.items[i];
    Str name = str_format(arena, "the contents of @%s", symbol_name(global)->text.data);
    observe_named(m, name, op_property(global, "type")->type,
                  (Datum){.view = global_view(m, global)});
  }
  observe_datum(m, (Observation){.what = "its end"}, type, (Datum){0}, OBSERVE_NOTHING);
}

static void run_entry(Machine *m, const Entry *entry) {
  m->op = entry->function;
  uint32_t count = function_type(entry->function)->inputs.count;
  uint32_t given = entry->original ? function_type(entry->original)->inputs.count : 0;
  Passed arguments = {0}, values = {0};
  passed_resize(m, &arguments, count);
  passed_resize(m, &values, count);
  for (uint32_t i = 0; i < count; i++)
    values.items[i] = arguments.items[i] =
        i < given ? make_argument(m, entry, i) : make_added_argument(m, entry, i);
  const Op *last = call_function(m, entry->function, &values);
  tasks_end(m);
  m->op = last;
  if (entry->original)
    observe_ending(m, entry, &arguments, &values);
}

void interpret(Context *ctx, Op *root, const Rules *rules, Observed *observed) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  *observed = (Observed){0};
  Machine m = {ctx, &ctx->scratch, root, rules, observed, {ctx, &ctx->scratch}, .op = root};
  // A run gives up well before the job would run out of memory.
  size_t room = (ctx->guard.byte_limit - ctx->guard.bytes) / 5;
  m.most_bytes = ctx->guard.bytes + (room < MAX_RUN_BYTES ? room : MAX_RUN_BYTES);
  // As with malloc, a dangling pointer may come to equal a live one. Where an address is turned
  // back into a buffer, that would hide a use after free.
  m.reuses_addresses = !op_may_occur(ctx, "llvm.inttoptr");
  Entry entry = rules->entry ? *rules->entry : (Entry){symbol_find(&m.symbols, root, str("main"))};
  SUPPORT(&m, entry.function && op_has(entry.function, OP_FUNCTION), "needs a function @main");
  tasks_begin(&m);
  run_entry(&m, &entry);
  count_leaks(&m);
  arena_rewind(&ctx->scratch, mark);
}
