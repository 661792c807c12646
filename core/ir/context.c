#include "core/ir/context.h"

#include "core/ir/report.h"

void context_init(Context *ctx, ChunkPool *pool) {
  *ctx = (Context){
      .guard = {.byte_limit = DEFAULT_BYTE_LIMIT, .nesting_limit = DEFAULT_NESTING_LIMIT},
      .arena = {.guard = &ctx->guard, .pool = pool},
      .scratch = {.guard = &ctx->guard, .pool = pool},
  };
}

void context_release(Context *ctx) {
  arena_release(&ctx->scratch);
  arena_release(&ctx->arena);
}

void context_restore(Context *ctx, const Context *before) {
  Context restored = *before;
  restored.guard = ctx->guard;
  restored.arena = ctx->arena;
  restored.scratch = ctx->scratch;
  *ctx = restored;
}

void context_too_deep(Context *ctx, Loc loc) {
  report_emit(ctx, report_new(ctx, SEVERITY_ERROR, DIAG_LIMIT, loc,
                              "nesting is deeper than the limit of %u", ctx->guard.nesting_limit));
  guard_stop(&ctx->guard, STOP_NESTING);
}

void context_enter(Context *ctx, Loc loc) {
  ctx->reading = loc;
  if (++ctx->guard.nesting > ctx->guard.nesting_limit)
    context_too_deep(ctx, loc);
}
