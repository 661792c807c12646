#include "tests/differential/twins.h"

#include "core/ir/effects.h"
#include "core/ir/verify.h"
#include "core/ir/walk.h"
#include "core/support/writer.h"
#include "protocol/formats/description/description.h"
#include "protocol/formats/json.h"
#include "tests/differential/random.h"

typedef struct Twin {
  const char *built_in, *name;
  // Words in the passes and options that fold, create or name the built-in op, or use a fact that
  // no key of a description can state. Separated by spaces.
  const char *known_to;
  const char *keys;       // The rest of its description, with ' for ".
  const char *terminator; // The built-in op that ends its regions.
} Twin;

#define INDICES "{'name': 'indices', 'count': 'variadic'}"
#define ACCESS "'pure': true, 'may_trap': true, 'properties': {'nontemporal': 'bool?'}, "
#define SLICE                                                                                      \
  "{'name': 'offsets', 'count': 'variadic'}, {'name': 'sizes', 'count': 'variadic'}, "             \
  "{'name': 'strides', 'count': 'variadic'}"

static const Twin twins[] = {
    {"tensor.insert", "twin.insert", "canonicalize -filter= outline",
     "'pure': true, 'may_trap': true, 'becomes': 'memref.store', 'results': [{'name': 'result'}], "
     "'operands': [{'name': 'scalar'}, "
     "{'name': 'dest', 'reads': false, 'destination_of': 'result'}, " INDICES "]"},
    {"bufferization.dealloc_tensor", "twin.drop", "-filter= outline",
     "'pure': true, 'operands': [{'name': 'tensor', 'reads': false, 'frees': true}]"},
    {"scf.for", "twin.for", "canonicalize -filter= promote",
     "'kind': 'for', 'pure': true, 'becomes': 'scf.for', 'bounds': {'lower': 'from', 'upper': "
     "'to', 'step': 'step'}, 'operands': [{'name': 'from'}, {'name': 'to'}, {'name': 'step'}]",
     "scf.yield"},
    {"scf.if", "twin.if", "canonicalize -filter=",
     "'kind': 'branch', 'pure': true, 'becomes': 'scf.if', 'operands': [{'name': 'condition'}], "
     "'regions': [{'name': 'then'}, {'name': 'else', 'count': 'optional'}]",
     "scf.yield"},
    {"memref.load", "twin.load", "canonicalize cse plan-buffers",
     ACCESS "'operands': [{'name': 'buffer'}, " INDICES "], "
            "'results': [{'name': 'result', 'buffer': 'loaded'}]"},
    {"memref.store", "twin.store", "canonicalize plan-buffers",
     ACCESS "'operands': [{'name': 'value', 'reads': false, 'stored': true}, "
            "{'name': 'buffer', 'reads': false, 'writes': true}, " INDICES "]"},
    {"linalg.fill", "twin.fill", "canonicalize plan-buffers generalize outline",
     "'kind': 'payload', 'pure': true, 'regions': [{'name': 'payload'}], "
     "'operands': [{'name': 'value', 'count': 'variadic'}, {'name': 'buffer', 'count': 'variadic', "
     "'reads': false, 'overwrites': true, 'elementwise': true}]",
     "linalg.yield"},
    {"memref.copy", "twin.copy", "canonicalize plan-buffers",
     "'pure': true, 'operands': [{'name': 'source', 'copied': true}, "
     "{'name': 'target', 'reads': false, 'overwrites': true, 'elementwise': true}]"},
    {"memref.cast", "twin.cast", "canonicalize plan-buffers one-shot-bufferize -results",
     "'pure': true, 'results': [{'name': 'result'}], "
     "'operands': [{'name': 'source', 'reads': false, 'equivalent_to': 'result'}]"},
    // No key gives the steps of a view, so any dynamic stride of the twin may be 0.
    {"memref.subview", "twin.subview", "canonicalize plan-buffers out-params deallocation",
     "'pure': true, 'results': [{'name': 'result'}], 'properties': {'static_offsets': 'ints64', "
     "'static_sizes': 'ints64', 'static_strides': 'ints64'}, "
     "'operands': [{'name': 'source', 'reads': false, 'viewed_by': 'result', 'shifts': "
     "false}, " SLICE "]"},
    {"memref.alloc", "twin.alloc", "canonicalize plan-buffers promote out-params",
     "'pure': true, 'properties': {'alignment': 'i64?'}, "
     "'operands': [{'name': 'sizes', 'count': 'variadic'}, {'name': 'symbols', 'count': "
     "'variadic'}], 'results': [{'name': 'result', 'buffer': 'uninitialized'}]"},
    {"memref.dealloc", "twin.free", "canonicalize plan-buffers",
     "'pure': true, 'operands': [{'name': 'buffer', 'reads': false, 'frees': true}]"},
    {"memref.extract_aligned_pointer_as_index", "twin.address", "canonicalize",
     "'pure': true, 'operands': [{'name': 'buffer', 'reads': false, 'exposed': true}], "
     "'results': [{'name': 'address'}]"},
    {"memref.dma_start", "twin.dma_start", "",
     "'pure': true, "
     "'operands': [{'name': 'all', 'count': 'variadic', 'writes': true, 'async': true}]"},
    {"memref.dma_wait", "twin.dma_wait", "",
     "'pure': true, 'waits': true, 'operands': [{'name': 'tag', 'writes': true}, " INDICES "]"},
};

// Half the runs have all, and the others meet more built-in ops.
Twins twins_choose(uint64_t seed) {
  uint64_t random = hash_mix(3, seed);
  Twins all = (1U << COUNT_OF(twins)) - 1;
  return random_below(&random, 2) ? all : random_below(&random, all + 1);
}

Twins twins_exact_under(Str passes) {
  Twins exact = 0;
  const Str whole = str("outline-and-bufferize"); // Its passes know each of the ops.
  for (size_t i = 0; i < COUNT_OF(twins); i++) {
    bool is_known = memmem(passes.data, passes.length, whole.data, whole.length) != NULL;
    for (Str rest = str(twins[i].known_to); rest.length;) {
      Str pass = str_split(&rest, ' ');
      is_known |= memmem(passes.data, passes.length, pass.data, pass.length) != NULL;
    }
    exact |= (Twins)!is_known << i;
  }
  return exact;
}

void twins_describe(Context *ctx, Twins chosen) {
  // A pass replaces a free only by the op that it would have chosen itself.
  const char *free_op = "memref.dealloc";
  for (size_t i = 0; i < COUNT_OF(twins); i++)
    if ((chosen >> i & 1) && strcmp(twins[i].name, "twin.free") == 0)
      free_op = twins[i].name;
  Writer out = {&ctx->arena};
  write_text(&out, "{'version': 1, 'dialect': 'twin', 'ops': [");
  for (size_t i = 0; i < COUNT_OF(twins); i++) {
    write_str(&out, str_format(&ctx->arena, "{'name': '%s', %s", twins[i].name, twins[i].keys));
    if (strcmp(twins[i].name, "twin.drop") == 0)
      write_str(&out, str_format(&ctx->arena, ", 'becomes': '%s'", free_op));
    write_text(&out, "}, ");
  }
  write_text(&out, "{'name': 'twin.yield', 'kind': 'yield', 'becomes': 'scf.yield'}]");
  if (strcmp(free_op, "twin.free") == 0)
    write_text(&out, ", 'policies': {'free': 'twin.free'}");
  write_text(&out, "}");
  for (size_t i = 0; i < out.length; i++)
    if (out.data[i] == '\'')
      out.data[i] = '"';
  json_install_hooks();
  descriptions_load(ctx, &(DescriptionSource){str("twins"), writer_result(&out)}, 1);
}

static void rename_op(Context *ctx, Op *op, const char *name, const char *terminator) {
  op->info = op_info(ctx, str(name));
  for (uint32_t i = 0; i < op->region_count; i++)
    if (op_body(op, i))
      op_body(op, i)->last->info = op_info(ctx, str(terminator));
}

// A fill of a tensor would need another description. No key says which operands are the sizes of
// an allocation, and passes and the rules for affine symbols look through a `dim` of one. Nor does
// one say that a branch always runs some arm, and so is certain to free what each arm does.
static bool has_twin(const Op *op) {
  if (op_has(op, OP_STRUCTURED))
    return !op->result_count;
  for (uint32_t i = 0; op_is(op, "scf.if") && !op->result_count && op_body(op, 1) && i < 2; i++)
    FOR_EACH_OP (inner, op_body(op, i))
      if (op_only_frees(inner))
        return false;
  if (!op_is(op, "memref.alloc"))
    return true;
  FOR_EACH_USE (use, op->results)
    if (op_is(use->op, "memref.dim"))
      return false;
  return !op->operand_count;
}

uint32_t twins_put(Context *ctx, Op *root, Twins chosen) {
  uint32_t count = 0;
  WALK_OPS (op, ctx, root)
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
      if (!(chosen >> i & 1) || !op_is(op, twins[i].built_in) || !has_twin(op))
        continue;
      rename_op(ctx, op, twins[i].name, "twin.yield");
      count++;
    }
  verify(ctx, root);
  return count;
}

void twins_remove(Context *ctx, Op *root) {
  WALK_OPS (op, ctx, root)
    for (size_t i = 0; i < COUNT_OF(twins); i++)
      if (op_is(op, twins[i].name))
        rename_op(ctx, op, twins[i].built_in, twins[i].terminator);
  verify(ctx, root);
}
