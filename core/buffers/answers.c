#include "core/buffers/answers.h"

#include "core/bufd_hooks.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/syntax/text.h"

typedef struct Reading {
  Context *ctx;
  Loc loc;
  Str text, fault;
  bool is_type;
  const Type *type;
  const Attr *attr;
} Reading;

static void parse(void *data) {
  Reading *reading = data;
  if (reading->is_type)
    reading->type = parse_type_text(reading->ctx, reading->text, reading->loc);
  else
    reading->attr = parse_attr_text(reading->ctx, reading->text, reading->loc);
}

static void keep_fault(void *data, const Diagnostic *diagnostic) {
  ((Reading *)data)->fault = diagnostic->message;
}

// The text is copied, since what is read from it may keep pointing into it. It is not in the input,
// so a fault must quote it.
static Reading read_answer(Context *ctx, Loc loc, const char *text, bool is_type) {
  Reading reading = {ctx, loc, str_copy(&ctx->arena, str(text)), .is_type = is_type};
  StopReason stop = report_diverted(ctx, parse, keep_fault, &reading);
  if (stop == STOP_ERROR || stop == STOP_NESTING)
    fail_at(ctx, DIAG_POLICY, loc, "a policy gives '%.200s', which cannot be read: %.*s", text,
            STR_ARG(reading.fault));
  if (stop != STOP_NONE)
    guard_stop(&ctx->guard, stop);
  return reading;
}

static const char *for_type(Context *ctx, const Type *type) {
  return type ? str_format(&ctx->scratch, " for %s", type_text(ctx, type)).data : "";
}

const Type *answer_buffer_type(Context *ctx, Loc loc, const char *text, const Type *like) {
  const Type *type = read_answer(ctx, loc, text, true).type;
  if (!type_is_buffer(type) || (like && type_is_shaped(type) && type_is_shaped(like) &&
                                (type->element != like->element || !type_same_shape(type, like))))
    fail_at(ctx, DIAG_POLICY, loc, "a policy gives %s, which is no buffer type%s",
            type_text(ctx, type), for_type(ctx, like));
  return type;
}

const Attr *answer_layout(Context *ctx, Loc loc, const char *text, const Type *tensor) {
  if ((tensor && tensor->rank == UNRANKED) || strcmp(text, BUFD_LAYOUT_IDENTITY) == 0)
    return NULL;
  if (strcmp(text, BUFD_LAYOUT_FULLY_DYNAMIC) == 0)
    return tensor ? layout_fully_dynamic(ctx, (uint32_t)tensor->rank) : NULL;
  const Attr *layout = read_answer(ctx, loc, text, false).attr;
  uint32_t own_rank = layout->kind == ATTR_AFFINE_MAP ? layout->dims : layout->count;
  if (!attr_can_be_layout(layout, tensor ? tensor->rank : (int32_t)own_rank))
    fail_at(ctx, DIAG_POLICY, loc, "a policy gives %s, which is no layout%s",
            attr_text(ctx, layout), for_type(ctx, tensor));
  return layout;
}

const Attr *answer_memory_space(Context *ctx, Loc loc, const char *text) {
  const Attr *space = *text ? read_answer(ctx, loc, text, false).attr : NULL;
  if (!attr_can_be_memory_space(space))
    fail_at(ctx, DIAG_POLICY, loc, "a policy gives %s, which cannot be a memory space",
            attr_text(ctx, space));
  return space;
}

const Attr *answer_attributes(Context *ctx, Loc loc, const char *text) {
  const Attr *attributes = read_answer(ctx, loc, text, false).attr;
  if (attributes->kind != ATTR_DICT)
    fail_at(ctx, DIAG_POLICY, loc,
            "a policy gives an op the attributes %s, which are no dictionary",
            attr_text(ctx, attributes));
  return attributes;
}

void answer_check(Context *ctx, Loc loc, AnswerKind kind, const char *text) {
  // The job's parts each start with empty tables, and a later description may change what the text
  // means, so what is interned here is forgotten.
  Context before = *ctx;
  switch (kind) {
  case ANSWER_TYPE:
    answer_buffer_type(ctx, loc, text, NULL);
    break;
  case ANSWER_LAYOUT:
    answer_layout(ctx, loc, text, NULL);
    break;
  case ANSWER_MEMORY_SPACE:
    answer_memory_space(ctx, loc, text);
    break;
  case ANSWER_ATTRIBUTES:
    answer_attributes(ctx, loc, text);
    break;
  }
  context_restore(ctx, &before);
}
