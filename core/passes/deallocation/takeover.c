// A program may free a buffer on some paths only, or in a callee, or free just one of the buffers
// that a loop makes. No valid program uses a buffer after its free. So where all that some frees
// may be given is the module's own, they can go, and the pass can place its own.
// Where they have to stay, their allocations are watched at run time, as ledger.h describes.
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/passes/deallocation/clans.h"
#include "core/support/sweep.h"

// With a branch that it leaves empty.
static void erase_free(Op *release) {
  Op *around = op_parent(release);
  op_erase(release);
  bool is_empty = op_runs_regions_once(around) && op_is_unused(around);
  for (uint32_t i = 0; is_empty && i < around->region_count; i++)
    is_empty = !op_body(around, i) ||
               (!op_body(around, i)->next && op_body(around, i)->first == op_body(around, i)->last);
  if (is_empty && !around->result_count)
    op_erase(around);
}

static bool has_all(uint32_t flags, uint32_t wanted) {
  return (flags & wanted) == wanted;
}

static bool should_go(Clan *clan) {
  uint32_t flags = leader_of(clan)->flags;
  return (flags & IS_INCOMPLETE) && !(flags & IS_OPEN) && !has_all(flags, POOL_WOULD_GROW);
}

static bool serves_outside(Clan *clan) {
  return (leader_of(clan)->flags & HAS_OUTSIDE) && (leader_of(clan)->flags & FREES_ARGUMENTS);
}

static bool goes(Clan *clan) {
  return should_go(clan) && !serves_outside(clan);
}

// A pooled result is cloned for callers outside the module. If it is an argument that they passed
// to be consumed, nothing frees the original.
static bool is_doubted(Clan *clan) {
  return (leader_of(clan)->flags & MAY_LEAK) && !goes(clan) &&
         !(clan->given_back && (leader_of(clan->given_back)->flags & HAS_OUTSIDE));
}

static bool pools_results_for_all(Clan *clan) {
  return is_doubted(clan) && !(leader_of(clan)->flags & (HAS_OUTSIDE | BARS_CLONES));
}

// Whether a result may have been freed already, as when the function has failed. Its caller would
// free that again, so it is pooled wherever outside code does not get it.
static bool may_return_freed(Clan *clan) {
  return clan->returned.count && !goes(clan) && !pools_results_for_all(clan);
}

// Copies

// In a copy the frees can go. If they stay there too, it can at least put what it returns in place
// of an argument into a pool.
static bool wants_copy(Clan *clan) {
  return serves_outside(clan) &&
         (should_go(clan) || (leader_of(clan)->flags & (GIVES_BACK | BARS_CLONES)) == GIVES_BACK);
}

// The functions that may return such a result, be it their own or a callee's.
static PtrMap find_returning_freed(Takeover *takeover) {
  Arena *scratch = &takeover->ctx->scratch;
  OpVec pending = {0};
  SWEEP (i, scratch->guard, takeover->clans)
    if (may_return_freed(takeover->clans.items[i]) && !wants_copy(takeover->clans.items[i]))
      VEC_PUSH(scratch, &pending, takeover->clans.items[i]->function);
  PtrMap functions = {0};
  while (pending.count) {
    guard_poll(scratch->guard);
    Op *function = VEC_POP(&pending);
    if (ptr_map_get(&functions, function))
      continue;
    *ptr_map_slot(scratch, &functions, function) = function;
    const OpVec *calls = ptr_map_get(&takeover->returned_calls, function);
    for (uint32_t i = 0; calls && i < calls->count; i++) {
      Op *call = calls->items[i];
      *ptr_map_slot(&takeover->ctx->arena, &takeover->passing_calls, call) = call;
      VEC_PUSH(scratch, &pending, unit_around(call));
    }
  }
  return functions;
}

// The functions that must stay as they are, since an outside caller's buffer may reach them, or
// that caller may get such a result of theirs.
static PtrMap find_originals(Takeover *takeover) {
  Deallocation *pass = takeover->pass;
  Arena *scratch = &pass->ctx->scratch;
  PtrMap returning_freed = find_returning_freed(takeover);
  OpVec pending = {0};
  SWEEP (i, scratch->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    bool stays = ptr_map_get(&returning_freed, function);
    for (uint32_t k = 0; k < op_body(function, 0)->arguments.count; k++) {
      Clan *clan = ptr_map_get(&takeover->by_argument, block_argument(op_body(function, 0), k));
      stays |= clan && wants_copy(clan);
    }
    if (stays && (symbol_is_public(function) || contract_of(pass, function)->is_addressed))
      VEC_PUSH(scratch, &pending, function);
  }
  PtrMap originals = {0};
  while (pending.count) {
    Op *function = VEC_POP(&pending);
    if (ptr_map_get(&originals, function))
      continue;
    *ptr_map_slot(scratch, &originals, function) = function;
    WALK_OPS (op, pass->ctx, function)
      if (ptr_map_get(&takeover->passing_calls, op))
        VEC_PUSH(scratch, &pending, call_callee(&pass->summaries.symbols, op));
  }
  return originals;
}

// Every call of an original goes to its copy, but for those that pass on an outside caller's
// buffer or result.
static bool copy_originals(const Takeover *takeover, PtrMap originals) {
  Deallocation *pass = takeover->pass;
  Context *ctx = pass->ctx;
  PtrMap copies = {0};
  // Each copy joins the list, so that its own calls are visited too.
  for (uint32_t i = 0; originals.count && i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    WALK_OPS (op, ctx, function) {
      Op *callee = op_has(op, OP_CALL) ? call_callee(&pass->summaries.symbols, op) : NULL;
      if (!callee || !ptr_map_get(&originals, callee) ||
          (ptr_map_get(&originals, function) && ptr_map_get(&takeover->passing_calls, op)))
        continue;
      void **copy = ptr_map_slot(&ctx->scratch, &copies, callee);
      if (!*copy) {
        *copy = op_clone(ctx, callee, &(PtrMap){0});
        op_insert(callee->block, callee->next, *copy);
        add_private_function(
            pass, *copy,
            str_format(&ctx->scratch, "%.*s_borrowing", STR_ARG(symbol_name(callee)->text)));
        VEC_PUSH(&ctx->arena, &pass->functions, *copy);
      }
      redirect_call(ctx, op, *copy);
    }
  }
  return copies.count;
}

static OpVec find_doubted(const Takeover *takeover, PtrMap originals) {
  OpVec all = {0};
  SWEEP (i, &takeover->ctx->guard, takeover->clans) {
    Clan *clan = takeover->clans.items[i];
    for (uint32_t k = 0; is_doubted(clan) && k < clan->doubted.count; k++)
      VEC_PUSH(&takeover->ctx->scratch, &all, clan->doubted.items[k]);
    bool pools_results = pools_results_for_all(clan) ||
                         (may_return_freed(clan) && !ptr_map_get(&originals, clan->function));
    for (uint32_t k = 0; pools_results && k < clan->returned.count; k++)
      VEC_PUSH(&takeover->ctx->scratch, &all, clan->returned.items[k]);
  }
  return all;
}

bool take_over_frees(Deallocation *pass, bool *has_copied) {
  Takeover takeover = find_clans(pass);
  bool any = false;
  for (uint32_t i = 0; i < takeover.clans.count; i++) {
    guard_poll(&pass->ctx->guard);
    Clan *clan = takeover.clans.items[i];
    for (uint32_t k = 0; goes(clan) && k < clan->frees.count; k++)
      erase_free(clan->frees.items[k]);
    any |= goes(clan);
  }
  PtrMap originals = takeover.clans.count ? find_originals(&takeover) : (PtrMap){0};
  if (has_copied && (*has_copied = copy_originals(&takeover, originals)))
    return true;
  SWEEP (i, &pass->ctx->guard, takeover.clans) {
    Clan *clan = takeover.clans.items[i];
    pass->keeps_frees |= !goes(clan) && (clan->flags & IS_SHARED);
    if (!goes(clan) && (clan->flags & FREES_UNWATCHABLE))
      fail_op(pass->ctx, DIAG_BUFFERIZE, clan->unwatchable,
              "gives a buffer that is returned but may have been freed, and callers cannot tell "
              "whether to free it, since it is freed as a tensor or through a byte shift, or goes "
              "to an indirect call; return another buffer where it is freed");
    for (uint32_t k = 0; !goes(clan) && k < clan->allocations.count; k++)
      *ptr_map_slot(&pass->ctx->arena, &pass->summaries.surveyed, clan->allocations.items[k]) =
          clan;
  }
  watch_allocations(pass, find_doubted(&takeover, originals), &takeover.plain_frees);
  return any || pass->summaries.watched.count;
}
