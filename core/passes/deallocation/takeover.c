// A program may free a buffer on some paths only, or free one of the buffers that a loop makes. No
// valid program uses a buffer after its free, so where all that a free may be given is the
// function's own, the free can go and the pass can place its own.
#include "core/analysis/releases.h"
#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/passes/deallocation/deallocation.h"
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

static bool can_replace_frees(Context *ctx, const Family *family) {
  bool can = !family->is_open && !(family->fates & (FATE_ESCAPED | FATE_KEPT_BY_CALLER));
  for (uint32_t i = 0; can && i < family->frees.count; i++)
    can = op_is_usual(ctx, family->frees.items[i], ACTION_FREE,
                      op_operand_type(family->frees.items[i], 0));
  return can;
}

static bool take_over_in(BufferGraph *graph) {
  Context *ctx = graph->ctx;
  if (!(graph->all_fates & FATE_FREED))
    return false;
  Family **families = find_families(graph);
  SWEEP (i, &ctx->guard, graph->nodes)
    if (families[i] && graph->nodes.items[i]->is_new &&
        op_attribute(graph->nodes.items[i]->op, MANUAL_ATTRIBUTE))
      families[i]->is_open = true;
  Releases releases = find_releases(graph, &(PtrMap){0});
  bool any = false;
  SWEEP (i, &ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    Family *family = node->is_new && (node->origins & ORIGIN_HEAP) ? families[i] : NULL;
    // A callee may yet have to put a shifted result into a pool.
    if (!family || (releases.of_node[i].is_owner && !(node->origins & ORIGIN_SHIFTED)))
      continue;
    for (uint32_t k = 0, replaces = can_replace_frees(ctx, family);
         replaces && k < family->frees.count; k++) {
      erase_free(family->frees.items[k]);
      any = true;
    }
    family->is_open = true;
  }
  return any;
}

bool take_over_frees(Deallocation *pass) {
  bool any = false;
  for (uint32_t i = 0; (pass->ctx->marks & MARK_FREE) && i < pass->functions.count; i++) {
    ArenaMark mark = arena_mark(&pass->ctx->scratch);
    Op *function = pass->functions.items[i];
    any |= !op_attribute(function, DEALLOCATED_ATTRIBUTE) &&
           take_over_in(graph_of_function(pass, function));
    arena_rewind(&pass->ctx->scratch, mark);
  }
  return any;
}
