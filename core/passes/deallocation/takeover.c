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

static bool is_doubted(Clan *clan) {
  return (leader_of(clan)->flags & MAY_LEAK) && !goes(clan);
}

// Its results may be freed already, as when the function has failed, or be an argument that it
// gives back. A caller would free those again.
static bool misleads_callers(Clan *clan) {
  return clan->returned.count && !goes(clan);
}

// Copies

// In a copy the frees can go. If they stay there too, it can at least put what it returns in place
// of an argument into a pool.
static bool wants_copy(Clan *clan) {
  return serves_outside(clan) && (should_go(clan) || (leader_of(clan)->flags & GIVES_BACK));
}

// A wrapper could not tell a pooled result from what the body leaves in the caller's memory, and so
// would free neither.
static bool bars_wrapper(const Summary *summary) {
  bool takes_holder = false, returns_new = false;
  for (uint32_t i = 0; summary && i < summary->argument_count; i++)
    takes_holder |= summary->arguments[i].holds != 0;
  for (uint32_t i = 0; takes_holder && i < summary->result_count; i++)
    returns_new |= (summary->results[i].origins & ORIGIN_HEAP) || summary->results[i].is_pooled;
  return returns_new;
}

// The functions that must stay as they are, since code outside the module may call them.
static OpVec find_originals(Takeover *takeover) {
  Deallocation *pass = takeover->pass;
  Arena *scratch = &pass->ctx->scratch;
  OpVec originals = {0};
  SWEEP (i, scratch->guard, takeover->clans) {
    Clan *clan = takeover->clans.items[i];
    if (misleads_callers(clan) && is_called_from_outside(pass, clan->function))
      VEC_PUSH(scratch, &originals, clan->function);
  }
  SWEEP (i, scratch->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    bool stays = !function_is_deallocated(function) &&
                 (bars_wrapper(summary_of(&pass->summaries, function)) ||
                  ptr_map_get(&pass->giving_out, function));
    for (uint32_t k = 0; k < op_body(function, 0)->arguments.count; k++) {
      Clan *clan = ptr_map_get(&takeover->by_argument, block_argument(op_body(function, 0), k));
      stays |= clan && wants_copy(clan);
    }
    if (stays && is_called_from_outside(pass, function))
      VEC_PUSH(scratch, &originals, function);
  }
  return originals;
}

static OpVec find_doubted(const Takeover *takeover) {
  OpVec all = {0};
  SWEEP (i, &takeover->ctx->guard, takeover->clans) {
    Clan *clan = takeover->clans.items[i];
    for (uint32_t k = 0; is_doubted(clan) && k < clan->doubted.count; k++)
      VEC_PUSH(&takeover->ctx->scratch, &all, clan->doubted.items[k]);
    bool pools_results = misleads_callers(clan) &&
                         (is_doubted(clan) || contract_of(takeover->pass, clan->function)->call);
    for (uint32_t k = 0; pools_results && k < clan->returned.count; k++)
      VEC_PUSH(&takeover->ctx->scratch, &all, clan->returned.items[k]);
    if (clan->hands_back && !goes(clan))
      VEC_PUSH(&takeover->ctx->scratch, &all, clan->function);
  }
  const Deallocation *pass = takeover->pass;
  for (uint32_t i = 0; i < pass->collecting.count; i++)
    VEC_PUSH(&pass->ctx->scratch, &all, pass->collecting.items[i]);
  return all;
}

TakeoverStep take_over_frees(Deallocation *pass, bool may_copy) {
  Takeover takeover = find_clans(pass);
  bool any = false;
  for (uint32_t i = 0; i < takeover.clans.count; i++) {
    guard_poll(&pass->ctx->guard);
    Clan *clan = takeover.clans.items[i];
    for (uint32_t k = 0; goes(clan) && k < clan->frees.count; k++)
      erase_free(clan->frees.items[k]);
    any |= goes(clan);
  }
  if (may_copy &&
      call_copies(pass, find_originals(&takeover), &takeover.passing_calls, "borrowing"))
    return TAKEOVER_COPIED;
  SWEEP (i, &pass->ctx->guard, takeover.clans) {
    Clan *clan = takeover.clans.items[i];
    pass->keeps_frees |= !goes(clan) && (clan->flags & IS_SHARED);
    if (!goes(clan) && clan->unwatchable && (clan->flags & FREES_UNWATCHABLE))
      fail_op(pass->ctx, DIAG_BUFFERIZE, clan->unwatchable,
              "gives a buffer that is returned but may have been freed, and callers cannot tell "
              "whether to free it, since it is freed as a tensor or through a byte shift, or goes "
              "to an indirect call; return another buffer where it is freed");
    for (uint32_t k = 0; !goes(clan) && k < clan->allocations.count; k++)
      *ptr_map_slot(&pass->ctx->arena, &pass->summaries.surveyed, clan->allocations.items[k]) =
          clan;
  }
  watch_allocations(pass, find_doubted(&takeover), &takeover.plain_frees);
  pass->keeps_frees |= pass->summaries.watched.count != 0;
  return any || pass->summaries.watched.count ? TAKEOVER_SETTLED : TAKEOVER_NOTHING;
}
