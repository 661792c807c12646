#include "core/analysis/explain.h"

#include "core/analysis/usage.h"
#include "core/buffers/bytes.h"
#include "core/ir/cause.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"
#include "core/ir/walk.h"

#include <inttypes.h>

// What one op allocates or copies.
typedef struct Item {
  DiagnosticCode code;
  const Type *type;
  int64_t bytes;
  bool in_loop, is_on_stack;
  uint32_t packed; // For an arena, the buffers in it.
  BufferSource source;
  struct Item *next;
} Item;

typedef struct Explainer {
  Context *ctx;
  const Op *function;
  PtrMap items;  // By op.
  PtrMap copied; // The causes of copies.
} Explainer;

static BufferFacts *facts_for(Context *ctx, const Op *scope, const Type *type, int64_t bytes) {
  const Attr *name = op_has(scope, OP_FUNCTION) ? symbol_name(scope) : NULL;
  BufferFacts facts = {.type = str_copy(&ctx->arena, str(type_text(ctx, type))),
                       .function = name ? name->text : (Str){0},
                       .bytes = bytes};
  return arena_copy(&ctx->arena, &facts, sizeof facts);
}

static const char *amount(Context *ctx, int64_t bytes) {
  if (bytes == BYTES_UNKNOWN)
    return "an unknown number of bytes";
  return str_format(&ctx->scratch, "%" PRId64 " byte%s", bytes, plural((uint64_t)bytes)).data;
}

void explain_buffer_type(Context *ctx, const Op *scope, const Value *tensor, const Type *type) {
  BufferFacts *facts =
      facts_for(ctx, scope, type, buffer_content_bytes(data_layout_at(ctx, scope), type));
  facts->is_argument = !tensor->op;
  facts->index = tensor->index;
  Diagnostic *remark =
      report_new(ctx, SEVERITY_REMARK, DIAG_BUFFER_TYPE, value_loc(tensor), "%s #%u becomes %s",
                 tensor->op ? "result" : "argument", tensor->index, facts->type.data);
  remark->buffer = facts;
  report_emit(ctx, remark);
}

static void explain_item(const Explainer *explainer, const Op *op, const Item *item) {
  Context *ctx = explainer->ctx;
  const Cause *cause = cause_of(ctx, op);
  if (item->source != BUFFER_ALLOCATED || (item->packed && cause->kind != CAUSE_INPUT))
    cause = cause_new(ctx, CAUSE_ARENA, "it is an arena that holds %u buffer%s", item->packed,
                      plural(item->packed));
  BufferFacts *facts = facts_for(ctx, explainer->function, item->type, item->bytes);
  facts->cause = cause_kind_name(cause->kind);
  facts->in_loop = item->in_loop;
  const char *place = item->source == BUFFER_GLOBAL      ? " in a global"
                      : item->source == BUFFER_WORKSPACE ? " in an argument"
                      : item->is_on_stack                ? " on the stack"
                                                         : "";
  Diagnostic *remark = report_new(
      ctx, SEVERITY_REMARK, item->code, op->loc, "%s %s (%s)%s%s, because %s [%s]",
      item->code == DIAG_COPY ? "copies" : "allocates", amount(ctx, item->bytes), facts->type.data,
      place, item->in_loop ? " in a loop" : "", cause->reason.data, facts->cause);
  remark->buffer = facts;
  // A copy has the notes for the allocation that it fills.
  bool has_notes = item->code == DIAG_COPY || !ptr_map_get(&explainer->copied, cause);
  for (uint32_t i = 0; has_notes && i < cause->notes.count; i++) {
    const CauseNote *note = &cause->notes.items[i];
    // What would have spared a copy is no advice once the copy is gone.
    if (note->role == ROLE_FIX && item->code != DIAG_COPY && !cause->fix_is_for_allocation)
      continue;
    report_note(ctx, remark, note->loc, "%s", note->message.data);
    VEC_LAST(&remark->notes).role = note->role;
  }
  report_emit(ctx, remark);
}

// An op's items are explained from the last that was added to the first.
static void add_item(Explainer *explainer, const Op *op, Item item) {
  void **slot = ptr_map_slot(&explainer->ctx->scratch, &explainer->items, op);
  item.next = *slot;
  *slot = arena_copy(&explainer->ctx->scratch, &item, sizeof item);
}

static void explain_function(Context *ctx, const Usage *usage) {
  Explainer explainer = {ctx, usage->unit};
  for (uint32_t i = 0; i < usage->copies.count; i++) {
    const CopyUsage *copy = &usage->copies.items[i];
    add_item(&explainer, copy->op, (Item){DIAG_COPY, copy->type, copy->bytes, copy->in_loop});
    *ptr_map_slot(&ctx->scratch, &explainer.copied, cause_of(ctx, copy->op)) = copy->op;
  }
  Item **arenas = ARENA_ARRAY(&ctx->scratch, Item *, usage->arenas.count);
  for (uint32_t i = usage->arenas.count; i-- > 0;) {
    const BufferUsage *arena = &usage->arenas.items[i];
    add_item(&explainer, arena->op,
             (Item){DIAG_ALLOCATION, arena->type, arena->bytes, arena->in_loop, arena->is_on_stack,
                    .source = arena->source});
    arenas[i] = ptr_map_get(&explainer.items, arena->op);
  }
  for (uint32_t i = usage->buffers.count; i-- > 0;) {
    const BufferUsage *buffer = &usage->buffers.items[i];
    if (buffer->arena)
      arenas[buffer->arena - 1]->packed++;
    else if (buffer->source == BUFFER_ALLOCATED)
      add_item(&explainer, buffer->op,
               (Item){DIAG_ALLOCATION, buffer->type, buffer->bytes, buffer->in_loop,
                      buffer->is_on_stack});
  }
  for (const Item *item = ptr_map_get(&explainer.items, usage->unit); item; item = item->next)
    explain_item(&explainer, usage->unit, item);
  for (Op *op = walk_next(ctx, usage->unit, usage->unit); op;
       op = (op_has(op, OP_ISOLATED) ? walk_skip : walk_next)(ctx, usage->unit, op))
    for (const Item *item = ptr_map_get(&explainer.items, op); item; item = item->next)
      explain_item(&explainer, op, item);
}

void explain_buffers(Context *ctx, UsageVec usages) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  for (uint32_t i = 0; i < usages.count; i++) {
    explain_function(ctx, &usages.items[i]);
    arena_rewind(&ctx->scratch, mark);
  }
}
