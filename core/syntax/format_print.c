// Prints an op as its format says.
#include "core/syntax/format.h"

#include "core/syntax/format_elements.h"

typedef struct Printing {
  Printer *printer;
  const Op *op;
  Span spans[ROLE_RESULT + 1][ALL_GROUPS + 1];
} Printing;

void print_mixed_list(Printer *printer, const char *brackets, const Op *op, Span values,
                      const Attr *statics) {
  Writer *out = printer_writer(printer);
  uint32_t used = 0;
  write_char(out, brackets[0]);
  for (uint32_t i = 0; statics && i < statics->count; i++) {
    if (i)
      write_text(out, ", ");
    if (statics->ints[i] == DYNAMIC && used < values.count)
      print_value(printer, op_operand(op, values.first + used++));
    else
      write_int(out, statics->ints[i]);
  }
  write_char(out, brackets[1]);
}

void print_int_list(Printer *printer, const Attr *array) {
  Writer *out = printer_writer(printer);
  write_char(out, '[');
  for (uint32_t i = 0; i < array->count; i++) {
    if (i)
      write_text(out, ", ");
    if (array->type->width == 1)
      write_text(out, array->ints[i] ? "true" : "false");
    else
      write_int(out, array->ints[i]);
  }
  write_char(out, ']');
}

static void print_bare(Printer *printer, const PropertyKind *kind, const Attr *value) {
  Str text = {0};
  if (kind->form == PROPERTY_ENUM)
    text = kind->keywords.items[value->value].name;
  else
    attr_is_dialect(value, kind->attr_name, &text);
  write_str(printer_writer(printer), text);
}

static void print_property(Printer *printer, const PropertyKind *kind, const Attr *value) {
  switch (kind->form) {
  case PROPERTY_UNIT:
    break;
  case PROPERTY_INTEGER:
  case PROPERTY_STRING:
    print_attr_without_type(printer, value);
    break;
  case PROPERTY_NAME:
    print_symbol_name(printer, value->text);
    break;
  case PROPERTY_INTS:
    print_int_list(printer, value);
    break;
  case PROPERTY_ENUM:
    print_bare(printer, kind, value);
    break;
  case PROPERTY_DIALECT_ENUM:
  case PROPERTY_FLAGS:
    print_text(printer, "<");
    print_bare(printer, kind, value);
    print_text(printer, ">");
    break;
  default:
    print_attr(printer, value);
  }
}

// The operands, results, regions or successors that a part stands for.
static Span span_of(const Printing *printing, const Part *part) {
  if (part->role <= ROLE_RESULT)
    return printing->spans[part->role][part->index];
  const Op *op = printing->op;
  uint32_t total = part->role == ROLE_REGION ? op->region_count : op->successor_count;
  return (Span){part->index, part->arity == ARITY_VARIADIC ? total - part->index : 1};
}

static const Type *type_in_group(const Printing *printing, const Part *group, uint32_t position) {
  uint32_t index = span_of(printing, group).first + position;
  return group->role == ROLE_OPERAND ? op_operand_type(printing->op, index)
                                     : printing->op->results[index].type;
}

static void print_group_types(const Printing *printing, const Part *group) {
  for (uint32_t i = 0; i < span_of(printing, group).count; i++) {
    if (i)
      print_text(printing->printer, ", ");
    print_type(printing->printer, type_in_group(printing, group, i));
  }
}

static void print_signature(const Printing *printing, const Part *inputs, const Part *results) {
  bool bracketed = span_of(printing, results).count != 1 ||
                   type_in_group(printing, results, 0)->kind == TYPE_FUNCTION;
  print_text(printing->printer, "(");
  print_group_types(printing, inputs);
  print_text(printing->printer, bracketed ? ") -> (" : ") -> ");
  print_group_types(printing, results);
  if (bracketed)
    print_text(printing->printer, ")");
}

static void print_regions_or_successors(const Printing *printing, const Part *part) {
  const Op *op = printing->op;
  Span span = span_of(printing, part);
  for (uint32_t i = span.first; i < span.first + span.count; i++) {
    if (i > span.first)
      print_text(printing->printer, ", ");
    if (part->role == ROLE_SUCCESSOR)
      print_successor(printing->printer, op->successors[i]);
    else
      print_region(printing->printer, op->regions[i],
                   op->info->row->terminator ? REGION_HIDE_BARE_TERMINATOR : REGION_PLAIN);
  }
}

static bool has_something_to_say(const Printing *printing, const Element *variable) {
  const Op *op = printing->op;
  const Part *part = variable->part;
  if (variable->kind == ELEMENT_MIXED) {
    const Attr *statics = dict_find(op->properties, variable->second->name);
    return statics && (statics->count || variable->second->arity == ARITY_OPTIONAL);
  }
  if (part->role == ROLE_PROPERTY) {
    const Attr *value = dict_find(op->properties, part->name);
    return value && value != part->fallback;
  }
  if (part->role == ROLE_REGION && part->arity != ARITY_VARIADIC)
    return op_body(op, part->index) != NULL;
  return span_of(printing, part).count ||
         (variable->kind == ELEMENT_SIGNATURE && span_of(printing, variable->second).count);
}

static void print_space_before(Printer *printer, const Element *element) {
  if (element->space_before)
    write_char(printer_writer(printer), ' ');
}

static void print_property_element(Printer *printer, const Op *op, const Element *element) {
  const Attr *value = dict_find(op->properties, element->part->name);
  if (!value)
    return;
  print_space_before(printer, element);
  if (element->kind == ELEMENT_FULL)
    print_attr(printer, value);
  else if (element->kind == ELEMENT_BARE)
    print_bare(printer, element->part->kind, value);
  else
    print_property(printer, element->part->kind, value);
}

static void print_element(const Printing *printing, const Format *format, const Element *element) {
  Printer *printer = printing->printer;
  const Op *op = printing->op;
  const Part *part = element->part;
  if (element->kind >= ELEMENT_PROPERTY && element->kind <= ELEMENT_FULL) {
    print_property_element(printer, op, element);
    return;
  }
  print_space_before(printer, element);
  switch (element->kind) {
  case ELEMENT_LITERAL:
    write_str(printer_writer(printer), element->text);
    break;
  case ELEMENT_OPERANDS:
    print_operands(printer, op, span_of(printing, part));
    break;
  case ELEMENT_TYPES:
    print_group_types(printing, part);
    break;
  case ELEMENT_SIGNATURE:
    print_signature(printing, part, element->second);
    break;
  case ELEMENT_MIXED:
    print_mixed_list(printer, "[]", op, span_of(printing, part),
                     dict_find(op->properties, element->second->name));
    break;
  case ELEMENT_REGION:
  case ELEMENT_SUCCESSOR:
    print_regions_or_successors(printing, part);
    break;
  case ELEMENT_ATTR_DICT:
    print_attr_dict(printer, op, format->elided.items);
    break;
  case ELEMENT_ATTR_DICT_KEYWORD:
    print_attr_dict_with_keyword(printer, op, format->elided.items);
    break;
  default:
    break;
  }
}

bool format_can_show(Context *ctx, const Op *op) {
  const Format *format = format_of(ctx, op->info);
  if (format->has_attr_dict)
    return true;
  for (uint32_t i = 0; op->properties && i < op->properties->count; i++) {
    const NamedAttr *entry = &op->properties->entries[i];
    bool is_shown = entry->value == op_info_property_default(op->info, entry->name);
    for (const char *const *name = format->elided.items; *name; name++)
      is_shown |= str_is(entry->name, *name);
    if (!is_shown)
      return false;
  }
  return !op->attributes;
}

void format_print(Printer *printer, const Op *op) {
  const Format *format = format_of(printer_context(printer), op->info);
  Printing printing = {printer, op};
  for (Role role = ROLE_OPERAND; role <= ROLE_RESULT; role++)
    op_group_spans(op, role, printing.spans[role]);
  printing.spans[ROLE_OPERAND][ALL_GROUPS].count = op->operand_count;
  printing.spans[ROLE_RESULT][ALL_GROUPS].count = op->result_count;
  for (uint32_t i = 0; i < format->elements.count; i++) {
    const Element *element = &format->elements.items[i];
    if (element->kind != ELEMENT_OPTIONAL)
      print_element(&printing, format, element);
    else if (!has_something_to_say(&printing, element + element->first_variable))
      i += element->length;
  }
}
