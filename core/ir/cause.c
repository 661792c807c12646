#include "core/ir/cause.h"

#include "core/ir/walk.h"

const char *cause_kind_name(CauseKind kind) {
#define X(kind, name) [kind] = (name),
  static const char *const names[] = {CAUSE_KINDS(X)};
#undef X
  return names[kind];
}

static void give_to_the_rest(Context *ctx, Op *root, const Cause *cause) {
  WALK_OPS (op, ctx, root)
    if (!cause_of(ctx, op))
      cause_set(ctx, op, cause);
}

void causes_begin(Context *ctx, Op *root) {
  ctx->causes = ARENA_NEW(&ctx->arena, PtrMap);
  give_to_the_rest(ctx, root, cause_new(ctx, CAUSE_INPUT, "the input has this op"));
}

void causes_end_pass(Context *ctx, Op *root, const char *pass) {
  if (ctx->causes)
    give_to_the_rest(ctx, root, cause_new(ctx, CAUSE_PASS, "the pass %s adds it", pass));
}

const Cause *cause_of(const Context *ctx, const Op *op) {
  return ctx->causes ? ptr_map_get(ctx->causes, op) : NULL;
}

Cause *cause_new(Context *ctx, CauseKind kind, const char *format, ...) {
  if (!ctx->causes)
    return NULL;
  FORMAT_ARGUMENTS(reason, &ctx->arena, format);
  return arena_copy(&ctx->arena, &(Cause){kind, reason}, sizeof(Cause));
}

void cause_note(Context *ctx, Cause *cause, NoteRole role, Loc loc, const char *format, ...) {
  if (!cause)
    return;
  FORMAT_ARGUMENTS(message, &ctx->arena, format);
  VEC_PUSH(&ctx->arena, &cause->notes, (CauseNote){role, loc, message});
}

void cause_set(Context *ctx, const Op *op, const Cause *cause) {
  if (cause)
    *ptr_map_slot(&ctx->arena, ctx->causes, op) = (Cause *)cause;
}
