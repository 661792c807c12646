#include "tests/differential/host.h"

#include "core/check/machine.h"
#include "protocol/job/check_host.h"

// The buffers that @extern_keep was given and @extern_release has not yet dropped.
typedef VEC(const View *) Kept;

static Kept *kept_buffers(Machine *m) {
  if (!m->host_state)
    m->host_state = ARENA_NEW(m->arena, Kept);
  return m->host_state;
}

static const View *last_kept(Machine *m) {
  Kept *kept = kept_buffers(m);
  EXPECT(m, kept->count, "needs a buffer that @extern_keep was given");
  return VEC_LAST(kept);
}

static Datum sum_of(Machine *m, const View *view) {
  Datum sum = known(0);
  FOR_EACH_POINT (at, view->rank, view->sizes) {
    Number element = view_load(m, view, at).number;
    sum.number.value = (int64_t)((uint64_t)sum.number.value + (uint64_t)element.value);
    sum.number.defined &= element.defined;
  }
  return sum;
}

// Each gets the first argument and the function's type, and gives the result if there is one.

static Datum call_same(Machine *m, Datum argument, const Type *type) {
  if (type->results.count && type_is_tensor(type->results.items[0]) &&
      !type_is_tensor(type->inputs.items[0]))
    argument.view = view_clone(m, HOME_VALUE, type->results.items[0], argument.view);
  return argument;
}

static Datum call_bump(Machine *m, Datum argument, const Type *type) {
  const Type *given = type->inputs.items[0];
  const View *view = argument.view;
  if (type_is_tensor(given))
    view = view_clone(m, HOME_VALUE, given, view);
  FOR_EACH_POINT (at, view->rank, view->sizes) {
    Datum element = view_load(m, view, at);
    element.number.value++;
    view_store(m, view, at, element);
  }
  return (Datum){.view = view};
}

static Datum call_copy(Machine *m, Datum argument, const Type *type) {
  EXPECT(m, type->results.count && type_is_shaped(type->results.items[0]), "needs a shaped result");
  const Type *result = type->results.items[0];
  Home home = type_is_tensor(result) ? HOME_VALUE : HOME_HEAP;
  return (Datum){.view = view_clone(m, home, result, argument.view)};
}

static Datum call_sum(Machine *m, Datum argument, const Type *type) {
  (void)type;
  return sum_of(m, argument.view);
}

static Datum call_address(Machine *m, Datum argument, const Type *type) {
  (void)m, (void)type;
  argument.view->storage->held = true;
  return known(view_address(argument.view));
}

static Datum call_keep(Machine *m, Datum argument, const Type *type) {
  (void)type;
  Kept *kept = kept_buffers(m);
  VEC_PUSH(m->arena, kept, argument.view);
  argument.view->storage->held = true;
  return (Datum){0};
}

static Datum call_read(Machine *m, Datum argument, const Type *type) {
  (void)argument, (void)type;
  return sum_of(m, last_kept(m));
}

static Datum call_write(Machine *m, Datum argument, const Type *type) {
  (void)type;
  view_fill(m, last_kept(m), argument);
  return (Datum){0};
}

static Datum call_release(Machine *m, Datum argument, const Type *type) {
  (void)argument, (void)type;
  last_kept(m);
  kept_buffers(m)->count--;
  return (Datum){0};
}

static Datum call_export(Machine *m, Datum argument, const Type *type) {
  (void)type;
  const Op *global = symbol_find(&m->symbols, m->root, str("exported"));
  EXPECT(m, global && op_property(global, "type"), "needs a global @exported");
  view_fill(m, global_view(m, global), argument);
  return (Datum){0};
}

// A name may have any suffix, so that a module can declare one function for several types.
static const struct {
  const char *prefix;
  Datum (*call)(Machine *m, Datum argument, const Type *type);
  bool takes_shaped;
} externals[] = {
    {"extern_address", call_address, true}, // Returns the aligned pointer.
    {"extern_bump", call_bump, true},       // Adds 1 to each element, and returns its argument.
    {"extern_copy", call_copy, true},       // Returns a new copy.
    {"extern_export", call_export},         // Fills the global @exported with a number.
    {"extern_keep", call_keep, true},       // Keeps a buffer for the next three.
    {"extern_read", call_read},             // Returns the sum of the buffer kept last.
    {"extern_write", call_write},           // Fills it with a number.
    {"extern_release", call_release},       // Forgets it.
    {"extern_same", call_same, true},       // Returns its argument.
    {"extern_sum", call_sum, true},         // Returns the sum of the elements.
};

static bool call_external(Machine *m, const Op *function, Passed *values) {
  const Type *type = function_type(function);
  for (size_t i = 0; i < COUNT_OF(externals); i++) {
    if (!str_starts_with(symbol_name(function)->text, externals[i].prefix))
      continue;
    Datum argument = values->count ? values->items[0] : (Datum){0};
    EXPECT(m, argument.view || !externals[i].takes_shaped, "needs a buffer or a tensor");
    Datum result = externals[i].call(m, argument, type);
    passed_resize(m, values, type->results.count > 0);
    values->items[0] = result;
    return true;
  }
  return false;
}

CheckHost test_host(void) {
  CheckHost host = check_host;
  host.call_external = call_external;
  return host;
}
