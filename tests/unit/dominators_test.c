// Random graphs, with irreducible loops and unreachable parts, against the definition of dominance.
#include "core/support/dominators.h"
#include "tests/differential/random.h"
#include "tests/support/suite.h"

enum { MOST_VERTICES = 40, MOST_EDGES_EACH = 3 };

static Guard guard = {.byte_limit = DEFAULT_BYTE_LIMIT};
static Arena arena = {.guard = &guard};

static Digraph random_graph(uint64_t random) {
  uint32_t count = 1 + random_below(&random, MOST_VERTICES);
  uint32_t *starts = ARENA_ARRAY(&arena, uint32_t, count + 1);
  uint32_t *targets = ARENA_ARRAY(&arena, uint32_t, (size_t)count * MOST_EDGES_EACH);
  for (uint32_t vertex = 0; vertex < count; vertex++) {
    starts[vertex + 1] = starts[vertex] + 1 + random_below(&random, MOST_EDGES_EACH);
    for (uint32_t edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      uint32_t target = random_below(&random, 3) ? vertex + 1 + random_below(&random, 3)
                                                 : random_below(&random, count);
      targets[edge] = target < count ? target : NO_VERTEX;
    }
  }
  return (Digraph){count, starts, targets};
}

// The set of vertices that paths from `vertex` add to `seen`, if they avoid `closed`.
static uint64_t reach(Digraph graph, uint32_t vertex, uint32_t closed, uint64_t seen) {
  if (vertex == NO_VERTEX || vertex == closed || (seen >> vertex & 1))
    return seen;
  seen |= UINT64_C(1) << vertex;
  for (uint32_t edge = graph.starts[vertex]; edge < graph.starts[vertex + 1]; edge++)
    seen = reach(graph, graph.targets[edge], closed, seen);
  return seen;
}

static bool has_edges_of(Digraph graph, Dominators tree, uint32_t from, uint32_t to) {
  uint32_t source = tree.ranked[from].vertex;
  int balance = 0;
  for (uint32_t edge = graph.starts[source]; edge < graph.starts[source + 1]; edge++)
    balance += graph.targets[edge] == tree.ranked[to].vertex;
  for (uint32_t i = to ? tree.ranked[to - 1].sources_end : 0; i < tree.ranked[to].sources_end; i++)
    balance -= tree.sources[i] == from;
  return balance == 0;
}

static bool is_above(Dominators tree, uint32_t upper, uint32_t rank) {
  while (rank != NO_VERTEX && rank != upper)
    rank = tree.ranked[rank].dominator;
  return rank == upper;
}

static bool is_right(Digraph graph, Dominators tree) {
  bool right = tree.count == (uint32_t)__builtin_popcountll(reach(graph, 0, NO_VERTEX, 0));
  for (uint32_t i = 0; i < tree.count; i++) {
    const RankedVertex *a = &tree.ranked[i];
    uint64_t bypassing = reach(graph, 0, a->vertex, 0);
    for (uint32_t j = 0; j < tree.count; j++) {
      const RankedVertex *b = &tree.ranked[j];
      bool dominates = !(bypassing >> b->vertex & 1);
      right &= dominates == is_above(tree, i, j) && (!dominates || i <= j) &&
               dominates == (a->tree_first <= b->tree_first && b->tree_first <= a->tree_last) &&
               has_edges_of(graph, tree, i, j);
    }
  }
  return right;
}

START_TEST(a_dominator_lies_on_every_path_from_the_entry) {
  for (uint64_t seed = 0; seed < 3000; seed++) {
    Digraph graph = random_graph(seed);
    if (!is_right(graph, find_dominators(&arena, graph)))
      ck_abort_msg("seed %u", (unsigned)seed);
  }
  arena_release(&arena);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("dominators");
  tcase_add_test(tests, a_dominator_lies_on_every_path_from_the_entry);
  Suite *suite = suite_create("dominators");
  suite_add_tcase(suite, tests);
  return suite;
}
