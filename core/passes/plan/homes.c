// Where an arena's bytes come from: the heap, a global, or a further argument called a workspace.
// Each call of a function that gains a workspace gains a temporary, which its caller then packs:
//
//   func.func private @f(%x) {            func.func private @f(%x, %w: memref<64xi8>) {
//     %t = memref.alloc()                   %t = memref.view %w[%c0][]
//   }                                     }
//   call @f(%a)                           %w = memref.alloc() : memref<64xi8>
//                                         call @f(%a, %w)
#include "core/analysis/usage.h"
#include "core/buffers/emit.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/passes/plan/arenas.h"
#include "core/support/sweep.h"

enum { MOST_ERRORS = 16 };

// The heap

const Type *arena_type(Context *ctx, int64_t bytes, const Attr *memory_space) {
  return type_memref(ctx, 1, &bytes, type_integer(ctx, 8), NULL, memory_space);
}

Value *emit_arena(Builder *builder, const Type *type, Value *size, int64_t alignment) {
  Value *arena = emit_new_buffer(builder, type, &size, alignment);
  // A hook may have chosen less than a member has.
  const Attr *given = op_property(arena->op, "alignment");
  if (op_info_has_property(arena->op->info, str("alignment")) &&
      (!given || given->value < alignment))
    op_set_property(builder->ctx, arena->op, "alignment", attr_i64(builder->ctx, alignment));
  return arena;
}

void hide_from_deallocation(Context *ctx, const Value *arena) {
  op_set_attribute(ctx, arena->op, MANUAL_ATTRIBUTE, attr_unit(ctx));
  FOR_EACH_USE (use, arena)
    if (op_only_frees(use->op))
      op_set_attribute(ctx, use->op, MANUAL_ATTRIBUTE, attr_unit(ctx));
}

static Value *arena_on_heap(const Packer *packer, const Group *group, const Type *type) {
  Context *ctx = packer->ctx;
  Builder builder = builder_before(ctx, group->first);
  builder.loc = packer->function->loc;
  Value *arena = emit_arena(&builder, type, NULL, group->alignment);
  if (group->last) {
    builder = builder_after(ctx, group->last);
    emit_free(&builder, arena);
  } else {
    FOR_EACH_BLOCK (block, packer->function->regions[0]) {
      builder = builder_before(ctx, block->last);
      if (!block->last->successor_count)
        emit_free(&builder, arena);
    }
  }
  if (!group->is_deallocated)
    hide_from_deallocation(ctx, arena);
  return arena;
}

// Workspaces

static Value *arena_in_argument(const Packer *packer, const Group *group, const Type *type) {
  Context *ctx = packer->ctx;
  const CallPlan *calls = packer->plan->calls;
  Types added = {&type, 1};
  signature_append(ctx, packer->function, SIGNATURE_ARGUMENTS, added,
                   dict_with(ctx, NULL, str(WORKSPACE_ATTRIBUTE), attr_i64(ctx, group->alignment)));
  summary_append_argument(calls->summaries, packer->function, FATE_READ | FATE_WRITTEN);
  SWEEP (i, &ctx->guard, packer->planned->calls) {
    Op *call = packer->planned->calls.items[i];
    Builder builder = builder_before(ctx, call);
    Value *workspace = emit_arena(&builder, type, NULL, group->alignment);
    signature_append(ctx, call, SIGNATURE_ARGUMENTS, added, NULL);
    op_append_operands(ctx, call, &workspace, 1);
    VEC_PUSH(&ctx->arena, &planned_around(calls, call)->workspaces, workspace->op);
  }
  return block_add_argument(ctx, op_body(packer->function, 0), type, packer->function->loc);
}

void free_workspaces(Context *ctx, const PlannedFunction *function) {
  SWEEP (i, &ctx->guard, function->workspaces) {
    Op *op = function->workspaces.items[i];
    if (!op->block || !(op_result_marks(op, 0) & MARK_ALLOC))
      continue;
    Builder builder = builder_after(ctx, op->results->uses->op);
    emit_free(&builder, op->results);
    hide_from_deallocation(ctx, op->results);
  }
}

// Globals

Op *add_arena_global(const Packer *packer, const Type *type, int64_t alignment) {
  Context *ctx = packer->ctx;
  SymbolTables *symbols = &packer->plan->calls->summaries->symbols;
  Op *table = op_parent(packer->function);
  if (!table || !op_has(table, OP_SYMBOL_TABLE))
    fail_op(ctx, DIAG_BUDGET, packer->function, "is in no symbol table that could hold its arena");
  Str name = str_format(&ctx->scratch, "%.*s_arena", STR_ARG(symbol_name(packer->function)->text));
  Builder builder = builder_before(ctx, packer->function);
  Op *global = emit_private_global(&builder, symbols, name, type, attr_unit(ctx));
  op_set_property(ctx, global, "alignment", alignment ? attr_i64(ctx, alignment) : NULL);
  op_set_attribute(ctx, global, ARENA_ATTRIBUTE, attr_unit(ctx));
  return global;
}

// Choosing

ArenaHome choose_home(const PlannedFunction *function, const ArenaOptions *options) {
  if (options->home == ARENA_IN_TYPED_GLOBALS || options->home == ARENA_IN_ARGUMENT)
    return options->home;
  // A private function that nothing calls is there for code that the pass cannot see.
  bool is_internal = !symbol_is_public(function->op) && function->calls.count;
  bool may_share = options->across_calls || options->home == ARENA_IN_GLOBAL;
  return may_share && is_internal && !function->to_workspace.reason ? ARENA_IN_ARGUMENT
                                                                    : options->home;
}

bool check_home(const Packer *packer) {
  bool is_argument = packer->home == ARENA_IN_ARGUMENT;
  Obstacle obstacle = is_argument ? packer->planned->to_workspace : packer->planned->to_global;
  if (packer->home == ARENA_IN_HEAP || !obstacle.reason || !packer->groups.count)
    return true;
  Context *ctx = packer->ctx;
  Diagnostic *error = report_new(
      ctx, SEVERITY_ERROR, DIAG_BUDGET, packer->function->loc, "@%s cannot do without the heap: %s",
      symbol_name(packer->function)->text.data,
      is_argument ? "its callers cannot pass it an arena"
                  : "it may be entered again while it runs, and both runs would use one global");
  report_note(ctx, error, obstacle.op->loc, "%s", obstacle.reason);
  report_note(ctx, error, packer->function->loc,
              "to put its temporaries on the stack, run promote-buffers-to-stack first");
  report_emit(ctx, error);
  return false;
}

Value *make_arena(const Packer *packer, const Group *group) {
  const Type *type = arena_type(packer->ctx, group->bytes, group->memory_space);
  if (packer->home == ARENA_IN_HEAP)
    return arena_on_heap(packer, group, type);
  if (packer->home == ARENA_IN_ARGUMENT)
    return arena_in_argument(packer, group, type);
  Builder builder = builder_before(packer->ctx, group->first);
  builder.loc = packer->function->loc;
  return emit_global_buffer(&builder, add_arena_global(packer, type, group->alignment));
}

void check_no_heap(const Packer *packer) {
  Context *ctx = packer->ctx;
  for (uint32_t i = 0; i < packer->left_out.count && i < MOST_ERRORS; i++) {
    const Value *value = packer->left_out.items[i].value;
    bool is_returned = lifetime_of(packer->plan->lifetimes, value)->node->fates & FATE_RETURNED;
    Diagnostic *error =
        report_new(ctx, SEVERITY_ERROR, DIAG_BUDGET, value->op->loc,
                   "@%s cannot do without the heap: '%s' stays there, because %s",
                   symbol_name(packer->function)->text.data, type_text(ctx, value->type),
                   is_returned ? "it is returned" : packer->left_out.items[i].reason);
    if (is_returned)
      report_note(ctx, error, value->op->loc,
                  "to have callers provide it, run buffer-results-to-out-params"
                  "{hoist-static-allocs hoist-dynamic-allocs modify-public-functions} first");
    else if (value->op->operand_count && op_only_allocates(value->op))
      report_note(ctx, error, value->op->loc,
                  "give it a static shape, or take a slice of a buffer of the largest size");
    report_emit(ctx, error);
  }
}
