// Lengauer and Tarjan's algorithm with path compression, written without recursion. It works on
// pre-order numbers, counted from 1 so that 0 is none, which keeps its sweeps small and in order.
#include "core/support/dominators.h"

typedef struct Visit {
  uint32_t vertex, parent;
  uint32_t finish;    // In post-order. Until then, the end of the edges that are yet to be taken.
  uint32_t last_edge; // That leads here.
} Visit;

typedef struct Edge {
  uint32_t source, earlier;
} Edge;

typedef struct Link {
  uint32_t semi, ancestor, best, dominator;
  uint32_t bucket, next_in_bucket;
} Link;

typedef struct Search {
  Arena *arena;
  uint32_t count, edge_count;
  Visit *visits;
  Edge *edges;
  Link *links;
  IndexVec path;
} Search;

static uint32_t discover(Search *search, Digraph graph, uint32_t vertex, uint32_t parent) {
  uint32_t number = ++search->count;
  search->visits[number] = (Visit){vertex, parent, graph.starts[vertex + 1]};
  search->links[number] = (Link){.semi = number, .best = number};
  return number;
}

static void search_depth_first(Search *search, Digraph graph) {
  uint32_t *numbers = ARENA_ARRAY(search->arena, uint32_t, graph.count), finished = 0;
  for (uint32_t at = numbers[0] = discover(search, graph, 0, 0); at;) {
    guard_poll(search->arena->guard);
    Visit *visit = &search->visits[at];
    if (visit->finish == graph.starts[visit->vertex]) {
      visit->finish = finished++;
      at = visit->parent;
      continue;
    }
    uint32_t target = graph.targets[--visit->finish], source = at;
    if (target == NO_VERTEX)
      continue;
    if (!numbers[target])
      at = numbers[target] = discover(search, graph, target, source);
    uint32_t *last_edge = &search->visits[numbers[target]].last_edge;
    search->edges[++search->edge_count] = (Edge){source, *last_edge};
    *last_edge = search->edge_count;
  }
}

// The vertex with the least semidominator on the forest path above `number`.
static uint32_t evaluate(Search *search, uint32_t number) {
  Link *links = search->links;
  for (uint32_t at = number; links[links[at].ancestor].ancestor; at = links[at].ancestor)
    VEC_PUSH(search->arena, &search->path, at);
  while (search->path.count) {
    Link *at = &links[VEC_POP(&search->path)];
    const Link *ancestor = &links[at->ancestor];
    if (links[ancestor->best].semi < links[at->best].semi)
      at->best = ancestor->best;
    at->ancestor = ancestor->ancestor;
  }
  return links[number].best;
}

static void link_to_dominators(Search *search) {
  Link *links = search->links;
  links[0] = (Link){0};
  for (uint32_t number = search->count; number > 1; number--) {
    guard_poll(search->arena->guard);
    Link *link = &links[number];
    for (uint32_t i = search->visits[number].last_edge; i; i = search->edges[i].earlier) {
      uint32_t semi = links[evaluate(search, search->edges[i].source)].semi;
      link->semi = semi < link->semi ? semi : link->semi;
    }
    link->next_in_bucket = links[link->semi].bucket;
    links[link->semi].bucket = number;
    uint32_t parent = link->ancestor = search->visits[number].parent;
    for (uint32_t at = links[parent].bucket; at; at = links[at].next_in_bucket) {
      uint32_t best = evaluate(search, at);
      links[at].dominator = links[best].semi < links[at].semi ? best : parent;
    }
    links[parent].bucket = 0;
  }
}

static uint32_t rank_of(const Search *search, uint32_t number) {
  return number ? search->count - 1 - search->visits[number].finish : NO_VERTEX;
}

// Leaves each vertex's last edge in `sources_end`.
static RankedVertex *rank_vertices(Search *search) {
  RankedVertex *ranked = arena_alloc_raw(search->arena, search->count * sizeof *ranked);
  for (uint32_t number = 1; number <= search->count; number++) {
    guard_poll(search->arena->guard);
    Link *link = &search->links[number];
    if (link->dominator != link->semi)
      link->dominator = search->links[link->dominator].dominator;
    const Visit *visit = &search->visits[number];
    ranked[rank_of(search, number)] = (RankedVertex){
        visit->vertex, rank_of(search, link->dominator), .sources_end = visit->last_edge};
  }
  return ranked;
}

// A dominator precedes what it dominates, so two sweeps number the tree. Between them, `tree_last`
// counts a vertex's descendants, and `tree_first` those of its later siblings' subtrees.
static void number_tree(Guard *guard, Dominators tree) {
  for (uint32_t rank = tree.count; rank-- > 1;) {
    guard_poll(guard);
    RankedVertex *vertex = &tree.ranked[rank], *dominator = &tree.ranked[vertex->dominator];
    vertex->tree_first = dominator->tree_last;
    dominator->tree_last += vertex->tree_last + 1;
  }
  for (uint32_t rank = 1; rank < tree.count; rank++) {
    guard_poll(guard);
    RankedVertex *vertex = &tree.ranked[rank];
    uint32_t descendants = vertex->tree_last;
    vertex->tree_last = tree.ranked[vertex->dominator].tree_last - vertex->tree_first;
    vertex->tree_first = vertex->tree_last - descendants;
  }
}

// In the order in which the search took the edges.
static uint32_t *list_sources(const Search *search, RankedVertex *ranked) {
  uint32_t *sources = ARENA_ARRAY(search->arena, uint32_t, search->edge_count);
  uint32_t next = search->edge_count;
  for (uint32_t rank = search->count; rank-- > 0;) {
    guard_poll(search->arena->guard);
    uint32_t last_edge = ranked[rank].sources_end;
    ranked[rank].sources_end = next;
    for (uint32_t i = last_edge; i; i = search->edges[i].earlier)
      sources[--next] = rank_of(search, search->edges[i].source);
  }
  return sources;
}

Dominators find_dominators(Arena *arena, Digraph graph) {
  size_t numbers = (size_t)graph.count + 1, edges = (size_t)graph.starts[graph.count] + 1;
  Search search = {arena, .visits = arena_alloc_raw(arena, numbers * sizeof(Visit)),
                   .edges = arena_alloc_raw(arena, edges * sizeof(Edge)),
                   .links = arena_alloc_raw(arena, numbers * sizeof(Link))};
  search_depth_first(&search, graph);
  link_to_dominators(&search);
  Dominators tree = {search.count, rank_vertices(&search)};
  tree.sources = list_sources(&search, tree.ranked);
  number_tree(arena->guard, tree);
  return tree;
}
