// The generator's tasks and DMA transfers. Each writes only a new buffer, which is not in scope
// until the wait. Until then all other buffers are only read, both in the task and beside it.
#include "tests/differential/generator/generator.h"

// Statements that run while a task may. They may update any tensor that it reads.
static void write_alongside(Generator *g, const Var *read) {
  Scope outer = g->scope;
  freeze(g);
  if (read->shape.form == TENSOR && chance(g, 70))
    observe(g, element_of(g, updated_meanwhile(g, read)));
  write_decoy(g, read->shape);
  write_meanwhile(g);
  g->scope.frozen = outer.frozen;
  g->scope.pure = outer.pure;
  for (uint32_t i = outer.scalars; i < g->scope.scalars && !outer.pure; i++)
    observe(g, g->scalars[i]);
}

// The subject, or a new buffer that looks dead once the task has started.
static const Var *to_read(Generator *g, const Var *subject) {
  return subject->shape.form != TENSOR && !subject->shape.boxes && chance(g, 50)
             ? new_buffer(g, subject->shape)
             : subject;
}

static const Var *new_output(Generator *g) {
  const Var *out = begin_temporary(g, (Shape){1, {4}});
  fill_buffer(g, out, "%pad");
  return out;
}

// Tasks

// In each text, $0 is the task's token, and $1 to $3 are the token that it follows, that token's
// type and how many there are.
typedef struct Runtime {
  Text token; // The type. NULL if a wait is for all tasks.
  Text begin, end, wait;
} Runtime;

#define INDICES "index, index, index, index, index, index"

static const Runtime runtimes[] = {
    {"!async.token", "$0 = \"async.execute\"($1) <{operandSegmentSizes = array<i32: $3, 0>}> ({",
     "\"async.yield\"() : () -> ()\n}) : ($2) -> !async.token",
     "\"async.await\"($0) : (!async.token) -> ()"},
    {NULL, "\"omp.task\"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({",
     "\"omp.terminator\"() : () -> ()\n}) : () -> ()", "\"omp.taskwait\"() : () -> ()"},
    {"!gpu.async.token",
     "$0 = \"gpu.launch\"($1$4%c1, %c1, %c1, %c1, %c1, %c1) "
     "<{operandSegmentSizes = array<i32: $3, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({\n"
     "^bb0(%_a: index, %_b: index, %_c: index, %_d: index, %_e: index, %_f: index, "
     "%_g: index, %_h: index, %_i: index, %_j: index, %_k: index, %_l: index):",
     "\"gpu.terminator\"() : () -> ()\n}) : ($2$4" INDICES ") -> !gpu.async.token",
     "\"gpu.wait\"($0) : (!gpu.async.token) -> ()"},
};

static const Runtime *any_runtime(Generator *g) {
  const Features features[] = {HAS(ASYNC), HAS(OMP), HAS(GPU)};
  int chosen = below(g, COUNT_OF(features));
  while (!has(g, features[chosen]))
    chosen = below(g, COUNT_OF(features));
  return &runtimes[chosen];
}

// A task that reads `source`, and adds to an element of `out`. `after` may be NULL. Returns the
// token.
static Text write_task(Generator *g, const Runtime *runtime, Text after, const Var *source,
                       const Var *out, Text index, int statements) {
  const Text texts[] = {new_name(g), after ? after : "", after ? runtime->token : "",
                        after ? "1" : "0", after ? ", " : ""};
  write_snippet(g, runtime->begin, texts);
  Scope outer = enter(g, true, false);
  freeze(g);
  write_statements(g, statements);
  Text element = element_of(g, source);
  if (statements)
    element = combined(g, element, element_of(g, any_value(g)));
  SNIPPET(g,
          "%_old = memref.load $0[$2] : $1\n"
          "%_new = arith.addi %_old, $3 : i32\n"
          "memref.store %_new, $0[$2] : $1",
          out->name, out->type, index, element);
  g->scope = outer;
  write_snippet(g, runtime->end, texts);
  return texts[0];
}

static const Var *finish(Generator *g, const Var *out, const Var *subject) {
  observe_buffer(g, out);
  end_temporary(g, out);
  return subject;
}

static const Var *write_tasks(Generator *g, const Var *subject) {
  const Runtime *runtime = any_runtime(g);
  const Var *out = new_output(g), *source = to_read(g, subject);
  Text token = write_task(g, runtime, NULL, source, out, "%c0", below(g, 3));
  write_alongside(g, source);
  if (chance(g, 30))
    token = write_task(g, runtime, runtime->token ? token : NULL, source, out,
                       runtime->token ? "%c0" : "%c1", 0);
  SNIPPET(g, runtime->wait, token);
  return finish(g, out, subject);
}

static const Var *new_source(Generator *g, Shape shape) {
  shape = plain_shape(shape);
  if (!has(g, HAS(TENSORS)) || chance(g, 50))
    return new_buffer(g, shape);
  return fresh_tensor(g, (Shape){1, {shape.sizes[0]}});
}

// Each iteration makes what its task reads, and the wait comes after the loop.
static const Var *write_task_loop(Generator *g, const Var *subject) {
  const Runtime *runtime = any_runtime(g);
  const Var *out = new_output(g);
  Text counter = new_name(g), bound = text(g, "%%c%d", 1 + below(g, 3));
  Text group = NULL, last = "", previous = NULL;
  if (runtime == runtimes && chance(g, 60))
    group = assign(g, "\"async.create_group\"(%s) : (index) -> !async.group", bound);
  if (group || !runtime->token) {
    line(g, "scf.for %s = %%c0 to %s step %%c1 {", counter, bound);
  } else {
    Text first = write_task(g, runtime, NULL, subject, out, "%c0", 0);
    previous = new_name(g);
    last = SNIPPET(g, "%_r = scf.for $0 = %c0 to $1 step %c1 iter_args($2 = $3) -> ($4) {", counter,
                   bound, previous, first, runtime->token);
  }
  Scope outer = enter(g, true, true);
  freeze(g);
  declare_counter(g, counter, 2);
  Text token = write_task(g, runtime, previous, new_source(g, subject->shape), out, counter, 0);
  if (group)
    assign(g, "\"async.add_to_group\"(%s, %s) : (!async.token, !async.group) -> index", token,
           group);
  if (previous)
    line(g, "scf.yield %s : %s", token, runtime->token);
  line(g, "}");
  g->scope = outer;
  write_alongside(g, subject);
  if (group)
    line(g, "\"async.await_all\"(%s) : (!async.group) -> ()", group);
  else
    SNIPPET(g, runtime->wait, last);
  return finish(g, out, subject);
}

// It could be taken for the wait of an earlier task, but is not.
static void write_other_wait(Generator *g, const Runtime *runtime) {
  const Var *own = allocate(g, "memref.alloca", plain_shape((Shape){1, {4}}));
  initialize(g, own);
  if (has(g, HAS(EXTERNALS)))
    SNIPPET(g, "%_r = func.call $2($0) : ($1) -> (i32)", own->name, own->type,
            external(g, "sum", text(g, "(%s) -> (i32)", own->type)));
  else if (runtime->token)
    SNIPPET(g, runtime->wait, write_task(g, runtime, NULL, own, own, "%c0", 0));
  else
    SNIPPET(g, "%_no = arith.cmpi slt, %n, %c0 : index\nscf.if %_no {\n$0\n}", runtime->wait);
}

static Text start_task(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text token_type = action->result_type;
  const Runtime *runtime = runtimes;
  while (runtime->token != token_type)
    runtime++;
  const Var *source = chance(g, 40) ? new_source(g, operands[0]->shape) : operands[0];
  Text after = action->operands.count == 3 ? operands[2]->name : NULL;
  Text token = write_task(g, runtime, after, source, operands[1], "%c0", 0);
  if (chance(g, 30))
    write_other_wait(g, runtime);
  return token_type ? token : NULL;
}

static const Var *write_task_in_callee(Generator *g, const Var *subject) {
  const Runtime *runtime = any_runtime(g);
  const Var *out = new_output(g), *source = to_read(g, subject);
  Text token =
      perform_in_callee(g, (Action){start_task, runtime->token, false, {2, {source, out}}});
  if (token && chance(g, 30))
    token = perform_in_callee(g, (Action){start_task,
                                          runtime->token,
                                          false,
                                          {3, {source, out, other_var(g, token, runtime->token)}}});
  write_alongside(g, source);
  SNIPPET(g, runtime->wait, token ? token : "");
  return finish(g, out, subject);
}

// The callee returns the buffer that its task is still writing.
static const Var *write_returned_output(Generator *g, const Var *subject) {
  const Var *out = new_output(g), *parameter = var_like(g, out), *same = var_like(g, out);
  Text name = new_symbol(g, "start"), token = new_name(g);
  Text results = text(g, "(%s, %s)", out->type, runtimes->token);
  Helper *helper = begin_helper(g);
  line(g, "return %s, %s : %s, %s", parameter->name,
       write_task(g, runtimes, NULL, parameter, parameter, "%c0", 0), out->type, runtimes->token);
  end_helper(
      g, helper,
      text(g, "private %s(%%n: index, %s: %s) -> %s", name, parameter->name, out->type, results));
  line(g, "%s, %s = func.call %s(%%n, %s) : (index, %s) -> %s", same->name, token, name, out->name,
       out->type, results);
  SNIPPET(g, runtimes->wait, token);
  observe_buffer(g, same);
  return finish(g, out, subject);
}

// The group is the callee's last operand, or else its result.
static Text start_in_group(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text group = action->result_type
                   ? assign(g, "\"async.create_group\"(%%c1) : (index) -> !async.group")
                   : operands[2]->name;
  bool is_nested = chance(g, 30);
  Text parent = new_name(g);
  const Text texts[] = {parent, "", "", "0"};
  if (is_nested)
    write_snippet(g, runtimes->begin, texts);
  else
    line(g, "scf.execute_region {");
  Scope outer = enter(g, true, false);
  const Var *source = chance(g, 70) ? new_source(g, operands[0]->shape) : operands[0];
  assign(g, "\"async.add_to_group\"(%s, %s) : (!async.token, !async.group) -> index",
         write_task(g, runtimes, NULL, source, operands[1], "%c0", 0), group);
  g->scope = outer;
  write_snippet(g, is_nested ? runtimes->end : "scf.yield\n}", texts);
  if (is_nested)
    SNIPPET(g, runtimes->wait, parent);
  if (chance(g, 30))
    write_other_wait(g, runtimes);
  return action->result_type ? group : NULL;
}

static const Var *write_group_in_callee(Generator *g, const Var *subject) {
  const Var *out = new_output(g), *source = to_read(g, subject);
  Action action = {start_in_group, "!async.group", false, {2, {source, out}}};
  Text group = NULL;
  if (chance(g, 50)) {
    group = assign(g, "\"async.create_group\"(%%c1) : (index) -> !async.group");
    action.operands.items[action.operands.count++] = other_var(g, group, "!async.group");
    action.result_type = NULL;
  }
  Text returned = perform(g, action);
  write_alongside(g, source);
  line(g, "\"async.await_all\"(%s) : (!async.group) -> ()", group ? group : returned);
  return finish(g, out, subject);
}

// The callee goes on to unknown code that is no wait, and may then update the tensor itself.
static Text start_unawaited_task(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  bool has_group = action->operands.count == 3;
  Text token = write_task(g, &runtimes[!has_group], NULL, operands[0], operands[1], "%c0", 0);
  if (has_group)
    assign(g, "\"async.add_to_group\"(%s, %s) : (!async.token, !async.group) -> index", token,
           operands[2]->name);
  else
    SNIPPET(g, "%_no = arith.cmpi slt, %n, %c0 : index\nscf.if %_no {\n$0\n}", runtimes[1].wait);
  if (chance(g, 60))
    return element_of(g, operands[0]);
  Text scalar = any_scalar(g);
  Text next = assign(g, "tensor.insert %s into %s[%%c0] : %s", scalar, operands[0]->name,
                     operands[0]->type);
  return element_of(g, var_named(g, next, operands[0]->shape));
}

static const Var *write_unawaited_task(Generator *g, const Var *subject) {
  const Var *out = new_output(g), *source = declare(g, fresh_tensor(g, subject->shape));
  Action action = {start_unawaited_task, "i32", false, {2, {source, out}}};
  Text group = NULL;
  if (!has(g, HAS(OMP)) || (has(g, HAS(ASYNC)) && chance(g, 50))) {
    group = assign(g, "\"async.create_group\"(%%c1) : (index) -> !async.group");
    action.operands.items[action.operands.count++] = other_var(g, group, "!async.group");
  }
  observe(g, perform_in_callee(g, action));
  write_alongside(g, source);
  SNIPPET(g, group ? "\"async.await_all\"($0) : (!async.group) -> ()" : runtimes[1].wait, group);
  return finish(g, out, subject);
}

// One task yields a number or a buffer, and a second may take that as its argument.
static const Var *write_async_value(Generator *g, const Var *subject) {
  const Var *source = to_read(g, subject), *made = NULL;
  Text pair = new_name(g);
  line(g, "%s:2 = \"async.execute\"() <{operandSegmentSizes = array<i32: 0, 0>}> ({", pair);
  Scope outer = enter(g, true, false);
  freeze(g);
  write_statements(g, below(g, 2));
  Text yielded = element_of(g, source), type = "i32";
  if (chance(g, 30)) {
    made = allocate(g, "memref.alloc", plain_shape(source->shape));
    fill_buffer(g, made, yielded);
    yielded = made->name, type = made->type;
  }
  g->scope = outer;
  static const Text end =
      "\"async.yield\"($0) : ($1) -> ()\n}) : ($2) -> (!async.token, !async.value<$1>)";
  SNIPPET(g, end, yielded, type, "");
  write_alongside(g, source);
  if (chance(g, 30)) {
    Text first = pair, argument = new_name(g);
    pair = new_name(g);
    SNIPPET(g,
            "$0:2 = \"async.execute\"($1#1) <{operandSegmentSizes = array<i32: 0, 1>}> ({\n"
            "^bb0($2: $3):",
            pair, first, argument, type);
    SNIPPET(g, end, argument, type, text(g, "!async.value<%s>", type));
  }
  Text value = assign(g, "\"async.await\"(%s#1) : (!async.value<%s>) -> %s", pair, type, type);
  if (made)
    observe_buffer(g, var_named(g, value, made->shape));
  else
    observe(g, value);
  return subject;
}

// Four threads, and no token: the launch is over when the op is.
static const Var *write_kernel(Generator *g, const Var *subject) {
  const Var *out = new_output(g);
  Text thread = new_name(g);
  SNIPPET(g,
          "\"gpu.launch\"(%c1, %c1, %c1, %c4, %c1, %c1) "
          "<{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({\n"
          "^bb0(%_a: index, %_b: index, %_c: index, $0: index, %_e: index, %_f: index, "
          "%_g: index, %_h: index, %_i: index, %_j: index, %_k: index, %_l: index):",
          thread);
  Scope outer = enter(g, true, true);
  freeze(g);
  declare_counter(g, thread, 3);
  write_statements(g, below(g, 3));
  Text element = element_of(g, subject);
  element = combined(g, element, element_of(g, any_value(g)));
  line(g, "memref.store %s, %s[%s] : %s", element, out->name, thread, out->type);
  g->scope = outer;
  line(g, "\"gpu.terminator\"() : () -> ()\n}) : (" INDICES ") -> ()");
  return finish(g, out, subject);
}

#define TASKS(feature)                                                                             \
  {write_tasks, 6, UPDATES | NESTS, ON_ANY, HAS(feature)},                                         \
      {write_task_loop, 3, UPDATES | NESTS, ON_ANY, HAS(feature)}, {                               \
    write_task_in_callee, 3, UPDATES | NESTS, ON_ANY, HAS(feature)                                 \
  }

const Statement task_statements[] = {
    TASKS(ASYNC),
    TASKS(OMP),
    TASKS(GPU),
    {write_unawaited_task, 3, OF_RANK_1 | NESTS, ON_TENSOR, HAS(ASYNC)},
    {write_unawaited_task, 3, OF_RANK_1 | NESTS, ON_TENSOR, HAS(OMP)},
    {write_group_in_callee, 3, NESTS, ON_BUFFER, HAS(ASYNC)},
    {write_returned_output, 1, 0, ON_BUFFER, HAS(ASYNC)},
    {write_async_value, 5, UPDATES | NESTS, ON_ANY, HAS(ASYNC)},
    {write_kernel, 3, UPDATES | NESTS, ON_ANY, HAS(GPU)},
    {NULL},
};

// DMA

// `at` is a constant or the counter of an affine.for, so that both dialects can take it. It is the
// place in the target and among the tags.
static void start_transfer(Generator *g, const Var *from, const Var *to, const Var *tags, Text at,
                           Text count) {
  SNIPPET(g,
          chance(g, 50) ? "memref.dma_start $0[%c0], $2[$6], $7, $4[$6] : $1, $3, $5"
                        : "affine.dma_start $0[0], $2[$6], $4[$6], $7 : $1, $3, $5",
          from->name, from->type, to->name, to->type, tags->name, tags->type, at, count);
}

static void await_transfer(Generator *g, const Var *tags, Text at, Text count) {
  line(g, "%s.dma_wait %s[%s], %s : %s", chance(g, 50) ? "memref" : "affine", tags->name, at, count,
       tags->type);
}

static const Var *new_tags(Generator *g) {
  Shape shape = plain_shape((Shape){1, {4}});
  // Threads and recursive calls would share a global.
  if (!has(g, HAS(GLOBALS)) || g->current || g->scope.pure || g->scope.loops || chance(g, 50))
    return allocate(g, chance(g, 50) ? "memref.alloc" : "memref.alloca", shape);
  Text name = new_symbol(g, "tags"), type = buffer_type(g, shape);
  write_symbol(g, text(g, "memref.global \"private\" %s : %s = uninitialized", name, type));
  return var_named(g, assign(g, "memref.get_global %s : %s", name, type), shape);
}

static Text start_whole(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  start_transfer(g, operands[0], operands[1], operands[2], "%c0",
                 text(g, "%%c%d", operands[0]->shape.sizes[0]));
  return NULL;
}

// The detail has the size.
static Text await_whole(Generator *g, const Action *action) {
  await_transfer(g, action->operands.items[0], "%c0",
                 text(g, "%%c%d", action->detail->shape.sizes[0]));
  return NULL;
}

static const Var *write_transfer(Generator *g, const Var *subject) {
  const Var *from = to_read(g, subject), *to = begin_temporary(g, subject->shape);
  const Var *tags = new_tags(g);
  perform(g, (Action){start_whole, NULL, true, {3, {from, to, tags}}});
  write_alongside(g, from);
  perform(g, (Action){await_whole, NULL, true, {1, {tags}}, from});
  if (!(from->shape.roots & READ_ONLY) && chance(g, 30))
    fill_buffer(g, from, any_scalar(g));
  observe_buffer(g, to);
  return end_temporary(g, to);
}

// The second source is filled while the first is in flight. The two may have one tag under two
// names, and then the first wait ends the first transfer whichever it names.
static const Var *write_double_buffering(Generator *g, const Var *subject) {
  const Var *out = new_output(g), *tags = new_tags(g), *sources[2];
  bool shares_tag = chance(g, 30);
  Text second = shares_tag ? assign(g, "affine.apply affine_map<(i) -> (i - 1)>(%%c1)") : "%c1";
  for (int i = 0; i < 2; i++) {
    sources[i] = begin_temporary(g, subject->shape);
    initialize(g, sources[i]);
    if (i && shares_tag)
      SNIPPET(g, "memref.dma_start $0[%c0], $2[%c1], %c1, $4[$6] : $1, $3, $5", sources[i]->name,
              sources[i]->type, out->name, out->type, tags->name, tags->type, second);
    else
      start_transfer(g, sources[i], out, tags, i ? "%c1" : "%c0", "%c1");
  }
  for (int i = 0; i < 2; i++)
    await_transfer(g, tags, i != shares_tag ? second : "%c0", "%c1");
  for (int i = 0; i < 2; i++)
    end_temporary(g, sources[i]);
  return finish(g, out, subject);
}

// Each iteration starts a transfer from a buffer of its own, and waits for that of the iteration
// before, or leaves all the waiting until after the loop.
static const Var *write_pipelined(Generator *g, const Var *subject) {
  const Var *out = new_output(g), *tags = new_tags(g);
  Text counter = new_name(g);
  int trips = 2 + below(g, 3);
  bool overlaps = chance(g, 60);
  start_transfer(g, new_buffer(g, subject->shape), out, tags, "%c0", "%c1");
  line(g, "affine.for %s = 1 to %d {", counter, trips);
  Scope outer = enter(g, true, true);
  start_transfer(g, new_buffer(g, subject->shape), out, tags, counter, "%c1");
  if (overlaps)
    await_transfer(g, tags, assign(g, "affine.apply affine_map<(i) -> (i - 1)>(%s)", counter),
                   "%c1");
  line(g, "}");
  g->scope = outer;
  write_decoy(g, subject->shape);
  for (int i = overlaps ? trips - 1 : 0; i < trips; i++)
    await_transfer(g, tags, text(g, "%%c%d", i), "%c1");
  return finish(g, out, subject);
}

// It starts a transfer from a buffer of its own, and waits for the one before.
static Text advance(Generator *g, const Action *action) {
  const Var *out = action->operands.items[0], *tags = action->operands.items[1];
  start_transfer(g, new_buffer(g, action->detail->shape), out, tags, "%c1", "%c1");
  await_transfer(g, tags, "%c0", "%c1");
  return NULL;
}

static Text await_second(Generator *g, const Action *action) {
  await_transfer(g, action->operands.items[0], "%c1", "%c1");
  return NULL;
}

static const Var *write_pipelined_by_callee(Generator *g, const Var *subject) {
  const Var *out = new_output(g), *tags = new_tags(g);
  start_transfer(g, new_buffer(g, subject->shape), out, tags, "%c0", "%c1");
  perform(g, (Action){advance, NULL, true, {2, {out, tags}}, subject});
  write_decoy(g, subject->shape);
  perform(g, (Action){await_second, NULL, true, {1, {tags}}});
  return finish(g, out, subject);
}

// Its wait is for the caller's transfer, although it names the tag of its own.
static Text overtake(Generator *g, const Action *action) {
  const Var *out = action->operands.items[0], *tags = action->operands.items[1];
  start_transfer(g, new_buffer(g, action->detail->shape), out, tags, "%c0", "%c1");
  await_transfer(g, tags, "%c0", "%c1");
  return NULL;
}

static const Var *write_shared_tag(Generator *g, const Var *subject) {
  const Var *first = new_output(g), *second = new_output(g), *tags = new_tags(g);
  start_transfer(g, new_buffer(g, subject->shape), first, tags, "%c0", "%c1");
  perform_in_callee(g, (Action){overtake, NULL, true, {2, {second, tags}}, subject});
  write_decoy(g, subject->shape);
  await_transfer(g, tags, "%c0", "%c1");
  return finish(g, second, finish(g, first, subject));
}

// Each iteration but the first waits for the one before, and each but the last starts a transfer.
static Text rotate(Generator *g, const Action *action) {
  const Var *out = action->operands.items[0], *tags = allocate(g, "memref.alloc", out->shape);
  Text counter = new_name(g);
  SNIPPET(g,
          "scf.for $0 = %c0 to %c3 step %c1 {\n%_later = arith.cmpi ne, $0, %c0 : index\nscf.if "
          "%_later {",
          counter);
  Scope outer = enter(g, true, true);
  await_transfer(g, tags, "%c0", "%c1");
  SNIPPET(g, "}\n%_more = arith.cmpi ne, $0, %c2 : index\nscf.if %_more {", counter);
  start_transfer(g, new_buffer(g, action->detail->shape), out, tags, "%c0", "%c1");
  line(g, "}\n}");
  g->scope = outer;
  return NULL;
}

static const Var *write_rotated(Generator *g, const Var *subject) {
  const Var *out = new_output(g);
  perform(g, (Action){rotate, NULL, true, {1, {out}}, subject});
  return finish(g, out, subject);
}

const Statement dma_statements[] = {
    {write_rotated, 2, 0, ON_BUFFER},
    {write_pipelined_by_callee, 3, 0, ON_BUFFER},
    {write_shared_tag, 3, 0, ON_BUFFER},
    {write_transfer, 8, NESTS | CONTIGUOUS, ON_BUFFER},
    {write_double_buffering, 3, 0, ON_BUFFER},
    {write_pipelined, 4, 0, ON_BUFFER},
    {NULL},
};
