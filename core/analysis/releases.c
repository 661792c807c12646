// Every root starts as an owner. One that fails its check gets a flag, if it has one to try, and
// otherwise stops being an owner. Those that hand buffers to it are then checked again.
#include "core/analysis/releases.h"

#include "core/ir/handoff.h"

enum { STEPS_PER_OP = 64, LEAST_STEPS = 1 << 22 };

// A use that may end an ownership: a free, a return or a handoff.
typedef struct Release {
  Use *use;
  const Edge *handoff;
  const Value *condition; // If set, it releases nothing while this is false.
  struct Release *next;
} Release;

// The members but `regions` hold the number of the check that last set them.
typedef struct BlockState {
  uint32_t released, visited;
  uint32_t counted, regions; // Of an op's first block: how many of its regions release the buffer.
} BlockState;

typedef struct Search {
  BufferGraph *graph;
  Arena *arena;
  Releases result;
  Release **releases;        // By the index of a root.
  const Value **given_flags; // By node index: the flag that a call returns with it.
  BlockState *blocks;        // By id.
  PtrMap branches; // By successor: the number of the last check whose buffer is handed to it.
  BufferNodeVec queue;
  bool *is_queued;
  VEC(const Block *) pending;
  int64_t steps;

  // Of the present check.
  uint32_t check;
  BufferNode *node;
  Owner *ownership;
  const Value *untried; // A flag that might let it pass.
} Search;

// Flags

// The condition of the scf.if whose first region the block is, or NULL.
static const Value *condition_of(const Block *block) {
  const Op *op = block_parent(block);
  return op && op_is(op, "scf.if") && block->region == op->regions[0] ? op_operand(op, 0) : NULL;
}

// A flag is defined along with its buffer, or chooses the region that yields it.
static bool can_be_flag(const Search *search, const Value *flag) {
  const Value *buffer = search->node->value;
  const Op *op = buffer->op;
  if (!op)
    return !flag->op && value_block(flag) == value_block(buffer);
  if (!op->region_count)
    return flag == search->given_flags[search->node->index];
  return !search->node->is_new &&
         (flag->op == op || (op_body(op, 0) && flag == condition_of(op_body(op, 0))));
}

// Whether the condition is true whenever the node owns an allocation.
static bool holds(Search *search, const Value *condition) {
  int64_t constant = 0;
  if (!condition)
    return false;
  if (condition == search->ownership->flag)
    return true;
  if (value_constant_int(condition, &constant))
    return constant != 0;
  if (!search->untried && can_be_flag(search, condition))
    search->untried = condition;
  return false;
}

// Releases

// `target` is what an operand of the handoff becomes, and may be NULL.
static bool takes_over(Search *search, const Op *op, Handoff handoff, const Value *target) {
  if (!target)
    return true;
  const Owner *heir = &search->result.of_node[buffer_node(search->graph, target)->index];
  const Value *flag = heir->flag;
  if (!heir->is_owner || !flag)
    return heir->is_owner;
  if (flag->op != target->op || value_block(flag) != value_block(target))
    return flag == condition_of(op->block);
  uint32_t skipped = target->op ? 0 : handoff.block->arguments.count - handoff.operands.count;
  return flag->index >= skipped &&
         holds(search, op_operand(op, handoff.operands.first + flag->index - skipped));
}

static bool hands_over(Search *search, const Edge *edge) {
  Op *op = edge->use->op;
  Handoff handoff = op_handoff(op, edge->successor);
  uint32_t index = use_index(edge->use) - handoff.operands.first;
  const Value *targets[] = {handoff_argument(handoff, index), handoff_result(handoff, index)};
  if (!takes_over(search, op, handoff, targets[0]) || !takes_over(search, op, handoff, targets[1]))
    return false;
  for (size_t i = 0; i < COUNT_OF(targets); i++)
    if (targets[i])
      VEC_PUSH(search->arena, &search->ownership->heirs, buffer_node(search->graph, targets[i]));
  return true;
}

// bufferization.dealloc spares an allocation that a retained buffer lies in.
static bool may_be_retained(Search *search, const Op *op) {
  Span retained = op_is(op, "bufferization.dealloc") ? op_operand_group(op, "retained") : (Span){0};
  search->steps -= retained.count;
  for (uint32_t i = 0; i < retained.count; i++)
    if (search->steps < 0 || node_is_outside(search->node) ||
        class_of_node(buffer_node(search->graph, op_operand(op, retained.first + i))) ==
            class_of_node(search->node))
      return true;
  return false;
}

// Paths

// A row only says that at most one region runs.
static bool always_runs_a_region(const Op *op) {
  return op_flow(op) == FLOW_ONCE || op->result_count || op_is(op, "scf.if") ||
         op_is(op, "affine.if") || op_is(op, "scf.index_switch");
}

// Each run of the block releases the buffer. That may then be so of the blocks around it too.
static void mark_released(Search *search, const Block *block) {
  const Region *home = value_block(search->node->value)->region;
  while (search->blocks[block->id].released != search->check) {
    search->blocks[block->id].released = search->check;
    const Op *op = block_parent(block);
    if (block->region == home || block->prev || !op_runs_regions_once(op) || !op_body(op, 0))
      return;
    BlockState *first = &search->blocks[op_body(op, 0)->id];
    first->regions = first->counted == search->check ? first->regions + 1 : 1;
    first->counted = search->check;
    if (!(first->regions == op->region_count && always_runs_a_region(op)) &&
        !holds(search, condition_of(block)))
      return;
    block = op->block;
  }
}

static bool is_released_on_all_paths(Search *search) {
  const Order *order = search->graph->order;
  const Block *home = value_block(search->node->value);
  search->pending.count = 0;
  VEC_PUSH(search->arena, &search->pending, home);
  while (search->pending.count) {
    const Block *block = VEC_POP(&search->pending);
    if (search->blocks[block->id].released == search->check)
      continue;
    const Op *branch = block->last;
    if (!branch || !branch->successor_count || (search->steps -= branch->successor_count) < 0)
      return false;
    guard_poll(search->arena->guard);
    search->ownership->until =
        position_later(search->ownership->until, op_interval(order, branch).start);
    for (uint32_t i = 0; i < branch->successor_count; i++) {
      const Block *next = branch->successors[i];
      const uint32_t *handed = ptr_map_get(&search->branches, &branch->successors[i]);
      if ((handed && *handed == search->check) || search->blocks[next->id].visited == search->check)
        continue;
      if (block_order(order, next)->rank <= block_order(order, home)->rank)
        return false;
      search->blocks[next->id].visited = search->check;
      VEC_PUSH(search->arena, &search->pending, next);
    }
  }
  return true;
}

static void mark_branch(Search *search, const Op *branch, uint32_t successor) {
  void **slot = ptr_map_slot(search->arena, &search->branches, &branch->successors[successor]);
  *slot = *slot ? *slot : ARENA_NEW(search->arena, uint32_t);
  *(uint32_t *)*slot = search->check;
}

static bool passes_check(Search *search) {
  Owner *ownership = search->ownership;
  ownership->until = ownership->heirs.count = 0;
  search->check++;
  search->untried = NULL;
  for (const Release *at = search->releases[search->node->index]; at; at = at->next) {
    guard_poll(search->arena->guard);
    search->steps--;
    const Op *op = at->use->op;
    Position position = op_interval(search->graph->order, op).start;
    if (position <= search->node->defined || may_be_retained(search, op) ||
        (at->condition && !holds(search, at->condition)) ||
        (at->handoff && !hands_over(search, at->handoff)))
      continue;
    ownership->until = position_later(ownership->until, position);
    if (at->handoff && op->successor_count > 1)
      mark_branch(search, op, at->handoff->successor);
    else
      mark_released(search, op->block);
  }
  return is_released_on_all_paths(search);
}

// The search

static void enqueue(Search *search, BufferNode *node) {
  if (search->is_queued[node->index] || !search->result.of_node[node->index].is_owner)
    return;
  search->is_queued[node->index] = true;
  VEC_PUSH(search->arena, &search->queue, node);
}

static void check_node(Search *search, BufferNode *node, bool may_try) {
  search->node = node;
  search->ownership = &search->result.of_node[node->index];
  if (may_try && passes_check(search))
    return;
  bool gains_flag = may_try && search->untried && !search->ownership->flag;
  if (gains_flag)
    search->ownership->flag = search->untried;
  search->ownership->is_owner = gains_flag && passes_check(search);
  const BufferNode *target = node_carried(node) ? node_carried(node) : node;
  for (const Edge *edge = target->sources; edge; edge = edge->next_source)
    if (edge->kind == EDGE_HANDOFF)
      enqueue(search, search->result.roots[edge->from->index]);
}

static void add_release(Search *search, Release release) {
  const BufferNode *node = buffer_node(search->graph, release.use->value);
  Release **first = &search->releases[search->result.roots[node->index]->index];
  release.next = *first;
  *first = arena_copy(search->arena, &release, sizeof release);
}

// A function that returns ownership has a flag for each buffer among its results, after all the
// others. This gives the index of the first, or else the number of results.
static uint32_t first_flag(const Op *function) {
  Types results = function_type(function)->results;
  uint32_t first = results.count;
  for (uint32_t i = 0; i < results.count; i++)
    first -= type_is_buffer(results.items[i]);
  return op_attribute(function, RETURNS_OWNERSHIP_ATTRIBUTE) ? first : results.count;
}

// A realloc that does not grow becomes a view of the old allocation.
static bool may_keep_allocation(const Op *op) {
  if (!op_is(op, "memref.realloc"))
    return false;
  int64_t old_size = op_operand_type(op, 0)->shape[0], new_size = op->results->type->shape[0];
  return old_size == DYNAMIC || new_size == DYNAMIC || new_size <= old_size;
}

static void gather_releases(Search *search, const PtrMap *freeing, Marks ignored) {
  const BufferGraph *graph = search->graph;
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    Use *use = graph->uses.items[i].operand;
    if (!use || (graph->uses.items[i].marks & (MARK_FREE | ignored)) != MARK_FREE ||
        may_keep_allocation(use->op) ||
        (op_has(use->op, OP_CALL | OP_INDIRECT_CALL) && !ptr_map_get(freeing, use)))
      continue;
    Release release = {use};
    if (op_is(use->op, "bufferization.dealloc"))
      release.condition =
          op_operand(use->op, op_operand_group(use->op, "conditions").first + use_index(use));
    add_release(search, release);
  }
  for (uint32_t i = 0; i < graph->edges.count; i++)
    if (graph->edges.items[i]->kind == EDGE_HANDOFF)
      add_release(search, (Release){graph->edges.items[i]->use, graph->edges.items[i]});
  for (uint32_t i = 0; op_has(graph->order->root, OP_FUNCTION) && i < graph->returns.count; i++) {
    Op *op = graph->returns.items[i];
    for (uint32_t k = 0, flag = first_flag(graph->order->root); k < op->operand_count; k++)
      if (type_is_buffer(op_operand_type(op, k)))
        add_release(search, (Release){&op->operands[k], NULL,
                                      flag < op->operand_count ? op_operand(op, flag++) : NULL});
  }
  for (uint32_t i = 0; i < graph->calls.count; i++) {
    const Op *op = graph->calls.items[i];
    uint32_t flag = op_has(op, OP_CALL) ? first_flag(call_callee(&graph->summaries->symbols, op))
                                        : op->result_count;
    for (uint32_t k = 0; flag < op->result_count; k++)
      if (type_is_buffer(op->results[k].type))
        search->given_flags[buffer_node(graph, &op->results[k])->index] = &op->results[flag++];
  }
}

Releases find_releases(BufferGraph *graph, const PtrMap *freeing, Marks ignored) {
  Arena *arena = &graph->ctx->scratch;
  uint32_t count = graph->nodes.count;
  Search search = {graph,
                   arena,
                   {graph_find_roots(graph, MARK_VIEWED), ARENA_ARRAY(arena, Owner, count)},
                   ARENA_ARRAY(arena, Release *, count),
                   ARENA_ARRAY(arena, const Value *, count),
                   ARENA_ARRAY(arena, BlockState, graph->order->counts.blocks),
                   .is_queued = ARENA_ARRAY(arena, bool, count),
                   .steps = LEAST_STEPS + STEPS_PER_OP * (int64_t)graph->order->counts.ops};
  gather_releases(&search, freeing, ignored);
  // Backwards, since most heirs come later than those that they inherit from.
  for (uint32_t i = graph->defined.count; i-- > 0;) {
    BufferNode *node = graph->defined.items[i];
    search.result.of_node[node->index].is_owner = search.releases[node->index] != NULL;
    enqueue(&search, node);
  }
  for (uint32_t i = 0, first_checks = search.queue.count; i < search.queue.count; i++) {
    BufferNode *node = search.queue.items[i];
    search.is_queued[node->index] = false;
    if (search.result.of_node[node->index].is_owner)
      check_node(&search, node, i < first_checks || search.steps > 0);
  }
  return search.result;
}
