// Programs in which conversions between tensors and buffers mix freely with loops, branches, calls,
// tasks and frees. All values have four elements, so any can take the place of another of its kind,
// and a loop may carry a tensor together with the buffer that it came from or was turned into.
#include "tests/differential/generator/generator.h"

#define TENSOR_TYPE "tensor<4xi32>"
#define BUFFER_TYPE "memref<4xi32>"
#define PART_TYPE "memref<1xi32, strided<[?], offset: ?>>"

enum { MAX_DEPTH = 3, MAX_PASSED = 4, MAX_CALLEES = 4 };

typedef enum Kind {
  KIND_TENSOR,
  KIND_BUFFER,    // Nothing frees it.
  KIND_READ_ONLY, // Likewise.
  KIND_TEMPORARY, // It is freed or on the stack, so no op hands it on.
  KIND_COUNT      // Also the kind of what has been freed.
} Kind;

typedef struct Item {
  Text name;
  Kind kind;
  bool may_restrict; // No `restrict` op has its memory yet, under any name.
} Item;

typedef struct List {
  int count;
  Item items[MAX_PASSED];
} List;

typedef struct Callee {
  Text name;
  List arguments, results;
} Callee;

typedef struct Mixture Mixture;
typedef void Write(Mixture *m);

struct Mixture {
  Generator *g;
  VEC(Item) scope;
  uint32_t first, first_of_region; // In the scope: of the current function, and of its region.
  Callee callees[MAX_CALLEES];
  const Callee *current; // NULL in the first function.
  int begun_callees, finished_callees;
  int depth, budget, numbers;
  VEC(Write *) menu;
};

static void write_some(Mixture *m, int most);

static Text type_of(Kind kind) {
  return kind == KIND_TENSOR ? TENSOR_TYPE : BUFFER_TYPE;
}

static Text add(Mixture *m, Text name, Kind kind, bool may_restrict) {
  VEC_PUSH(m->g->arena, &m->scope, ((Item){name, kind, may_restrict}));
  return name;
}

// Differs from op to op, and from one iteration or call to the next.
static Text number(Mixture *m) {
  return SNIPPET(m->g, "%_k = arith.constant $0 : i32\n%_r = arith.addi %_k, $1 : i32",
                 text(m->g, "%d", 100 * ++m->numbers), m->g->scalars[m->depth]);
}

static Text position(Mixture *m) {
  return text(m->g, "%%c%d", below(m->g, 4));
}

static Text condition(Mixture *m) {
  return SNIPPET(m->g, "%_b = arith.trunci $0 : i32 to i1\n%_r = arith.xori %_b, $1 : i1",
                 m->g->scalars[m->depth], chance(m->g, 50) ? "%true" : "%false");
}

static void fill(Mixture *m, Text buffer) {
  line(m->g, "linalg.fill ins(%s : i32) outs(%s : " BUFFER_TYPE ")", number(m), buffer);
}

static Text filled(Mixture *m, Text tensor) {
  return assign(m->g, "linalg.fill ins(%s : i32) outs(%s : " TENSOR_TYPE ") -> " TENSOR_TYPE,
                number(m), tensor);
}

static void print(Mixture *m, Item item) {
  SNIPPET(m->g,
          "%_v = vector.transfer_read $0[%c0], %pad : $1, vector<4xi32>\n"
          "vector.print %_v : vector<4xi32>",
          item.name, type_of(item.kind));
}

static Text allocated(Mixture *m, Text op, Kind kind) {
  Text buffer = assign(m->g, "%s() : " BUFFER_TYPE, op);
  fill(m, buffer);
  return add(m, buffer, kind, true);
}

static void write_new_tensor(Mixture *m) {
  add(m, filled(m, assign(m->g, "tensor.empty() : " TENSOR_TYPE)), KIND_TENSOR, false);
}

static void write_new_buffer(Mixture *m) {
  allocated(m, "memref.alloc", KIND_BUFFER);
}

static bool fits(Item item, Item wanted) {
  bool is_writable = item.kind == KIND_BUFFER || item.kind == KIND_TEMPORARY;
  return (item.may_restrict || !wanted.may_restrict) &&
         (item.kind == wanted.kind || (wanted.kind == KIND_TEMPORARY && is_writable) ||
          (wanted.kind == KIND_READ_ONLY && item.kind == KIND_BUFFER));
}

// Recent values are the likeliest. If none fits, it makes one.
static Text take(Mixture *m, Item wanted) {
  Item *found = NULL;
  for (uint32_t i = m->scope.count; i-- > m->first && !(found && chance(m->g, 50));)
    found = fits(m->scope.items[i], wanted) ? &m->scope.items[i] : found;
  if (!found) {
    (wanted.kind == KIND_TENSOR ? write_new_tensor : write_new_buffer)(m);
    found = &m->scope.items[m->scope.count - 1];
  }
  found->may_restrict &= !wanted.may_restrict;
  return found->name;
}

static Text any(Mixture *m, Kind kind) {
  return take(m, (Item){.kind = kind});
}

static void write_read(Mixture *m) {
  Kind kind = chance(m->g, 50) ? KIND_TENSOR : chance(m->g, 50) ? KIND_READ_ONLY : KIND_TEMPORARY;
  print(m, (Item){any(m, kind), kind});
}

static void write_update(Mixture *m) {
  static const Text updates[] = {
      "%_r = tensor.insert $1 into $0[$2] : $3",
      "%_r = tensor.insert $1 into $0[$2] : $3",
      "%_r = linalg.fill ins($1 : i32) outs($0 : $3) -> $3",
      "%_r = linalg.add ins($0, $4 : $3, $3) outs($0 : $3) -> $3",
      "%_r = linalg.copy ins($4 : $3) outs($0 : $3) -> $3",
      "%_s = tensor.extract_slice $4[0] [2] [1] : $3 to tensor<2xi32>\n"
      "%_u = tensor.insert $1 into %_s[%c0] : tensor<2xi32>\n"
      "%_r = tensor.insert_slice %_u into $0[1] [2] [1] : tensor<2xi32> into $3",
      "%_s = tensor.extract_slice $0[2] [2] [1] : $3 to tensor<2xi32>\n"
      "%_u = tensor.insert $1 into %_s[%c0] : tensor<2xi32>\n"
      "%_r = tensor.insert_slice %_u into $0[2] [2] [1] : tensor<2xi32> into $3",
      "%_r = scf.forall (%_i) in (2) shared_outs(%_o = $0) -> ($3) {\n"
      "%_s = tensor.extract_slice $4[%_i] [1] [1] : $3 to tensor<1xi32>\n"
      "%_u = linalg.add ins(%_s, %_s : tensor<1xi32>, tensor<1xi32>) outs(%_s : tensor<1xi32>) "
      "-> tensor<1xi32>\nscf.forall.in_parallel {\n"
      "tensor.parallel_insert_slice %_u into %_o[%_i] [1] [1] : tensor<1xi32> into $3\n}\n}",
  };
  Text tensor = any(m, KIND_TENSOR), other = any(m, KIND_TENSOR), value = number(m);
  Text update = updates[below(m->g, COUNT_OF(updates))];
  add(m, SNIPPET(m->g, update, tensor, value, position(m), TENSOR_TYPE, other), KIND_TENSOR, false);
}

static void write_store(Mixture *m) {
  Text buffer = any(m, KIND_TEMPORARY);
  if (chance(m->g, 60)) {
    fill(m, buffer);
    return;
  }
  Text value = number(m);
  line(m->g, "memref.store %s, %s[%s] : " BUFFER_TYPE, value, buffer, position(m));
}

static void write_materialize(Mixture *m) {
  Text tensor = any(m, KIND_TENSOR);
  SNIPPET(m->g, "bufferization.materialize_in_destination $0 in writable $1 : ($2, $3) -> ()",
          tensor, any(m, KIND_TEMPORARY), TENSOR_TYPE, BUFFER_TYPE);
}

static void to_tensor(Mixture *m, Text buffer, Text flags) {
  Text tensor = assign(m->g, "bufferization.to_tensor %s %s : " BUFFER_TYPE " to " TENSOR_TYPE,
                       buffer, flags);
  add(m, tensor, KIND_TENSOR, false);
}

static void write_snapshot(Mixture *m) {
  to_tensor(m, any(m, chance(m->g, 50) ? KIND_TEMPORARY : KIND_READ_ONLY), "");
}

static void write_restricted(Mixture *m) {
  Text buffer = take(m, (Item){NULL, KIND_TEMPORARY, true});
  if (chance(m->g, 40))
    fill(m, buffer);
  to_tensor(m, buffer, chance(m->g, 80) ? "restrict writable" : "restrict");
}

static void write_to_buffer(Mixture *m) {
  bool is_read_only = chance(m->g, 60);
  Text buffer = assign(m->g, "bufferization.to_buffer %s %s : " TENSOR_TYPE " to " BUFFER_TYPE,
                       any(m, KIND_TENSOR), is_read_only ? "read_only" : "");
  add(m, buffer, is_read_only ? KIND_READ_ONLY : KIND_BUFFER, !is_read_only);
}

static void write_temporary(Mixture *m) {
  bool is_on_stack = chance(m->g, 30);
  uint32_t index = m->scope.count;
  Text buffer = allocated(m, is_on_stack ? "memref.alloca" : "memref.alloc", KIND_TEMPORARY);
  if (is_on_stack)
    return;
  write_some(m, 4);
  line(m->g, "memref.dealloc %s : " BUFFER_TYPE, buffer);
  m->scope.items[index].kind = KIND_COUNT;
}

// The tensor is one of this run of the region, so it is freed once. Others may lie in its buffer.
static void write_free(Mixture *m) {
  if (m->scope.count == m->first_of_region)
    return;
  Item *item =
      &m->scope
           .items[m->first_of_region + recent_or_old(m->g, m->scope.count - m->first_of_region)];
  if (item->kind != KIND_TENSOR)
    return;
  line(m->g, "bufferization.dealloc_tensor %s : " TENSOR_TYPE, item->name);
  item->kind = KIND_COUNT;
}

static void write_global(Mixture *m) {
  int kind = below(m->g, 4);
  if (kind == 3)
    add(m, assign(m->g, "arith.constant dense<%d> : " TENSOR_TYPE, ++m->numbers), KIND_TENSOR,
        false);
  else if (kind == 0)
    add(m, assign(m->g, "memref.get_global @buffer : " BUFFER_TYPE), KIND_BUFFER, false);
  else if (kind == 1)
    add(m, assign(m->g, "ml_program.global_load @tensor : " TENSOR_TYPE), KIND_TENSOR, false);
  else
    line(m->g, "ml_program.global_store @tensor = %s : " TENSOR_TYPE, any(m, KIND_TENSOR));
}

static void write_box(Mixture *m) {
  Kind kind = chance(m->g, 50) ? KIND_BUFFER : KIND_READ_ONLY;
  Text box =
      SNIPPET(m->g, "%_r = memref.alloca() : memref<$1>\nmemref.store $0, %_r[] : memref<$1>",
              any(m, kind), BUFFER_TYPE);
  write_some(m, 3);
  add(m, assign(m->g, "memref.load %s[] : memref<" BUFFER_TYPE ">", box), kind, false);
}

// A tensor of half a buffer is copied into a part of another, which may overlap it.
static void write_half(Mixture *m) {
  Text first = any(m, KIND_TEMPORARY), second = any(m, KIND_TEMPORARY);
  fill(m, first);
  Text half = SNIPPET(m->g,
                      "%_v = memref.subview $0[0] [2] [1] : $1 to memref<2xi32, strided<[1]>>\n"
                      "%_r = bufferization.to_tensor %_v : memref<2xi32, strided<[1]>> to $2",
                      first, BUFFER_TYPE, "tensor<2xi32>");
  SNIPPET(m->g,
          "%_v = memref.subview $0[1] [2] [1] : $1 to $2\n"
          "bufferization.materialize_in_destination $3 in writable %_v : (tensor<2xi32>, $2) -> ()",
          second, BUFFER_TYPE, "memref<2xi32, strided<[1], offset: 1>>", half);
  add(m,
      assign(m->g, "tensor.concat dim(0) %s, %s : (tensor<2xi32>, tensor<2xi32>) -> " TENSOR_TYPE,
             half, half),
      KIND_TENSOR, false);
}

// The buffer of a part of a tensor is read after other statements.
static void write_held_part(Mixture *m) {
  Text part = SNIPPET(m->g,
                      "%_s = tensor.extract_slice $0[$1] [1] [1] : $2 to tensor<1xi32>\n"
                      "%_r = bufferization.to_buffer %_s read_only : tensor<1xi32> to " PART_TYPE,
                      any(m, KIND_TENSOR), "%c2", TENSOR_TYPE);
  write_some(m, 4);
  SNIPPET(m->g, "%_v = memref.load $0[%c0] : " PART_TYPE "\nvector.print %_v : i32", part);
}

// Each iteration updates the element that the size of a growing tensor names.
static void write_growth(Mixture *m) {
  Text whole = any(m, KIND_TENSOR), value = number(m);
  Text back = text(m->g, "%%c%d", below(m->g, 2));
  SNIPPET(m->g,
          "%_e = tensor.splat $1[%c1] : tensor<?xi32>\n"
          "%_g = scf.for %_i = %c0 to %c2 step %c1 iter_args(%_x = %_e) -> (tensor<?xi32>) {\n"
          "%_n = tensor.dim %_x, %c0 : tensor<?xi32>\n"
          "%_s = tensor.extract_slice $0[%_n] [1] [1] : $2 to tensor<1xi32>\n"
          "%_u = tensor.insert $1 into %_s[%c0] : tensor<1xi32>\n"
          "%_y = tensor.concat dim(0) %_x, %_u : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>\n"
          "scf.yield %_y : tensor<?xi32>\n}\n"
          "%_m = tensor.dim %_g, %c0 : tensor<?xi32>\n%_o = arith.subi %_m, $3 : index\n"
          "%_z = tensor.extract_slice $0[%_o] [1] [1] : $2 to tensor<1xi32>\n"
          "%_v = tensor.extract %_z[%c0] : tensor<1xi32>\nvector.print %_v : i32",
          whole, value, TENSOR_TYPE, back);
}

// Control flow

static List random_list(Mixture *m, int kinds) {
  List list = {1 + below(m->g, MAX_PASSED)};
  for (int i = 0; i < list.count; i++)
    list.items[i].kind = chance(m->g, 40) ? KIND_TENSOR : (Kind)below(m->g, kinds);
  return list;
}

static List taken(Mixture *m, List list) {
  for (int i = 0; i < list.count; i++)
    list.items[i].name = take(m, list.items[i]);
  return list;
}

static List renamed(Mixture *m, List list) {
  for (int i = 0; i < list.count; i++)
    list.items[i].name = new_name(m->g);
  return list;
}

static void add_all(Mixture *m, List list) {
  for (int i = 0; i < list.count; i++)
    add(m, list.items[i].name, list.items[i].kind, list.items[i].may_restrict);
}

static Text names(Mixture *m, List list) {
  Text all = list.items[0].name;
  for (int i = 1; i < list.count; i++)
    all = text(m->g, "%s, %s", all, list.items[i].name);
  return all;
}

static List as_types(List list) {
  for (int i = 0; i < list.count; i++)
    list.items[i].name = type_of(list.items[i].kind);
  return list;
}

static Text types(Mixture *m, List list) {
  return names(m, as_types(list));
}

static Text pairs(Mixture *m, List list, Text between, List others) {
  for (int i = 0; i < list.count; i++)
    list.items[i].name = text(m->g, "%s%s%s", list.items[i].name, between, others.items[i].name);
  return names(m, list);
}

// Writes statements with the arguments in scope, and chooses what they hand on. `counter` is an
// index that differs from one run of them to the next, or NULL.
static List write_body(Mixture *m, List arguments, List results, Text counter) {
  uint32_t outer = m->first_of_region;
  m->first_of_region = m->scope.count;
  Text *salt = &m->g->scalars[m->depth++];
  salt[1] = counter ? SNIPPET(m->g,
                              "%_i = arith.index_cast $0 : index to i32\n"
                              "%_r = arith.addi %_i, $1 : i32",
                              counter, salt[0])
                    : salt[0];
  add_all(m, arguments);
  write_some(m, 6);
  results = taken(m, results);
  m->depth--;
  m->scope.count = m->first_of_region;
  m->first_of_region = outer;
  return results;
}

static Text trip_count(Mixture *m) {
  return chance(m->g, 20) ? "%n" : text(m->g, "%%c%d", 2 + below(m->g, 2));
}

static void write_for(Mixture *m) {
  List inits = taken(m, random_list(m, KIND_TEMPORARY));
  List carried = renamed(m, inits), results = renamed(m, inits);
  Text counter = new_name(m->g), all = types(m, inits);
  line(m->g, "%s = scf.for %s = %%c0 to %s step %%c1 iter_args(%s) -> (%s) {", names(m, results),
       counter, trip_count(m), pairs(m, carried, " = ", inits), all);
  line(m->g, "scf.yield %s : %s\n}", names(m, write_body(m, carried, carried, counter)), all);
  add_all(m, results);
}

static void write_while(Mixture *m) {
  List inits = taken(m, random_list(m, KIND_TEMPORARY)), tested = renamed(m, inits);
  List results = renamed(m, chance(m->g, 70) ? inits : random_list(m, KIND_TEMPORARY));
  List carried = renamed(m, results);
  Text counter = new_name(m->g);
  SNIPPET(m->g, "%_n, $0 = scf.while ($1 = %c0, $2) : (index, $3) -> (index, $4) {",
          names(m, results), counter, pairs(m, tested, " = ", inits), types(m, inits),
          types(m, results));
  Text passed = names(m, write_body(m, tested, results, counter));
  Text next = SNIPPET(m->g,
                      "%_go = arith.cmpi slt, $0, $1 : index\n"
                      "scf.condition(%_go) $0, $2 : index, $3\n} do {\n^bb0(%_i: index, $4):\n"
                      "%_r = arith.addi %_i, %c1 : index",
                      counter, trip_count(m), passed, types(m, results),
                      pairs(m, carried, ": ", as_types(carried)));
  line(m->g, "scf.yield %s, %s : index, %s\n}", next, names(m, write_body(m, carried, inits, next)),
       types(m, inits));
  add_all(m, results);
}

static void write_block_loop(Mixture *m) {
  List inits = taken(m, random_list(m, KIND_TEMPORARY));
  List carried = renamed(m, inits), results = renamed(m, inits);
  Text counter = new_name(m->g), all = types(m, inits), label = text(m->g, "^b%d", m->g->names++);
  SNIPPET(m->g,
          "$0 = scf.execute_region -> ($1) {\ncf.br $2(%c0, $3 : index, $1)\n$2($4: index, $5):",
          names(m, results), all, label, names(m, inits), counter,
          pairs(m, carried, ": ", as_types(carried)));
  List next = write_body(m, carried, carried, counter);
  Text left = names(m, chance(m->g, 70) ? next : carried);
  SNIPPET(m->g,
          "%_i = arith.addi $0, %c1 : index\n%_go = arith.cmpi slt, %_i, $1 : index\n"
          "cf.cond_br %_go, $2(%_i, $3 : index, $4), $2_end\n$2_end:\nscf.yield $5 : $4\n}",
          counter, trip_count(m), label, names(m, next), all, left);
  add_all(m, results);
}

static void write_if(Mixture *m) {
  List results = renamed(m, random_list(m, KIND_TEMPORARY));
  Text all = types(m, results);
  line(m->g, "%s = scf.if %s -> (%s) {", names(m, results), condition(m), all);
  for (int arm = 0; arm < 2; arm++)
    line(m->g, "scf.yield %s : %s\n}%s", names(m, write_body(m, (List){0}, results, NULL)), all,
         arm ? "" : " else {");
  add_all(m, results);
}

static void write_select(Mixture *m) {
  Kind kind = (Kind)below(m->g, KIND_COUNT);
  Text first = any(m, kind), second = any(m, kind);
  Text chosen =
      assign(m->g, "arith.select %s, %s, %s : %s", condition(m), first, second, type_of(kind));
  if (kind == KIND_TEMPORARY)
    to_tensor(m, chosen, "");
  else
    add(m, chosen, kind, false);
}

// Tasks

#define EXECUTE "\"async.execute\"() <{operandSegmentSizes = array<i32: 0, 0>}> ({\n"
#define END_EXECUTE "\"async.yield\"() : () -> ()\n}) : () -> !async.token"

static Text start_task(Mixture *m, Text out) {
  Text tensor = any(m, KIND_TENSOR);
  return SNIPPET(m->g,
                 "%_r = " EXECUTE "%_v = tensor.extract $0[$1] : " TENSOR_TYPE "\n"
                 "memref.store %_v, $2[] : memref<i32>\n" END_EXECUTE,
                 tensor, position(m), out);
}

static void await_task(Mixture *m, Text token, Text out) {
  write_some(m, 3);
  SNIPPET(m->g,
          "\"async.await\"($0) : (!async.token) -> ()\n"
          "%_v = memref.load $1[] : memref<i32>\nvector.print %_v : i32",
          token, out);
}

// Half of them go on in a loop, where each iteration waits for the task of the one before.
static void write_task(Mixture *m) {
  Text out = assign(m->g, "memref.alloc() : memref<i32>"), token = start_task(m, out);
  if (chance(m->g, 50)) {
    Text init = any(m, KIND_TENSOR), carried = new_name(m->g), pending = new_name(m->g);
    Text result = new_name(m->g);
    token = SNIPPET(m->g,
                    "$0, %_r = scf.for %_i = %c0 to %c3 step %c1 iter_args($1 = $2, $3 = $4) -> "
                    "(" TENSOR_TYPE ", !async.token) {",
                    result, carried, init, pending, token);
    uint32_t outer = m->first_of_region;
    m->first_of_region = m->scope.count;
    add(m, carried, KIND_TENSOR, false);
    await_task(m, pending, out);
    write_some(m, 2);
    Text next = start_task(m, out);
    line(m->g, "scf.yield %s, %s : " TENSOR_TYPE ", !async.token\n}", any(m, KIND_TENSOR), next);
    m->scope.count = m->first_of_region;
    m->first_of_region = outer;
    add(m, result, KIND_TENSOR, false);
  }
  await_task(m, token, out);
}

// Functions

static void write_constants(Mixture *m) {
  for (int i = 0; i < 4; i++)
    line(m->g, "%%c%d = arith.constant %d : index", i, i);
  line(m->g, "%%true = arith.constant true\n%%false = arith.constant false");
  line(m->g, "%%pad = arith.constant 0 : i32");
}

static const Callee *new_callee(Mixture *m) {
  Generator *g = m->g;
  m->begun_callees++;
  Callee callee = {new_symbol(g, "callee"), renamed(m, random_list(m, KIND_COUNT)),
                   random_list(m, KIND_TEMPORARY)};
  for (int i = 0; i < callee.arguments.count; i++)
    callee.arguments.items[i].may_restrict =
        callee.arguments.items[i].kind == KIND_TEMPORARY && chance(g, 60);
  Writer caller = g->out;
  const Callee *outer = m->current;
  m->current = &callee;
  uint32_t first = m->first;
  Text salt = g->scalars[m->depth];
  g->out = (Writer){g->arena};
  m->first = m->scope.count;
  g->scalars[m->depth] = "%pad";
  line(g, "func.func private %s(%%n: index, %s) -> (%s) {", callee.name,
       pairs(m, callee.arguments, ": ", as_types(callee.arguments)), types(m, callee.results));
  write_constants(m);
  line(g, "return %s : %s\n}", names(m, write_body(m, callee.arguments, callee.results, "%n")),
       types(m, callee.results));
  write_symbol(g, writer_result(&g->out).data);
  g->out = caller;
  m->first = first;
  m->current = outer;
  g->scalars[m->depth] = salt;
  m->callees[m->finished_callees] = callee;
  return &m->callees[m->finished_callees++];
}

static List call(Mixture *m, const Callee *callee, Text fuel) {
  List operands = taken(m, callee->arguments), results = renamed(m, callee->results);
  line(m->g, "%s = func.call %s(%s, %s) : (index, %s) -> (%s)", names(m, results), callee->name,
       fuel, names(m, operands), types(m, operands), types(m, results));
  return results;
}

static void write_recursion(Mixture *m) {
  List others = taken(m, m->current->results), results = renamed(m, others);
  Text all = types(m, results);
  Text fuel = SNIPPET(m->g,
                      "%_go = arith.cmpi sgt, %n, %c0 : index\n%_r = arith.subi %n, %c1 : index\n"
                      "$0 = scf.if %_go -> ($1) {",
                      names(m, results), all);
  uint32_t outer = m->scope.count;
  SNIPPET(m->g, "scf.yield $0 : $2\n} else {\nscf.yield $1 : $2\n}",
          names(m, call(m, m->current, fuel)), names(m, others), all);
  m->scope.count = outer;
  add_all(m, results);
}

static void write_call(Mixture *m) {
  if (m->current && m->first_of_region == m->first && chance(m->g, 35))
    write_recursion(m);
  else if (m->begun_callees < MAX_CALLEES && (!m->finished_callees || chance(m->g, 60)))
    add_all(m, call(m, new_callee(m), "%c1"));
  else if (m->finished_callees)
    add_all(m, call(m, &m->callees[below(m->g, m->finished_callees)], "%c2"));
}

// A function returns the tensors that one call makes of both halves of an allocation. They share no
// element, yet freeing either would free the other.
static void write_neighbours(Mixture *m) {
  static const Text flags[] = {"restrict writable", "restrict writable", "restrict"};
  Generator *g = m->g;
  Text converter = new_symbol(g, "convert"), maker = new_symbol(g, "neighbours");
  Writer caller = g->out;
  g->out = (Writer){g->arena};
  Text first = flags[below(g, COUNT_OF(flags))], second = flags[below(g, COUNT_OF(flags))];
  SNIPPET(g,
          "func.func private $0(%a: $1, %b: $1) -> ($2, $2) {\n"
          "%s = bufferization.to_tensor %a $3 : $1 to $2\n"
          "%t = bufferization.to_tensor %b $4 : $1 to $2\nreturn %s, %t : $2, $2\n}",
          converter, BUFFER_TYPE, TENSOR_TYPE, first, second);
  SNIPPET(g,
          "func.func private $0(%x: i32) -> ($2, $2) {\n%m = memref.alloc() : memref<32xi8>\n"
          "%c0 = arith.constant 0 : index\n%c16 = arith.constant 16 : index\n"
          "%a = memref.view %m[%c0][] : memref<32xi8> to $1\n"
          "%b = memref.view %m[%c16][] : memref<32xi8> to $1\n"
          "linalg.fill ins(%x : i32) outs(%a : $1)\nlinalg.fill ins(%x : i32) outs(%b : $1)\n"
          "%s, %t = func.call $3(%a, %b) : ($1, $1) -> ($2, $2)\nreturn %s, %t : $2, $2\n}",
          maker, BUFFER_TYPE, TENSOR_TYPE, converter);
  write_symbol(g, writer_result(&g->out).data);
  g->out = caller;
  Text value = number(m);
  List results = renamed(m, (List){2, {{.kind = KIND_TENSOR}, {.kind = KIND_TENSOR}}});
  line(g, "%s = func.call %s(%s) : (i32) -> (%s)", names(m, results), maker, value,
       types(m, results));
  add_all(m, results);
}

// A function returns one half of a tensor as a buffer, and the other half as it is.
static void write_split(Mixture *m) {
  Generator *g = m->g;
  Text callee = new_symbol(g, "split");
  Writer caller = g->out;
  g->out = (Writer){g->arena};
  SNIPPET(g,
          "func.func private $0(%x: i32) -> ($1, $2) {\n%t = tensor.splat %x : $3\n"
          "%a = tensor.extract_slice %t[0] [4] [1] : $3 to $2\n"
          "%b = tensor.extract_slice %t[4] [4] [1] : $3 to $2\n"
          "%m = bufferization.to_buffer %a : $2 to $1\nreturn %m, %b : $1, $2\n}",
          callee, BUFFER_TYPE, TENSOR_TYPE, "tensor<8xi32>");
  write_symbol(g, writer_result(&g->out).data);
  g->out = caller;
  Text value = number(m);
  List results = renamed(m, (List){2, {{.kind = KIND_BUFFER}, {.kind = KIND_TENSOR}}});
  line(g, "%s = func.call %s(%s) : (i32) -> (%s)", names(m, results), callee, value,
       types(m, results));
  add(m, results.items[1].name, KIND_TENSOR, false);
  add(m, results.items[0].name, KIND_BUFFER, true);
}

// A buffer is freed through its tensor, in an arm, at the end of a recursion or by an indirect
// call. That frees only a copy if the buffer is on the stack, or is written again.
static void write_consumer(Mixture *m) {
  static const Text others[] = {
      ("%f = func.constant $0 : ($1, index) -> ()\n"
       "func.call_indirect %f(%m, %less) : ($1, index) -> ()"),
      "func.call $0(%m, %less) : ($1, index) -> ()",
      "func.call $0(%m, %less) : ($1, index) -> ()\nmemref.store %pad, %m[%c0] : $1",
      "%o = bufferization.clone %m : $1 to $1\nfunc.call $0(%o, %less) : ($1, index) -> ()",
      "%x = memref.load %m[%c1] : $1\nvector.print %x : i32",
  };
  Generator *g = m->g;
  Text callee = new_symbol(g, "consume");
  Writer caller = g->out;
  g->out = (Writer){g->arena};
  line(g, "func.func private %s(%%m: " BUFFER_TYPE ", %%n: index) {", callee);
  write_constants(m);
  SNIPPET(g,
          "%less = arith.subi %n, %c1 : index\n%done = arith.cmpi eq, %n, %c0 : index\n"
          "scf.if %done {\n%t = bufferization.to_tensor %m restrict writable : $0 to $1\n"
          "%y = tensor.extract %t[%c1] : $1\nvector.print %y : i32\n"
          "bufferization.dealloc_tensor %t : $1\n} else {",
          BUFFER_TYPE, TENSOR_TYPE);
  SNIPPET(g, others[below(g, COUNT_OF(others))], callee, BUFFER_TYPE);
  line(g, "}\nreturn\n}");
  write_symbol(g, writer_result(&g->out).data);
  g->out = caller;
  Text buffer = assign(g, "memref.%s() : " BUFFER_TYPE, chance(g, 20) ? "alloca" : "alloc");
  fill(m, buffer);
  if (chance(g, 50))
    to_tensor(m, buffer, "");
  line(g, "func.call %s(%s, %s) : (" BUFFER_TYPE ", index) -> ()", callee, buffer, position(m));
  if (chance(g, 20))
    fill(m, add(m, buffer, KIND_TEMPORARY, false));
}

// The buffer of a tensor outlasts the stack that the tensor was loaded from.
static void write_boxed_stack(Mixture *m) {
  Text value = number(m);
  Text buffer = SNIPPET(m->g,
                        "%_r = memref.alloca_scope -> ($0) {\n%_s = memref.alloca() : $0\n"
                        "linalg.fill ins($2 : i32) outs(%_s : $0)\n"
                        "%_b = memref.alloca() : memref<$0>\nmemref.store %_s, %_b[] : memref<$0>\n"
                        "%_l = memref.load %_b[] : memref<$0>\n"
                        "%_t = bufferization.to_tensor %_l : $0 to $1\n"
                        "%_m = bufferization.to_buffer %_t read_only : $1 to $0\n"
                        "memref.alloca_scope.return %_m : $0\n}",
                        BUFFER_TYPE, TENSOR_TYPE, value);
  add(m, buffer, KIND_READ_ONLY, false);
}

// All elements of the tensor are one in memory.
static void write_broadcast(Mixture *m) {
  Text buffer = assign(m->g, "memref.alloc() : " BUFFER_TYPE);
  fill(m, buffer);
  Text tensor = SNIPPET(
      m->g,
      "%_v = memref.reinterpret_cast $0 to offset: [0], sizes: [4], strides: [0] : $1 to $2\n"
      "%_r = bufferization.to_tensor %_v restrict writable : $2 to $3",
      buffer, BUFFER_TYPE, "memref<4xi32, strided<[0]>>", TENSOR_TYPE);
  add(m, tensor, KIND_TENSOR, false);
}

static void write_some(Mixture *m, int most) {
  for (int left = below(m->g, most + 1); left > 0 && m->budget > 0; left--) {
    m->budget--;
    (m->depth < MAX_DEPTH ? m->menu.items[below(m->g, (int)m->menu.count)] : write_update)(m);
  }
}

// A program leaves out about half of the rare statements, so that the others meet more often.
static void draw_menu(Mixture *m) {
  static const struct {
    Write *write;
    int weight;
    bool is_rare;
  } rows[] = {
      {write_read, 6},
      {write_update, 6},
      {write_store, 4},
      {write_new_tensor, 2},
      {write_new_buffer, 1},
      {write_snapshot, 4, true},
      {write_restricted, 4},
      {write_to_buffer, 5, true},
      {write_materialize, 3, true},
      {write_temporary, 2, true},
      {write_global, 3, true},
      {write_box, 1, true},
      {write_growth, 1, true},
      {write_for, 4, true},
      {write_while, 2, true},
      {write_block_loop, 2, true},
      {write_if, 2, true},
      {write_select, 2, true},
      {write_task, 1, true},
      {write_call, 6, true},
      {write_free, 4, true},
      {write_half, 1, true},
      {write_split, 1, true},
      {write_neighbours, 1, true},
      {write_held_part, 1, true},
      {write_consumer, 1, true},
      {write_boxed_stack, 1, true},
      {write_broadcast, 1, true},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    for (int n = !rows[i].is_rare || chance(m->g, 55) ? rows[i].weight : 0; n > 0; n--)
      VEC_PUSH(m->g->arena, &m->menu, rows[i].write);
}

Str generate_mixture(Arena *arena, uint64_t seed) {
  Text salts[MAX_DEPTH + 1] = {"%pad"};
  Generator generator = {arena, {arena}, hash_mix(11, seed), .symbols = {arena}, .scalars = salts};
  Generator *g = &generator;
  Mixture *m = &(Mixture){g, .budget = 10 + below(g, 30)};
  draw_menu(m);
  line(g, "func.func private @work(%%n: index) {");
  write_constants(m);
  while (m->budget > 0)
    write_some(m, 4);
  for (uint32_t i = 0; i < m->scope.count; i++)
    if (m->scope.items[i].kind != KIND_COUNT && chance(g, 35))
      print(m, m->scope.items[i]);
  print(m, (Item){any(m, KIND_TENSOR), KIND_TENSOR});
  line(g, "return\n}\nfunc.func @main() {\n%%n = arith.constant %d : index", below(g, 3));
  line(g, "call @work(%%n) : (index) -> ()\nreturn\n}");
  line(g, "memref.global \"private\" @buffer : " BUFFER_TYPE " = dense<[1, 2, 3, 4]>");
  line(g, "ml_program.global private mutable @tensor(dense<[5, 6, 7, 8]> : " TENSOR_TYPE
          ") : " TENSOR_TYPE);
  write_text(&g->out, writer_result(&g->symbols).data);
  return writer_result(&g->out);
}
