#include "core/check/check.h"

#include "core/check/inputs.h"
#include "core/check/trial.h"
#include "core/ir/report.h"
#include "core/ir/symbols.h"
#include "core/ir/walk.h"

#include <ctype.h>

// A function gets USUAL_INPUTS, or more while it has blocks that have not run. Once one has agreed,
// it gets no more after it has used its share of work. That is larger if its sizes or integers
// vary, but only for the first seeds, which give small sizes.
enum { USUAL_INPUTS = 6, MOST_SEEDS = 32, FUNCTION_WORK = 250000, SKIPPED_WORK = 20000000 };
enum { VARIED_SEEDS = 5, VARIED_WORK = 2000000, MODULE_WORK = 100000000, MOST_LISTED = 8 };

typedef struct Check {
  Comparison comparison;
  const CheckOptions *options;
  Hints hints;
  bool has_lost_constants, has_other_blobs;
  CheckResult result;
} Check;

CheckedModule checked_module(Context *ctx, const Module *read) {
  CheckedModule module = {read->root,         ctx->input_name,       ctx->origin_file,
                          ctx->json_path,     ctx->json_path_data,   ctx->origins.items,
                          ctx->origins.count, read->resources.items, read->resources.count};
  point_into(ctx, &(CheckedModule){.name = ctx->input_name});
  return module;
}

// What the modules have

typedef struct Survey {
  bool frees, is_deallocated, has_tensors, reallocates, has_elided;
  uint64_t unknown_ops; // A hash of their names, in any order.
  PtrMap constants;     // The large ones.
} Survey;

static const Attr *constant_of(const Op *op) {
  if (!op_has(op, OP_CONSTANT | OP_SYMBOL))
    return NULL;
  return op_property(op, op_is(op, "memref.global") ? "initial_value" : "value");
}

static const Attr *large_constant(const Op *op) {
  const Attr *value = constant_of(op);
  return attr_is(value, ATTR_DENSE) && type_element_count(value->type) > SMALL ? value : NULL;
}

static void survey_op(Survey *survey, const Op *op) {
  const Attr *value = constant_of(op);
  survey->has_elided |= attr_is(value, ATTR_RESOURCE) && str_is(value->text, "__elided__");
  survey->frees |= op_is(op, "memref.dealloc") || op_is(op, "bufferization.dealloc");
  survey->reallocates |= op_is(op, "memref.realloc");
  survey->is_deallocated |= op_has(op, OP_FUNCTION) && op_attribute(op, "bufd.deallocated");
  survey->has_tensors |= op->result_count && type_is_tensor(op->results->type);
  if (op_has(op, OP_UNKNOWN))
    survey->unknown_ops += hash_bytes(0, op->info->name.data, op->info->name.length);
}

// A program that frees only what its author freed by hand has yet to be deallocated.
static LeakRule leak_rule(const Survey *before, const Survey *after, Deallocation deallocation) {
  if ((after->is_deallocated || deallocation == DEALLOCATION_RUN) && !after->has_tensors)
    return LEAKS_IF_MORE;
  if (after->has_tensors || deallocation == DEALLOCATION_NOT_RUN)
    return LEAKS_ALLOWED;
  // expand-realloc frees what it replaces, and nothing else.
  if (!before->frees)
    return after->frees && !before->reallocates ? LEAKS_IF_MORE : LEAKS_ALLOWED;
  return before->has_tensors ? LEAKS_ALLOWED : LEAKS_IF_NEW;
}

// The text starts with a quote, "0x" and an alignment, which is no part of the contents.
static bool is_same_blob(Context *ctx, Str a, Str b) {
  enum { PREFIX = 11 };
  if (a.length != b.length)
    return false;
  for (size_t i = PREFIX; a.data != b.data && i < a.length; i++) {
    guard_poll(&ctx->guard);
    if (a.data[i] != b.data[i] &&
        tolower((unsigned char)a.data[i]) != tolower((unsigned char)b.data[i]))
      return false;
  }
  return true;
}

// A run knows a dense_resource only by its key.
static bool has_other_blobs(Context *ctx, const CheckedModule *before, const CheckedModule *after) {
  StrMap blobs = {0};
  for (uint32_t i = before->resource_count; i-- > 0;) { // The first of a key wins.
    const Resource *blob = &before->resources[i];
    if (!blob->external)
      *str_map_slot(&ctx->arena, &blobs, blob->key) = (void *)blob;
  }
  for (uint32_t i = 0; i < after->resource_count; i++) {
    const Resource *blob = &after->resources[i];
    const Resource *original = str_map_get(&blobs, blob->key);
    if (original && !blob->external && !is_same_blob(ctx, original->value, blob->value))
      return true;
  }
  return false;
}

static void survey_modules(Check *check) {
  Comparison *comparison = &check->comparison;
  Context *ctx = comparison->ctx;
  Survey before = {0}, after = {0};
  WALK_OPS (op, ctx, comparison->before->root) {
    survey_op(&before, op);
    hints_add(ctx, &check->hints, comparison->host, op);
    if (large_constant(op))
      *ptr_map_slot(&ctx->arena, &before.constants, large_constant(op)) = op;
  }
  // A constant that both have as it is need not be decoded.
  WALK_OPS (op, ctx, comparison->after->root) {
    survey_op(&after, op);
    if (large_constant(op) && ptr_map_get(&before.constants, large_constant(op)))
      *ptr_map_slot(&ctx->arena, &comparison->opaque_constants, large_constant(op)) = op;
  }
  check->has_lost_constants = after.has_elided && !before.has_elided;
  check->has_other_blobs = has_other_blobs(ctx, comparison->before, comparison->after);
  comparison->leaks = leak_rule(&before, &after, check->options->deallocation);
  comparison->has_same_unknown_ops = before.unknown_ops == after.unknown_ops;
}

// Blocks that never ran

// The first ops of such blocks, where the op around them did run or is a function.
static OpVec unreached_ops(Check *check, Op *root) {
  Context *ctx = check->comparison.ctx;
  const PtrMap *reached = &check->comparison.reached;
  OpVec ops = {0};
  WALK_OPS (op, ctx, root) {
    if (op == root || op->prev || ptr_map_get(reached, op->block))
      continue;
    const Op *parent = op_parent(op);
    bool parent_ran = op_has(parent, OP_FUNCTION) || ptr_map_get(reached, parent->block);
    if (parent_ran && !op_has(parent, OP_SYMBOL_TABLE | OP_TERMINATOR) &&
        (op->next || op->operand_count))
      VEC_PUSH(&ctx->arena, &ops, op);
  }
  return ops;
}

static void list_unreached(Check *check) {
  Context *ctx = check->comparison.ctx;
  OpVec ops = unreached_ops(check, check->comparison.after->root);
  if (!ops.count)
    return;
  Diagnostic *remark = report_new(ctx, SEVERITY_REMARK, DIAG_CHECK, ops.items[0]->loc,
                                  "the check never reached the block that starts here");
  for (uint32_t i = 1; i < ops.count && i < MOST_LISTED; i++)
    report_note(ctx, remark, ops.items[i]->loc, "nor this one");
  if (ops.count > MOST_LISTED)
    report_note(ctx, remark, ops.items[MOST_LISTED]->loc, "nor this one, and %u more",
                ops.count - MOST_LISTED - 1);
  report_emit(ctx, remark);
}

// One function

typedef struct Verdict {
  Agreement agreement;
  Diagnostic *reason;
  uint32_t inputs, summarized;
} Verdict;

static bool has_varied_inputs(const Op *function) {
  Types types = function_type(function)->inputs;
  for (uint32_t i = 0; i < types.count; i++) {
    const Type *type = types.items[i];
    if (type_is_shaped(type) ? !type_has_static_shape(type)
                             : type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX)
      return true;
  }
  return false;
}

static bool has_had_enough(Check *check, const Pair *pair, const Verdict *verdict, uint32_t tried,
                           uint64_t work) {
  if (check->options->seeds)
    return false;
  if (!verdict->inputs)
    return work > SKIPPED_WORK;
  bool gets_more = tried < VARIED_SEEDS && check->comparison.work < MODULE_WORK / 4 &&
                   has_varied_inputs(pair->before);
  return work > (gets_more ? VARIED_WORK : FUNCTION_WORK) ||
         (verdict->inputs >= USUAL_INPUTS && !unreached_ops(check, pair->after).count);
}

// An input that the original is undefined on counts for nothing, unless all are such.
static Verdict try_inputs(Check *check, const Pair *pair, const ResultPlace *placing) {
  Comparison *comparison = &check->comparison;
  Context *ctx = comparison->ctx;
  const CheckOptions *options = check->options;
  Verdict verdict = {CHECK_AGREES};
  Diagnostic *skipped = NULL;
  uint64_t start = comparison->work;
  for (uint32_t i = 0; i < (options->seeds ? options->seeds : MOST_SEEDS); i++) {
    uint64_t seed = options->first_seed + i;
    const Argument *arguments = make_arguments(ctx, pair->before, &check->hints, seed);
    TrialResult result = trial_run(comparison, pair, placing, arguments, seed);
    point_into(ctx, comparison->before);
    if (result.reason)
      report_note(ctx, result.reason, pair->before->loc, "in a call of @%s with %s",
                  symbol_name(pair->before)->text.data,
                  arguments_text(ctx, pair->before, arguments, seed).data);
    if (result.verdict == TRIAL_DIFFERS)
      return (Verdict){CHECK_DIFFERS, result.reason};
    if (result.verdict == TRIAL_UNDECIDED && !verdict.reason)
      verdict = (Verdict){CHECK_UNDECIDED, result.reason};
    skipped = skipped || result.verdict != TRIAL_SKIPPED ? skipped : result.reason;
    verdict.inputs += result.verdict != TRIAL_SKIPPED;
    verdict.summarized += result.verdict == TRIAL_AGREES && result.is_summarized;
    bool is_fixed = !function_type(pair->before)->inputs.count && !result.has_guessed;
    if (is_fixed || has_had_enough(check, pair, &verdict, i + 1, comparison->work - start))
      break;
  }
  if (verdict.inputs || !skipped)
    return verdict;
  skipped->message =
      str_format(&ctx->arena, "the original is undefined on every input that was tried: %s",
                 skipped->message.data);
  return (Verdict){CHECK_UNDECIDED, skipped};
}

static Verdict undecided_at(Check *check, const Op *op, const char *message) {
  Context *ctx = check->comparison.ctx;
  point_into(ctx, check->comparison.before);
  return (Verdict){CHECK_UNDECIDED,
                   report_new(ctx, SEVERITY_WARNING, DIAG_UNDECIDED, op->loc, "%s", message)};
}

// Where the signatures leave open which result went where, one placing that agrees is enough.
static Verdict check_pair(Check *check, const Pair *pair) {
  if (!pair->after)
    return undecided_at(check, pair->before,
                        "the other module has no function that corresponds to this one");
  if (check->has_lost_constants)
    return undecided_at(check, pair->before, "the constants of the other module have been elided");
  if (check->has_other_blobs)
    return undecided_at(check, pair->before, "a resource has other contents in the other module");
  Verdict best = {CHECK_DIFFERS};
  for (uint32_t i = 0; i < pair->placings.count && best.agreement != CHECK_AGREES; i++) {
    if (check->comparison.work > MODULE_WORK)
      return undecided_at(check, pair->before, "the check has done all the work that it may");
    Verdict verdict = try_inputs(check, pair, pair->placings.items[i]);
    best = !i || verdict.agreement < best.agreement ? verdict : best;
  }
  if (best.agreement == CHECK_DIFFERS && pair->has_more_placings)
    return undecided_at(check, pair->before,
                        "there are too many ways to pair the results of this function");
  return best;
}

static void conclude(Check *check, Verdict verdict) {
  Context *ctx = check->comparison.ctx;
  CheckResult *result = &check->result;
  result->agreement = verdict.agreement > result->agreement ? verdict.agreement : result->agreement;
  if (verdict.agreement == CHECK_AGREES) {
    result->functions++;
    result->inputs += verdict.inputs;
    result->summarized += verdict.summarized;
    return;
  }
  if (verdict.agreement == CHECK_UNDECIDED) {
    verdict.reason->severity = SEVERITY_WARNING;
    verdict.reason->code = DIAG_UNDECIDED;
    for (uint32_t i = 0; i < verdict.reason->notes.count; i++)
      verdict.reason->notes.items[i].code = DIAG_UNDECIDED;
    verdict.reason->message =
        str_format(&ctx->arena, "the check cannot decide: %s", verdict.reason->message.data);
  }
  report_emit(ctx, verdict.reason);
}

CheckResult check_modules(Context *ctx, const CheckedModule *before, const CheckedModule *after,
                          const CheckOptions *options) {
  Check check = {{ctx, before, after, options->host}, options};
  survey_modules(&check);
  PairVec pairs = pair_functions(ctx, before->root, after->root);
  if (!pairs.count)
    conclude(&check,
             undecided_at(&check, before->root, "the module has no public function with a body"));
  for (uint32_t i = 0; i < pairs.count; i++)
    conclude(&check, check_pair(&check, &pairs.items[i]));
  point_into(ctx, after);
  if (check.result.agreement == CHECK_AGREES)
    list_unreached(&check);
  return check.result;
}
