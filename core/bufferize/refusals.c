// Puts into words why the analysis refused an operand its own buffer, and what would change that.
#include "core/bufferize/causes.h"

#include "core/bufferize/classes.h"
#include "core/bufferize/model.h"

enum { DEPENDENCE_OPS = 128 };

typedef struct Refusal {
  Unit *unit;
  Context *ctx;
  const Access *access, *write;
  const Event *segment;
  const char *action; // The write, as the subject and verb of a clause.
} Refusal;

static const char *name_of(const Access *access) {
  return access->step->op->info->name.data;
}

static Loc loc_of(const Access *access) {
  return access->step->op->loc;
}

static bool is_return(const Unit *unit, const Op *op) {
  return op_has(op, OP_RETURN_LIKE) && op_parent(op) == unit->root;
}

static void note_definition(const Refusal *refusal, Cause *cause, const char *message) {
  const Tensor *tensor = refusal->segment->tensor;
  if (tensor->value)
    cause_note(refusal->ctx, cause, ROLE_DEFINITION, value_loc(tensor->value), "%s", message);
}

static void note_write(const Refusal *refusal, Cause *cause) {
  const Access *write = refusal->write;
  const char *message = "the write is here";
  if (write->flags & ACCESS_STORES)
    message = "the global may be stored to here";
  else if (write->flags & ACCESS_CLAIMS)
    message = "the write is in the body of this loop";
  else if (!write->use)
    message = "the loop copies its next value over them here";
  else if (op_has(write->step->op, OP_CALL))
    message = "the write is in the function that is called here";
  cause_note(refusal->ctx, cause, ROLE_WRITE, loc_of(write), "%s", message);
}

static const Cause *with_fix(const Refusal *refusal, Cause *cause, Loc loc, const char *fix) {
  const Access *access = refusal->access;
  bool copies = !access->use || (access_needs_contents(access) && !access->tensor->undefined);
  cause_note(refusal->ctx, cause, ROLE_FIX, loc, "to avoid the %s, %s",
             copies ? "copy" : "allocation", fix);
  return cause;
}

// Whether `reader` may use what `writer` gives. The search is bounded, and says yes when in doubt.
static bool may_depend_on(const Unit *unit, const Op *reader, const Op *writer) {
  const Op *pending[DEPENDENCE_OPS] = {reader};
  uint32_t count = 1, budget = DEPENDENCE_OPS * DEPENDENCE_OPS / 8;
  Time written = unit->timeline.ops[writer->id].start;
  for (uint32_t next = 0; next < count; next++)
    WALK_OPS (op, unit->ctx, (Op *)pending[next]) {
      if (op == writer || budget <= op->operand_count)
        return true;
      budget -= op->operand_count + 1;
      for (uint32_t i = 0; i < op->operand_count; i++) {
        const Value *operand = op_operand(op, i);
        const Op *source = operand->op;
        if (!source && unit->timeline.blocks[value_block(operand)->id].interval.start > written &&
            !op_contains(pending[next], block_parent(value_block(operand))))
          return true;
        if (!source || unit->timeline.ops[source->id].end < written ||
            op_contains(pending[next], source))
          continue;
        if (count == DEPENDENCE_OPS)
          return true;
        pending[count++] = source;
      }
    }
  return false;
}

// As a fill is: its op needs the contents of no tensor.
static bool is_made_from_nothing(const Tensor *tensor) {
  const Step *step = tensor->contents->step;
  if (!step || !step->model || !op_has(step->op, OP_STRUCTURED))
    return false;
  for (uint32_t i = 0; i < step->access_count; i++)
    if (access_needs_contents(&step->accesses[i]))
      return false;
  return true;
}

static const Cause *later_read(const Refusal *refusal) {
  const Unit *unit = refusal->unit;
  const Access *read = refusal->segment->access;
  const Op *reader = read->step->op, *writer = refusal->write->step->op;
  const Reach *reach = refusal->segment->reach;
  bool in_next_iteration =
      reach && reach->repeated &&
      unit->timeline.ops[reader->id].start <= unit->timeline.ops[writer->id].start &&
      (reader != writer || read == refusal->write);
  const char *when = "later", *message = "and they are read here, after the write";
  const char *fix = "move this read before the write";
  if (in_next_iteration) {
    when = "in the next iteration";
    message = "and they are read here, again in each iteration";
    fix = "define the tensor inside the loop, or carry it as an argument of the loop if the "
          "updates should add up";
  } else if (reader == writer) {
    when = "by the same op";
    message = "and the same op reads them while it writes";
    fix = "give the op a destination that it does not also read";
  } else if (is_return(unit, reader)) {
    message = "and they are returned here";
    fix = "do not return the old contents, or write to another tensor";
  } else if (op_has(reader, OP_TERMINATOR) || may_depend_on(unit, reader, writer)) {
    fix = "write to another tensor, or let this op use the new contents in place of the old";
  }
  Cause *cause = cause_new(refusal->ctx, CAUSE_CONFLICT, "%s contents that are needed %s",
                           refusal->action, when);
  note_definition(refusal, cause, "the contents are defined here");
  note_write(refusal, cause);
  cause_note(refusal->ctx, cause, ROLE_READ, reader->loc, "%s", message);
  const Tensor *tensor = refusal->segment->tensor;
  if (is_made_from_nothing(tensor) && reader != writer && access_needs_contents(refusal->access))
    return with_fix(refusal, cause, value_loc(tensor->contents->value),
                    "repeat this op for each write, as plan-buffers does for a fill");
  return with_fix(refusal, cause, reader->loc, fix);
}

static const Cause *second_write(const Refusal *refusal) {
  Cause *cause =
      cause_new(refusal->ctx, CAUSE_CONFLICT, "'%s' would write one buffer through two operands",
                name_of(refusal->write));
  note_definition(refusal, cause, "the contents are defined here");
  note_write(refusal, cause);
  return with_fix(refusal, cause, loc_of(refusal->write), "give each operand a tensor of its own");
}

static const Cause *read_only(const Refusal *refusal) {
  static const struct Reason {
    const char *what, *fix;
  } constant = {"a constant", "compute the tensor, as with linalg.fill (plan-buffers does so for a "
                              "splat), or write to another one"},
    global = {"a global", "store the new value to the global, or write to another tensor"},
    argument = {"an argument that is not writable", "remove 'bufferization.writable = false'"},
    unconverted = {"an argument that stays a tensor",
                   "bufferize its function too, with bufferize-function-boundaries"},
    foreign = {"the result of an op that stays on tensors",
               "bufferize this op too, by a description if it has no form on buffers"},
    result = {"a result that the callee may take from read-only memory",
              "have the callee return a tensor that it computes"},
    borrowed = {"a buffer that is not marked both 'restrict' and 'writable'",
                "add those marks, if no other tensor lies in the buffer"};
  const Tensor *tensor = refusal->segment->tensor;
  const Op *op = tensor->step ? tensor->step->op : NULL;
  const struct Reason *reason = &borrowed;
  if (!tensor->value ||
      (op && tensor->step->model && (tensor->step->model->traits & MODEL_NAMES_GLOBAL)))
    reason = &global;
  else if (!op)
    reason = tensor->is_foreign ? &unconverted : &argument;
  else if (tensor->is_foreign)
    reason = &foreign;
  else if (op_has(op, OP_CALL))
    reason = &result;
  else if (!op->operand_count)
    reason = &constant;
  Cause *cause = cause_new(refusal->ctx, CAUSE_READ_ONLY, "%s %s", refusal->action, reason->what);
  note_definition(refusal, cause, "the read-only tensor is defined here");
  if (refusal->write != refusal->access)
    note_write(refusal, cause);
  return with_fix(refusal, cause, tensor->value ? value_loc(tensor->value) : loc_of(refusal->write),
                  reason->fix);
}

static const Cause *race(const Refusal *refusal) {
  Cause *cause = cause_new(refusal->ctx, CAUSE_PARALLEL, "%s memory that parallel iterations share",
                           refusal->action);
  note_definition(refusal, cause, "the shared tensor is defined here");
  note_write(refusal, cause);
  return with_fix(refusal, cause, loc_of(refusal->write),
                  "write only to the slice of a shared output that this iteration inserts");
}

static const Cause *escape(const Refusal *refusal) {
  const Access *exit = refusal->segment->access;
  Cause *cause = cause_new(refusal->ctx, CAUSE_ESCAPE, "%s a buffer that '%s' gives access to",
                           refusal->action, name_of(exit));
  note_definition(refusal, cause, "the contents are defined here");
  note_write(refusal, cause);
  cause_note(refusal->ctx, cause, ROLE_READ, loc_of(exit), "and the buffer is handed out here");
  return with_fix(refusal, cause, loc_of(exit),
                  exit->flags & ACCESS_LEAVES ? "bufferize this op in the same run"
                                              : "finish with this op's result before the write");
}

static const Cause *out_of_fuel(const Refusal *refusal) {
  Cause *cause = cause_new(refusal->ctx, CAUSE_ANALYSIS_LIMIT,
                           "the analysis reached its bound on work before it could show that the "
                           "write does no harm");
  note_write(refusal, cause);
  return with_fix(refusal, cause, loc_of(refusal->write),
                  "keep fewer slices of this buffer live at once, or split the function");
}

const Cause *refusal_cause(Unit *unit, const Access *access) {
  Context *ctx = unit->ctx;
  if (!access->refused_write)
    return cause_new(
        ctx, CAUSE_COPY_BEFORE_WRITE, "'%s' writes operand #%u, and %s turns the analysis off",
        name_of(access), use_index(access->use),
        unit->options->copy_before_write ? "copy-before-write" : "no-analysis-func-filter");
  const Access *write = access->refused_write->access;
  Refusal refusal = {unit, ctx, access, write, access->refused_segment};
  if ((write->flags & ACCESS_STORES) && is_return(unit, write->step->op)) {
    Cause *cause = cause_new(ctx, CAUSE_RETURNED,
                             "a result would lie in a global, which may change while the caller "
                             "holds it");
    cause_note(ctx, cause, ROLE_READ, loc_of(write), "it is returned here");
    return cause;
  }
  refusal.action =
      write == access && access->use
          ? str_format(&ctx->scratch, "writing operand #%u of '%s' would overwrite",
                       use_index(access->use), name_of(access))
                .data
          : str_format(&ctx->scratch, "'%s' would otherwise overwrite", name_of(write)).data;
  if (!write_harms(unit, access->refused_write, refusal.segment))
    return out_of_fuel(&refusal);
  static const Cause *(*const explainers[])(const Refusal *) = {
      [EVENT_WRITE] = second_write, [EVENT_READ] = later_read, [EVENT_READ_ONLY] = read_only,
      [EVENT_RACE] = race,          [EVENT_SHARE] = race,      [EVENT_ESCAPE] = escape};
  return explainers[refusal.segment->kind](&refusal);
}
