#include "core/passes/plan/allocations.h"

static bool has_properties_of(const Op *op, const Op *other) {
  for (uint32_t i = 0; other->properties && i < other->properties->count; i++) {
    NamedAttr entry = other->properties->entries[i];
    if (!str_is(entry.name, "alignment") && dict_find(op->properties, entry.name) != entry.value)
      return false;
  }
  return true;
}

bool allocations_are_alike(const Op *a, const Op *b) {
  bool alike = a->info == b->info && a->attributes == b->attributes &&
               a->operand_count == b->operand_count && a->results->type == b->results->type &&
               has_properties_of(a, b) && has_properties_of(b, a);
  for (uint32_t i = 0; alike && i < a->operand_count; i++)
    alike = op_operand(a, i) == op_operand(b, i);
  return alike;
}

void raise_alignment(Context *ctx, Op *allocation, const Op *other) {
  if (asked_alignment(other) > asked_alignment(allocation))
    op_set_property(ctx, allocation, "alignment", op_property(other, "alignment"));
}
