#include "core/buffers/hooks.h"
#include "core/dialects/buffer_models.h"
#include "core/dialects/dialects.h"
#include "core/dialects/shaped.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/syntax/format.h"

// MLIR checks nothing here, but no copy could implement any other clone.
static void verify_clone(Context *ctx, const Op *op) {
  check_compatible(ctx, op, op_operand_type(op, 0), op->results->type);
}

static void verify_alloc_tensor(Context *ctx, const Op *op) {
  if (op_named_operand(op, "copy"))
    REQUIRE(ctx, op, !op_named_operand(op, "dynamic_sizes"),
            "takes its sizes from 'copy', so it cannot have dynamic sizes too");
  else
    check_dynamic_sizes(ctx, op);
}

// The text gives no result types: there is a condition for each retained buffer.
static void complete_dealloc(Context *ctx, OpState *state) {
  int64_t retained = state->group_sizes.count ? VEC_LAST(&state->group_sizes) : 0;
  while (state->results.count < retained)
    state_add_result(state, type_integer(ctx, 1));
}

static void verify_dealloc(Context *ctx, const Op *op) {
  REQUIRE(ctx, op,
          op_operand_group(op, "memrefs").count == op_operand_group(op, "conditions").count,
          "needs one condition for each buffer");
  REQUIRE(ctx, op, op_operand_group(op, "retained").count == op->result_count,
          "needs one result for each retained buffer");
}

static void verify_materialize(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *dest = op_operand_type(op, 1);
  check_compatible(ctx, op, source, dest);
  REQUIRE(ctx, op, source->rank == dest->rank, "needs a source and a destination of one rank");
  if (type_is_memref(dest)) {
    REQUIRE(ctx, op, op->result_count == 0, "has no result when its destination is a memref");
    REQUIRE(ctx, op, op_property(op, "writable"), "needs 'writable' on a memref destination");
  } else {
    REQUIRE(ctx, op, op->result_count == 1 && op->results[0].type == dest,
            "needs a result of its destination's type");
    REQUIRE(ctx, op, !op_property(op, "restrict") && !op_property(op, "writable"),
            "takes 'restrict' and 'writable' only on a memref destination");
  }
}

static bool belong_together(Context *ctx, Loc loc, const Type *tensor, const Type *buffer) {
  static const bufd_hooks no_hooks;
  if (!type_is_tensor(tensor) && type_paired_buffer(ctx, tensor) == buffer)
    return true;
  for (bufd_place place = 0; place <= BUFD_PLACE_CONSTANT; place++)
    if (hooks_convert(ctx, loc, tensor, NULL, place, &no_hooks).type == buffer)
      return true;
  return false;
}

static void verify_conversion(Context *ctx, const Op *op) {
  const Type *from = op_operand_type(op, 0), *to = op->results[0].type;
  if (from->kind == TYPE_DIALECT || to->kind == TYPE_DIALECT) {
    const Type *tensor = type_is_buffer(to) ? from : to, *buffer = type_is_buffer(to) ? to : from;
    REQUIRE(ctx, op, belong_together(ctx, op->loc, tensor, buffer),
            "needs types that belong together, but '%s' does not become '%s'",
            type_text(ctx, tensor), type_text(ctx, buffer));
    return;
  }
  check_same_element(ctx, op, from, to);
  REQUIRE(ctx, op, type_same_shape(from, to), "needs one shape in '%s' and '%s'",
          type_text(ctx, from), type_text(ctx, to));
}

// %value flags attr-dict : type to type. Up to MLIR 19 the memref type stood alone.
static void parse_conversion(Parser *parser, OpState *state) {
  Context *ctx = parser_context(parser);
  OperandName operand = parse_operand(parser);
  for (const char *const *flag = state->info->row->details; *flag; flag++)
    if (parser_accept(parser, *flag))
      state_set(state, *flag, attr_unit(ctx));
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  const Type *from = parse_type(parser), *to = NULL;
  if (type_is_memref(from) && !parser_at(parser, "to")) {
    const Type *buffer = from, *tensor = type_tensor(ctx, from->rank, from->shape, from->element);
    bool gives_tensor = str_is(state->info->name, "bufferization.to_tensor");
    from = gives_tensor ? buffer : tensor;
    to = gives_tensor ? tensor : buffer;
  } else {
    parser_expect(parser, "to");
    to = parse_type(parser);
  }
  state_add_operand(state, resolve_operand(parser, operand, from));
  state_add_result(state, to);
}

static void print_conversion(Printer *printer, const Op *op) {
  const char *const *flags = op->info->row->details;
  print_text(printer, " ");
  print_value(printer, op_operand(op, 0));
  for (const char *const *flag = flags; *flag; flag++) {
    if (op_property(op, *flag)) {
      print_text(printer, " ");
      print_text(printer, *flag);
    }
  }
  print_attr_dict(printer, op, flags);
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
  print_text(printer, " to ");
  print_type(printer, op->results[0].type);
}

// Ops on a writable tensor may come to work in the buffer itself.
static void refine_to_tensor(Context *ctx, const Op *op, Marks *operands) {
  (void)ctx;
  operands[0] |= op_property(op, "writable") ? MARK_WRITE : 0;
}

// Into a tensor, it may yet turn out to be in place.
static void refine_materialize(Context *ctx, const Op *op, Marks *operands) {
  (void)ctx;
  operands[0] |= op->result_count ? 0 : MARK_COPIED;
}

static const char *const to_buffer_flags[] = {"read_only", NULL};
static const char *const to_tensor_flags[] = {"restrict", "writable", NULL};

// alloc_tensor and dealloc_tensor are not OP_PURE: each stands for an allocation or a release, so
// it must be neither merged nor dropped.
static const OpRow rows[] = {
    {"bufferization.alloc_tensor", .traits = OP_STATED_MEMORY,
     .operands = "dynamic_sizes:index*, copy:=result?, size_hint:index?",
     .results = "result:ranked_tensor", .properties = "memory_space:any?",
     .format = "( $dynamic_sizes ) (? copy ( $copy ) )? (? size_hint ~ = ~ $size_hint )? "
               "attr-dict : type($result)",
     .verify = verify_alloc_tensor, .buffers = &alloc_tensor_buffers, .sizes = "dynamic_sizes",
     .simplify = bufferization_simplify_alloc_tensor},
    {"bufferization.clone", .operands = "input:memref copied",
     .results = "output:memref alloc write",
     .format = "$input attr-dict : type($input) to type($output)", .traits = OP_PURE,
     .verify = verify_clone, .simplify = absorb_casts},
    {"bufferization.dealloc", .operands = "memrefs:memref* free, conditions:i1*, retained:memref*",
     .results = "updatedConditions:i1*",
     .format = "(? _ ( $memrefs : type($memrefs) ) if _ ( $conditions ) )? "
               "(? retain _ ( $retained : type($retained) ) )? attr-dict",
     .traits = OP_PURE, .verify = verify_dealloc, .complete = complete_dealloc},
    {"bufferization.dealloc_tensor", .operands = "tensor:tensor free", .traits = OP_STATED_MEMORY,
     .format = "$tensor attr-dict : type($tensor)", .buffers = &dealloc_tensor_buffers},
    {"bufferization.materialize_in_destination",
     .operands = "source:tensor, dest:tensor|memref overwrite init", .results = "result:tensor?",
     .properties = "restrict:unit, writable:unit",
     .format = "$source in (? restrict $restrict )? (? writable $writable )? $dest attr-dict : "
               "signature($operands,$results)",
     .traits = OP_PURE, .verify = verify_materialize, .refine_effects = refine_materialize,
     .buffers = &materialize_in_destination_buffers},
    {"bufferization.to_buffer", .operands = "tensor:tensor_like", .results = "buffer:buffer",
     .properties = "read_only:unit", .traits = OP_PURE, .verify = verify_conversion,
     .parse = parse_conversion, .print = print_conversion, .buffers = &to_buffer_buffers,
     .details = to_buffer_flags},
    {"bufferization.to_tensor", .operands = "buffer:buffer read exposed",
     .results = "result:tensor_like", .properties = "restrict:unit, writable:unit",
     .traits = OP_PURE, .verify = verify_conversion, .parse = parse_conversion,
     .print = print_conversion, .buffers = &to_tensor_buffers, .details = to_tensor_flags,
     .refine_effects = refine_to_tensor, .simplify = bufferization_simplify_to_tensor},
};

static const OldName old_names[] = {{"bufferization.to_memref", "bufferization.to_buffer"}};

const Dialect bufferization_dialect = {"bufferization", rows, COUNT_OF(rows), old_names,
                                       COUNT_OF(old_names)};
