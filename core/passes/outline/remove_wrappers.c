// func-remove-outlined-function-wrappers. See
// docs/passes/func-remove-outlined-function-wrappers.md.
#include "core/passes/pass.h"

#include "core/ir/references.h"
#include "core/ir/report.h"
#include "core/ir/walk.h"
#include "core/passes/outline/root.h"

#include <stddef.h>

typedef struct Options {
  Str root_attr;
} Options;

typedef struct Search {
  Context *ctx;
  Str mark;
  PtrMap users;  // For each wrapper that must stay, the first op that names it.
  OpVec pending; // Ops that stay, and have not been searched.
  ReferenceSearch references;
} Search;

static bool is_wrapper(const Search *search, const Op *op) {
  return op_has(op, OP_FUNCTION) && dict_find(op->attributes, search->mark);
}

static void keep_if_wrapper(void *data, const Op *user, Op *symbol) {
  Search *search = data;
  if (!is_wrapper(search, symbol) || ptr_map_get(&search->users, symbol))
    return;
  *ptr_map_slot(&search->ctx->scratch, &search->users, symbol) = (Op *)user;
  VEC_PUSH(&search->ctx->scratch, &search->pending, symbol);
}

static void search_under(Search *search, Op *start) {
  Context *ctx = search->ctx;
  for (Op *op = start; op;) {
    if (op != start && is_wrapper(search, op)) {
      op = walk_skip(ctx, start, op);
      continue;
    }
    find_references(&search->references, op, op);
    op = walk_next(ctx, start, op);
  }
}

static void run(Context *ctx, Op *root, const void *options) {
  Search search = {ctx, ((const Options *)options)->root_attr};
  search.references = (ReferenceSearch){{ctx}, keep_if_wrapper, &search};
  search_under(&search, root);
  while (search.pending.count)
    search_under(&search, VEC_POP(&search.pending));
  for (Op *op = root, *next; op; op = next) {
    const Op *user = is_wrapper(&search, op) ? ptr_map_get(&search.users, op) : NULL;
    bool goes = !user && is_wrapper(&search, op);
    next = goes ? walk_skip(ctx, root, op) : walk_next(ctx, root, op);
    if (goes)
      op_erase(op);
    if (!user)
      continue;
    Diagnostic *warning = report_new(ctx, SEVERITY_WARNING, DIAG_OUTLINE, op->loc,
                                     "the wrapper @%.*s stays, because it is still used",
                                     STR_ARG(symbol_name(op)->text));
    report_note(ctx, warning, user->loc, "it is used here");
    report_emit(ctx, warning);
  }
}

static const PassOption option_rows[] = {
    {"root-attr", OPTION_STRING, offsetof(Options, root_attr), DEFAULT_ROOT_ATTRIBUTE,
     .summary = "The attribute that marks a wrapper"},
};

const Pass func_remove_outlined_function_wrappers_pass = {
    .name = "func-remove-outlined-function-wrappers",
    .summary = "Erase the parents that outlining marked, and keep their nodes",
    .anchor = "builtin.module",
    PASS_OPTIONS(option_rows, Options),
    .run = run,
};
