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

static bool copies_contents(const Access *access) {
  return !access->use || (access_needs_contents(access) && !access->tensor->undefined);
}

// For a change after which the op needs no buffer of its own.
static void note_fix(const Refusal *refusal, Cause *cause, Loc loc, const char *fix) {
  cause->fix_is_for_allocation = !copies_contents(refusal->access);
  cause_note(refusal->ctx, cause, ROLE_FIX, loc, "to avoid the %s, %s",
             cause->fix_is_for_allocation ? "allocation" : "copy", fix);
}

// For one after which it still needs one, but with nothing in it.
static void note_copy_fix(const Refusal *refusal, Cause *cause, Loc loc, const char *fix) {
  if (copies_contents(refusal->access))
    note_fix(refusal, cause, loc, fix);
}

// Whether `reader` may use what `writer` gives. The search is bounded, and says yes when in doubt.
static bool may_depend_on(const Unit *unit, const Op *reader, const Op *writer) {
  const Op *pending[DEPENDENCE_OPS] = {reader};
  uint32_t count = 1, budget = DEPENDENCE_OPS * DEPENDENCE_OPS / 8;
  Position written = unit->order->ops[writer->id].start;
  for (uint32_t next = 0; next < count; next++)
    WALK_OPS (op, unit->ctx, (Op *)pending[next]) {
      if (op == writer || budget <= op->operand_count)
        return true;
      budget -= op->operand_count + 1;
      for (uint32_t i = 0; i < op->operand_count; i++) {
        const Value *operand = op_operand(op, i);
        const Op *source = operand->op;
        if (!source && unit->order->blocks[value_block(operand)->id].interval.start > written &&
            !op_contains(pending[next], block_parent(value_block(operand))))
          return true;
        if (!source || unit->order->ops[source->id].end < written ||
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

static bool is_read_in_next_iteration(const Refusal *refusal) {
  const Access *read = refusal->segment->access, *write = refusal->write;
  const Reach *reach = refusal->segment->reach;
  const Interval *ops = refusal->unit->order->ops;
  return reach && reach->repeated &&
         (read == write || ops[read->step->op->id].start < ops[write->step->op->id].start);
}

static void advise_on_read(const Refusal *refusal, Cause *cause) {
  const Op *reader = refusal->segment->access->step->op, *writer = refusal->write->step->op;
  const Tensor *tensor = refusal->segment->tensor;
  if (refusal->write->flags & ACCESS_ESCAPES)
    note_fix(refusal, cause, writer->loc, "mark this op 'read_only', if nothing writes through it");
  else if (is_made_from_nothing(tensor) && copies_contents(refusal->access))
    note_fix(refusal, cause, value_loc(tensor->contents->value),
             "repeat this op before each write, as plan-buffers does for a fill");
  else if (is_read_in_next_iteration(refusal))
    note_copy_fix(refusal, cause, reader->loc,
                  "define the tensor inside the loop, or make it an argument of the loop if the "
                  "updates should add up");
  else if (reader == writer)
    note_copy_fix(refusal, cause, reader->loc,
                  "give the op a destination that it does not also read");
  else if (op_has(reader, OP_TERMINATOR) || may_depend_on(refusal->unit, reader, writer))
    note_copy_fix(refusal, cause, reader->loc,
                  "use the new contents here, or compute them whole into a tensor.empty");
  else
    note_fix(refusal, cause, reader->loc, "move this read before the write");
}

static const Cause *later_read(const Refusal *refusal) {
  const Op *reader = refusal->segment->access->step->op;
  const char *when = "later", *message = "and they are read here, after the write";
  if (is_read_in_next_iteration(refusal)) {
    when = "in the next iteration";
    message = "and they are read here, again in each iteration";
  } else if (reader == refusal->write->step->op) {
    when = "by that same op";
    message = "and the same op reads them while it writes";
  } else if (unit_returns_at(refusal->unit, reader)) {
    message = "and they are returned here";
  }
  Cause *cause = cause_new(refusal->ctx, CAUSE_CONFLICT, "%s contents that are needed %s",
                           refusal->action, when);
  note_definition(refusal, cause, "the contents are defined here");
  note_write(refusal, cause);
  cause_note(refusal->ctx, cause, ROLE_READ, reader->loc, "%s", message);
  advise_on_read(refusal, cause);
  return cause;
}

static const Cause *second_write(const Refusal *refusal) {
  Cause *cause =
      cause_new(refusal->ctx, CAUSE_CONFLICT, "'%s' would write one buffer through two operands",
                name_of(refusal->write));
  note_definition(refusal, cause, "the contents are defined here");
  note_write(refusal, cause);
  note_copy_fix(refusal, cause, loc_of(refusal->write), "give each operand a tensor of its own");
  return cause;
}

typedef struct ReadOnly {
  const char *what, *fix;
  bool fix_makes_writable;
} ReadOnly;

static ReadOnly why_read_only(const Tensor *tensor) {
  const Step *step = tensor->step;
  if (!tensor->value || step_model_has(step, MODEL_NAMES_GLOBAL))
    return (ReadOnly){"a global", "store the result back before anything may load the global, or "
                                  "compute the new contents whole into a tensor.empty"};
  if (!step && tensor->stays_tensor)
    return (ReadOnly){"an argument that stays a tensor",
                      "bufferize its function or region too, as with bufferize-function-boundaries",
                      true};
  if (!step)
    return (ReadOnly){"an argument that is not writable", "remove 'bufferization.writable = false'",
                      true};
  if (tensor->stays_tensor)
    return (ReadOnly){"the result of an op that stays on tensors",
                      "bufferize this op too, by a description if it has no form on buffers", true};
  if (op_has(step->op, OP_CALL))
    return (ReadOnly){"a result that the callee may take from read-only memory",
                      "have the callee return a tensor that it computes", true};
  if (tensor->may_be_global)
    return (ReadOnly){"a result that may be some other buffer than its operand",
                      "describe the operand with 'viewed_by', if the result is always part of it",
                      true};
  if (!step->op->operand_count)
    return (ReadOnly){
        "a constant",
        "compute the tensor in its place; for a splat, use linalg.fill or plan-buffers"};
  return (ReadOnly){"a buffer that is not marked both 'restrict' and 'writable'",
                    "add those marks, if no other tensor lies in the buffer", true};
}

static const Cause *read_only(const Refusal *refusal) {
  const Tensor *tensor = refusal->segment->tensor;
  ReadOnly why = why_read_only(tensor);
  Cause *cause = cause_new(refusal->ctx, CAUSE_READ_ONLY, "%s %s", refusal->action, why.what);
  note_definition(refusal, cause, "the read-only tensor is defined here");
  if (refusal->write != refusal->access)
    note_write(refusal, cause);
  if (why.fix_makes_writable || copies_contents(refusal->access))
    note_fix(refusal, cause, tensor->value ? value_loc(tensor->value) : loc_of(refusal->write),
             why.fix);
  return cause;
}

static const Cause *race(const Refusal *refusal) {
  Cause *cause = cause_new(refusal->ctx, CAUSE_PARALLEL, "%s memory that parallel iterations share",
                           refusal->action);
  note_definition(refusal, cause, "the shared tensor is defined here");
  note_write(refusal, cause);
  note_fix(refusal, cause, loc_of(refusal->write),
           "write only to the slice of a shared output that this iteration inserts");
  return cause;
}

static const Cause *escape(const Refusal *refusal) {
  const Access *exit = refusal->segment->access;
  Cause *cause = cause_new(refusal->ctx, CAUSE_ESCAPE, "%s a buffer that '%s' gives access to",
                           refusal->action, name_of(exit));
  note_definition(refusal, cause, "the contents are defined here");
  note_write(refusal, cause);
  cause_note(refusal->ctx, cause, ROLE_READ, loc_of(exit), "and the buffer is handed out here");
  note_fix(refusal, cause, loc_of(exit),
           exit->flags & ACCESS_LEAVES     ? "bufferize this op in the same run"
           : exit->flags & ACCESS_CAPTURED ? "describe this op, if its regions are over when it is"
           : exit->fates & FATE_LENT && op_has(exit->step->op, OP_CALL)
               ? "mark the argument of a declaration 'bufd.no_capture', if it keeps nothing"
           : exit->flags & ACCESS_KEPT ? "compute the new contents whole into a tensor.empty"
                                       : "finish with this op's result before the write");
  return cause;
}

static const Cause *freed(const Refusal *refusal) {
  const Access *release =
      refusal->segment->kind == EVENT_FREED ? refusal->segment->access : refusal->write;
  Cause *cause = cause_new(refusal->ctx, CAUSE_CONFLICT,
                           "its buffer would be used after '%s' frees it", name_of(release));
  cause_note(refusal->ctx, cause, ROLE_WRITE, loc_of(release), "the buffer is freed here");
  return cause;
}

static const Cause *bound_cause(Context *ctx, const Access *access) {
  const Access *write = access->in_place ? NULL : access->refused_write->access;
  Cause *cause = cause_new(ctx, CAUSE_ANALYSIS_LIMIT,
                           "the analysis reached its bound on work before it could show that %s",
                           write ? "the write does no harm" : "the layout fits");
  if (write)
    cause_note(ctx, cause, ROLE_WRITE, loc_of(write), "the write is here");
  cause_note(ctx, cause, ROLE_FIX, loc_of(access), "to avoid the copy, %s",
             write && (write->flags & ACCESS_ASSUMED)
                 ? "load the global after the calls that use many others"
                 : "keep fewer tensors in this buffer live at once");
  return cause;
}

static const char *action_of(Context *ctx, const Access *access, const Access *write) {
  Arena *arena = &ctx->scratch;
  if (!access->use)
    return str_format(arena, "without it '%s' would overwrite", name_of(write)).data;
  uint32_t operand = use_index(access->use);
  if (write == access)
    return str_format(arena, "writing operand #%u of '%s' would overwrite", operand,
                      name_of(access))
        .data;
  return str_format(arena, "if '%s' used operand #%u in place, '%s' would overwrite",
                    name_of(access), operand, name_of(write))
      .data;
}

const Cause *refusal_cause(Unit *unit, const Access *access) {
  Context *ctx = unit->ctx;
  if (access->met_bound)
    return bound_cause(ctx, access);
  if (!access->refused_write && access->target && access->target->definition == DEFINED_SLICED)
    return cause_new(
        ctx, CAUSE_LAYOUT,
        "the slice is written, and a stride that may be 0 would make several of its elements one");
  if (!access->refused_write && !access->step->model)
    return cause_new(ctx, CAUSE_ESCAPE, "'%s' stays on tensors, and has to write operand #%u",
                     name_of(access), use_index(access->use));
  if (!access->refused_write)
    return cause_new(
        ctx, CAUSE_COPY_BEFORE_WRITE, "'%s' writes operand #%u, and %s turns the analysis off",
        name_of(access), use_index(access->use),
        unit->options->copy_before_write ? "copy-before-write" : "no-analysis-func-filter");
  const Access *write = access->refused_write->access;
  Refusal refusal = {unit, ctx, access, write, access->refused_segment};
  if ((write->flags & ACCESS_STORES) && unit_returns_at(unit, write->step->op)) {
    Cause *cause = cause_new(ctx, CAUSE_RETURNED,
                             "a result would lie in a global, which may change while the caller "
                             "holds it");
    cause_note(ctx, cause, ROLE_READ, loc_of(write), "it is returned here");
    return cause;
  }
  refusal.action = action_of(ctx, access, write);
  static const Cause *(*const explainers[])(const Refusal *) = {
      [EVENT_WRITE] = second_write, [EVENT_READ] = later_read, [EVENT_READ_ONLY] = read_only,
      [EVENT_RACE] = race,          [EVENT_SHARE] = race,      [EVENT_ESCAPE] = escape,
      [EVENT_FREED] = freed,        [EVENT_REUSED] = freed};
  return explainers[refusal.segment->kind](&refusal);
}
