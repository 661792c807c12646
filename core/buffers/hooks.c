#include "core/buffers/hooks.h"

#include "core/buffers/answers.h"
#include "core/ir/report.h"
#include "core/ir/signature_parts.h"
#include "core/ir/spelling.h"

#include <inttypes.h>

// Questions other than a BufferAction. A conversion adds its place.
enum { ASK_MISMATCH = ACTION_ADDRESS + 1, ASK_MEMORY_SPACE, ASK_CONVERSION };

typedef struct Answer {
  uintptr_t question;
  const void *first, *second, *third;
  bool is_known;
  Conversion conversion;
  ChosenOp op;
} Answer;

typedef struct HookAnswers {
  HashSet all;
} HookAnswers;

static bool same_question(const void *item, const void *key) {
  const Answer *a = item, *b = key;
  return a->question == b->question && a->first == b->first && a->second == b->second &&
         a->third == b->third;
}

static Answer *answer_to(Context *ctx, uintptr_t question, const void *first, const void *second,
                         const void *third) {
  if (!ctx->hook_answers)
    ctx->hook_answers = ARENA_NEW(&ctx->arena, HookAnswers);
  Answer key = {question, first, second, third};
  uint64_t hash = hash_pointer(hash_pointer(hash_mix(0, question), first), second);
  Answer *answer = hash_set_find(&ctx->hook_answers->all, hash, same_question, &key);
  if (!answer) {
    answer = arena_copy(&ctx->arena, &key, sizeof key);
    hash_set_add(&ctx->arena, &ctx->hook_answers->all, hash, answer);
  }
  return answer;
}

bufd_verdict hooks_filter_op(const Context *ctx, const char *name) {
  bufd_verdict verdict = BUFD_NO_OPINION;
  for (uint32_t i = 0; i < ctx->hooks.count && verdict == BUFD_NO_OPINION; i++)
    if (ctx->hooks.items[i]->filter_op)
      verdict = ctx->hooks.items[i]->filter_op(ctx->hooks.items[i]->data, name);
  return verdict;
}

bufd_verdict hooks_filter_function(Context *ctx, const char *pass, Str name) {
  bufd_verdict verdict = BUFD_NO_OPINION;
  for (uint32_t i = 0; i < ctx->hooks.count && verdict == BUFD_NO_OPINION; i++)
    if (ctx->hooks.items[i]->filter_function)
      verdict = ctx->hooks.items[i]->filter_function(ctx->hooks.items[i]->data, pass,
                                                     str_copy(&ctx->arena, name).data);
  return verdict;
}

bool hooks_infer_result_layouts(const Context *ctx) {
  for (uint32_t i = 0; i < ctx->hooks.count; i++)
    if (ctx->hooks.items[i]->infer_result_layouts != BUFD_NO_OPINION)
      return ctx->hooks.items[i]->infer_result_layouts == BUFD_YES;
  return true;
}

int64_t hooks_alignment(Context *ctx, Loc loc, int64_t fallback) {
  for (uint32_t i = 0; i < ctx->hooks.count; i++) {
    int64_t alignment = ctx->hooks.items[i]->alignment;
    if (alignment < 0 || (alignment & (alignment - 1)))
      fail_at(ctx, DIAG_POLICY, loc,
              "a policy's alignment is %" PRId64 ", which is no power of two", alignment);
    if (alignment)
      return alignment;
  }
  return fallback;
}

const Attr *hooks_default_memory_space(Context *ctx, Loc loc) {
  for (uint32_t i = 0; i < ctx->hooks.count; i++) {
    const char *text = ctx->hooks.items[i]->default_memory_space;
    Answer *answer = text ? answer_to(ctx, ASK_MEMORY_SPACE, NULL, NULL, NULL) : NULL;
    if (answer && !answer->is_known)
      answer->conversion.memory_space = answer_memory_space(ctx, loc, text);
    if (answer) {
      answer->is_known = true;
      return answer->conversion.memory_space;
    }
  }
  return NULL;
}

static const char *spelt_type(Context *ctx, const Type *type) {
  Writer out = {.arena = &ctx->arena};
  if (type)
    spell_type(ctx, &out, type);
  return writer_result(&out).data;
}

// A memory space is written as it is in a memref, where an i64 has no type.
static const char *spelt_attr(Context *ctx, const Attr *attr) {
  Writer out = {.arena = &ctx->arena};
  if (attr_is(attr, ATTR_INTEGER) && type_is_signless(attr->type, 64))
    write_int(&out, attr->value);
  else if (attr)
    spell_attr(ctx, &out, attr);
  return writer_result(&out).data;
}

static bufd_type shown_type(Context *ctx, const Type *type, const Attr *memory_space) {
  Writer shape = {.arena = &ctx->arena};
  if (type->rank == UNRANKED)
    write_text(&shape, "*x");
  for (int32_t dim = 0; dim < type->rank; dim++) {
    if (type->shape[dim] == DYNAMIC)
      write_char(&shape, '?');
    else
      write_int(&shape, type->shape[dim]);
    write_char(&shape, 'x');
  }
  return (bufd_type){.text = spelt_type(ctx, type),
                     .shape = writer_result(&shape).data,
                     .element = spelt_type(ctx, type->element),
                     .encoding = spelt_attr(ctx, type->encoding),
                     .layout = spelt_attr(ctx, type->layout),
                     .memory_space = spelt_attr(ctx, memory_space),
                     .rank = type_is_shaped(type) ? type->rank : BUFD_NOT_SHAPED};
}

Conversion hooks_convert(Context *ctx, Loc loc, const Type *tensor, const Attr *memory_space,
                         bufd_place place, const bufd_hooks *last) {
  Answer *answer = answer_to(ctx, ASK_CONVERSION + (uintptr_t)place, tensor, memory_space, last);
  if (answer->is_known)
    return answer->conversion;
  bufd_type shown = shown_type(ctx, tensor, memory_space);
  Conversion found = {0};
  for (uint32_t i = 0; i <= ctx->hooks.count && !found.type; i++) {
    const bufd_hooks *hooks = i < ctx->hooks.count ? ctx->hooks.items[i] : last;
    bufd_conversion given = {0};
    if (hooks->convert_type)
      hooks->convert_type(hooks->data, &shown, place, &given);
    if (given.type && !found.has_layout && !found.has_memory_space)
      found.type = answer_buffer_type(ctx, loc, given.type, tensor);
    if (found.type || !type_is_shaped(tensor))
      continue;
    if (given.layout && !found.has_layout)
      found.layout = answer_layout(ctx, loc, given.layout, tensor);
    if (given.memory_space && !found.has_memory_space)
      found.memory_space = answer_memory_space(ctx, loc, given.memory_space);
    found.has_layout |= given.layout && tensor->rank != UNRANKED;
    found.has_memory_space |= given.memory_space != NULL;
  }
  answer->is_known = true;
  return answer->conversion = found;
}

const Type *hooks_resolve_mismatch(Context *ctx, Loc loc, const Type *first, const Type *second) {
  if (ctx->hooks.count == 0)
    return NULL;
  Answer *answer = answer_to(ctx, ASK_MISMATCH, first, second, NULL);
  if (answer->is_known)
    return answer->conversion.type;
  bufd_type a = shown_type(ctx, first, first->memory_space),
            b = shown_type(ctx, second, second->memory_space);
  const char *text = NULL;
  for (uint32_t i = 0; i < ctx->hooks.count && !text; i++)
    if (ctx->hooks.items[i]->resolve_mismatch)
      text = ctx->hooks.items[i]->resolve_mismatch(ctx->hooks.items[i]->data, &a, &b);
  if (text && strcmp(text, BUFD_LAYOUT_FULLY_DYNAMIC) != 0)
    answer->conversion.type = strcmp(text, a.text) == 0 ? first
                              : strcmp(text, b.text) == 0
                                  ? second
                                  : answer_buffer_type(ctx, loc, text, first);
  answer->is_known = true;
  return answer->conversion.type;
}

static bufd_op ask_for_op(const bufd_hooks *hooks, BufferAction action, const bufd_type *first,
                          const bufd_type *second) {
  if (action == ACTION_CAST || action == ACTION_COPY) {
    bufd_op (*ask)(void *, const bufd_type *, const bufd_type *) =
        action == ACTION_CAST ? hooks->cast : hooks->copy;
    return ask ? ask(hooks->data, first, second) : (bufd_op){0};
  }
  bufd_op (*ask)(void *, const bufd_type *) = action == ACTION_ALLOCATE ? hooks->allocate
                                              : action == ACTION_FREE   ? hooks->free
                                                                        : hooks->address;
  return ask ? ask(hooks->data, first) : (bufd_op){0};
}

// An op that no dialect knows gets the row of its action, so that later passes see what it does.
static const OpInfo *info_for_action(Context *ctx, const char *name, BufferAction action) {
  static const OpRow rows[] = {
      [ACTION_CAST] = {.operands = "source:any viewed", .results = "result:any"},
      [ACTION_ALLOCATE] = {.operands = "sizes:index*",
                           .results = "buffer:any alloc",
                           .sizes = "sizes"},
      [ACTION_COPY] = {.operands = "source:any read, target:any write"},
      [ACTION_FREE] = {.operands = "buffer:any free"},
      [ACTION_ADDRESS] = {.operands = "buffer:any exposed", .results = "address:index"},
  };
  const OpInfo *known = op_info(ctx, str(name));
  if (!(known->row->traits & OP_UNKNOWN))
    return known;
  OpRow *row = arena_copy(&ctx->arena, &rows[action], sizeof *row);
  row->name = known->name.data;
  row->traits = OP_PURE;
  return op_info_of_row(ctx, known->name, row);
}

ChosenOp hooks_choose_op(Context *ctx, Loc loc, BufferAction action, const Type *first,
                         const Type *second) {
  if (ctx->hooks.count == 0)
    return (ChosenOp){0};
  Answer *answer = answer_to(ctx, action, first, second, NULL);
  if (answer->is_known)
    return answer->op;
  bufd_type a = shown_type(ctx, first, first->memory_space),
            b = second ? shown_type(ctx, second, second->memory_space) : a;
  bufd_op op = {0};
  for (uint32_t i = 0; i < ctx->hooks.count && !op.name; i++)
    op = ask_for_op(ctx->hooks.items[i], action, &a, &b);
  if (op.name && !strchr(op.name, '.'))
    fail_at(ctx, DIAG_POLICY, loc, "a policy names the op '%s', which has no dialect", op.name);
  const Attr *attributes =
      op.name && op.attributes ? answer_attributes(ctx, loc, op.attributes) : NULL;
  answer->is_known = true;
  return answer->op =
             (ChosenOp){op.name ? info_for_action(ctx, op.name, action) : NULL, attributes};
}

static bool says_no_more_than(const Op *op, const Attr *dict, const Attr *chosen) {
  for (uint32_t i = 0; attr_is(dict, ATTR_DICT) && i < dict->count; i++) {
    NamedAttr entry = dict->entries[i];
    if (!str_is(entry.name, "alignment") && !str_is(entry.name, "operandSegmentSizes") &&
        dict_find(chosen, entry.name) != entry.value &&
        op_info_property_default(op->info, entry.name) != entry.value)
      return false;
  }
  return true;
}

bool op_is_as_chosen(const Op *op, ChosenOp chosen) {
  return chosen.info && str_equal(op->info->name, chosen.info->name) &&
         says_no_more_than(op, op->attributes, chosen.attributes) &&
         says_no_more_than(op, op->properties, chosen.attributes);
}
