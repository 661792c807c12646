// Writes the decisions onto the tensor IR, in the attributes that mlir-opt uses for them.
#include "core/bufferize/calls.h"
#include "core/bufferize/classes.h"
#include "core/syntax/value_names.h"

// Names are gathered first and set together, since setting one takes time in the number there are.
typedef struct Labels {
  Unit *unit;
  PtrMap by_op;
  OpVec ops;
} Labels;

static void label(Labels *labels, Op *op, Str name, const Attr *value) {
  Arena *arena = &labels->unit->ctx->scratch;
  void **slot = ptr_map_slot(arena, &labels->by_op, op);
  if (!*slot) {
    *slot = ARENA_NEW(arena, NamedAttrVec);
    VEC_PUSH(arena, &labels->ops, op);
  }
  NamedAttrVec *entries = *slot;
  VEC_PUSH(arena, entries, (NamedAttr){name, value});
}

static void set_labels(const Labels *labels) {
  Context *ctx = labels->unit->ctx;
  for (uint32_t i = 0; i < labels->ops.count; i++) {
    Op *op = labels->ops.items[i];
    NamedAttrVec *entries = ptr_map_get(&labels->by_op, op);
    const Attr *added = attr_dict(ctx, entries->items, entries->count), *old = op->attributes;
    for (uint32_t j = 0; old && j < old->count; j++)
      if (!dict_find(added, old->entries[j].name))
        VEC_PUSH(&ctx->scratch, entries, old->entries[j]);
    op->attributes = attr_dict(ctx, entries->items, entries->count);
  }
}

static void label_operands(Labels *labels, const Step *step) {
  Context *ctx = labels->unit->ctx;
  const Attr **verdicts = ARENA_ARRAY(&ctx->scratch, const Attr *, step->op->operand_count);
  for (uint32_t i = 0; i < step->op->operand_count; i++) {
    const Access *access = step_access(step, i);
    bool in_place = access && access->in_place && !(access->flags & ACCESS_RETURNS);
    verdicts[i] = attr_string(ctx, str(!access ? "none" : in_place ? "true" : "false"));
  }
  label(labels, step->op, str("__inplace_operands_attr__"),
        attr_array(ctx, verdicts, step->op->operand_count));
}

static void label_definition(Labels *labels, const Tensor *tensor, Str prefix) {
  const Value *value = tensor->value;
  Context *ctx = labels->unit->ctx;
  if (!value)
    return;
  Str name = str_format(&ctx->scratch, "%s: %s %u]", prefix.data, value->op ? "result" : "bbArg",
                        value->index);
  label(labels, value->op ? value->op : block_parent(value_block(value)), name, attr_unit(ctx));
}

static void label_use(Labels *labels, const Access *access, uint32_t number, const char *role) {
  Context *ctx = labels->unit->ctx;
  if (access && access->use)
    label(labels, access->step->op,
          str_format(&ctx->scratch, "C_%u[%s: %u]", number, role, use_index(access->use)),
          attr_unit(ctx));
}

static void label_conflict(Labels *labels, const Access *refused) {
  Arena *arena = &labels->unit->ctx->scratch;
  const Event *segment = refused->refused_segment;
  Program *program = labels->unit->program;
  if (segment->kind == EVENT_READ_ONLY) {
    label_definition(labels, segment->tensor,
                     str_format(arena, "W_%u[NOT-WRITABLE", program->annotated_read_only++));
    return;
  }
  uint32_t number = program->annotated_conflicts++;
  label_definition(labels, segment->tensor, str_format(arena, "C_%u[DEF", number));
  label_use(labels, refused->refused_write->access, number, "CONFL-WRITE");
  label_use(labels, segment->access, number, "READ");
}

static void label_function(Labels *labels) {
  const Unit *unit = labels->unit;
  Context *ctx = unit->ctx;
  const Function *function = unit->function;
  const Type *type = function->tensor_type;
  const Attr **same = ARENA_ARRAY(&ctx->scratch, const Attr *, type->results.count);
  for (uint32_t i = 0; i < type->results.count; i++)
    same[i] = attr_i64(ctx, result_same_as(&function->summary->results[i]));
  for (uint32_t i = 0; i < unit->returns.count; i++)
    if (unit->returns.items[i]->access_count)
      label(labels, unit->returns.items[i]->op, str("__equivalent_func_args__"),
            attr_array(ctx, same, type->results.count));

  static const char *const accesses[2][2] = {{"none", "write"}, {"read", "read-write"}};
  const Attr *old = op_property(function->op, "arg_attrs");
  const Attr **dicts = ARENA_ARRAY(&ctx->scratch, const Attr *, type->inputs.count);
  bool changed = false;
  for (uint32_t i = 0; i < type->inputs.count; i++) {
    dicts[i] = old ? old->items[i] : attr_dict(ctx, NULL, 0);
    if (!type_is_tensor_like(type->inputs.items[i]))
      continue;
    Fates fates = function->summary->arguments[i].fates;
    const char *access = accesses[(fates & FATE_READ) != 0][(fates & FATE_WRITTEN) != 0];
    dicts[i] = dict_with(ctx, dicts[i], str("bufferization.access"), attr_string(ctx, str(access)));
    changed = true;
  }
  if (changed)
    op_set_property(ctx, function->op, "arg_attrs", attr_array(ctx, dicts, type->inputs.count));
}

// The names of the members of each tensor's class, by value.
static PtrMap name_alias_sets(Unit *unit) {
  Context *ctx = unit->ctx;
  ValueNames names = name_values(ctx, &ctx->scratch, unit->root, false);
  PtrMap members = {0}, sets = {0}, by_value = {0};
  for (uint32_t i = unit->tensors.count; i-- > 0;) {
    const Tensor *tensor = unit->tensors.items[i];
    void **slot = ptr_map_slot(&ctx->scratch, &members, class_of(tensor));
    AttrVec *list = *slot = *slot ? *slot : ARENA_NEW(&ctx->scratch, AttrVec);
    if (!tensor->value)
      continue;
    Writer name = {.arena = &ctx->scratch};
    write_value_name(&name, &names, tensor->value);
    VEC_PUSH(&ctx->scratch, list, attr_string(ctx, writer_result(&name)));
  }
  for (uint32_t i = 0; i < unit->tensors.count; i++) {
    const Tensor *tensor = unit->tensors.items[i];
    const AttrVec *list = ptr_map_get(&members, class_of(tensor));
    void **set = ptr_map_slot(&ctx->scratch, &sets, list);
    *set = *set ? *set : (void *)attr_array(ctx, list->items, list->count);
    if (tensor->value)
      *ptr_map_slot(&ctx->scratch, &by_value, tensor->value) = *set;
  }
  return by_value;
}

static void add_alias_set(Context *ctx, AttrVec *list, const PtrMap *sets, const Value *value) {
  const Attr *set = ptr_map_get(sets, value);
  if (set)
    VEC_PUSH(&ctx->scratch, list, set);
}

static void label_alias_sets_of(Labels *labels, const PtrMap *sets, Op *op) {
  Context *ctx = labels->unit->ctx;
  AttrVec results = {0}, regions = {0};
  bool has_arguments = false;
  for (uint32_t i = 0; i < op->result_count; i++)
    add_alias_set(ctx, &results, sets, &op->results[i]);
  for (uint32_t i = 0; i < op->region_count; i++) {
    AttrVec blocks = {0};
    FOR_EACH_BLOCK (block, op->regions[i]) {
      AttrVec arguments = {0};
      for (uint32_t j = 0; j < block->arguments.count; j++)
        add_alias_set(ctx, &arguments, sets, block_argument(block, j));
      has_arguments |= arguments.count > 0;
      VEC_PUSH(&ctx->scratch, &blocks, attr_array(ctx, arguments.items, arguments.count));
    }
    VEC_PUSH(&ctx->scratch, &regions, attr_array(ctx, blocks.items, blocks.count));
  }
  if (results.count)
    label(labels, op, str("__opresult_alias_set_attr__"),
          attr_array(ctx, results.items, results.count));
  if (has_arguments)
    label(labels, op, str("__bbarg_alias_set_attr__"),
          attr_array(ctx, regions.items, regions.count));
}

void unit_annotate(Unit *unit) {
  Labels labels = {unit};
  for (uint32_t i = 0; i < unit->steps.count; i++)
    if (unit->steps.items[i]->access_count)
      label_operands(&labels, unit->steps.items[i]);
  for (uint32_t i = unit->accesses.count; unit->options->print_conflicts && i-- > 0;)
    if (unit->accesses.items[i]->refused_segment)
      label_conflict(&labels, unit->accesses.items[i]);
  if (unit->function && unit->function->bufferized)
    label_function(&labels);
  if (unit->options->dump_alias_sets) {
    PtrMap sets = name_alias_sets(unit);
    WALK_OPS (op, unit->ctx, unit->root)
      label_alias_sets_of(&labels, &sets, op);
  }
  set_labels(&labels);
}
