// The ops of the vector dialect.
#include "core/dialects/buffer_models.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/dialects/simplifiers.h"
#include "core/dialects/vector/vector.h"

static void verify_print(Context *ctx, const Op *op) {
  bool ends_line =
      op_property(op, "punctuation") == attr_dialect(ctx, "vector.punctuation", str("newline"));
  REQUIRE(ctx, op, !op_property(op, "stringLiteral") || (op->operand_count == 0 && ends_line),
          "takes no value and no punctuation with a string");
}

#define KIND                                                                                       \
  "kind:#vector.kind(add|mul|minui|minsi|minnumf|maxui|maxsi|maxnumf|and|or|xor|minimumf|"         \
  "maximumf)"

#define CAST(name, check)                                                                          \
  {                                                                                                \
    "vector." name, .operands = "source:vector", .results = "result:vector",                       \
                    .format = "$source attr-dict : type($source) to type($result)",                \
                    .traits = OP_PURE, .verify = (check)                                           \
  }

#define ACCESS (OP_PURE | OP_MAY_TRAP)

#define MASKED_LOAD(name, check)                                                                   \
  {                                                                                                \
    "vector." name,                                                                                \
        .operands = "base:ranked_memref read, indices:index*, mask:vector<i1>, pass_thru:vector",  \
        .results = "result:vector", .properties = "alignment:i64?",                                \
        .format =                                                                                  \
            "$base [ $indices ] , $mask , $pass_thru attr-dict : type($base) , type($mask) , "     \
            "type($pass_thru) into type($result)",                                                 \
        .traits = ACCESS, .verify = (check)                                                        \
  }

#define MASKED_STORE(name, check)                                                                  \
  {                                                                                                \
    "vector." name,                                                                                \
        .operands =                                                                                \
            "base:ranked_memref write, indices:index*, mask:vector<i1>, valueToStore:vector",      \
        .properties = "alignment:i64?",                                                            \
        .format =                                                                                  \
            "$base [ $indices ] , $mask , $valueToStore attr-dict : type($base) , type($mask) , "  \
            "type($valueToStore)",                                                                 \
        .traits = ACCESS, .verify = (check)                                                        \
  }

static const OpRow rows[] = {
    // Arithmetic
    {"vector.contract", .operands = "lhs:vector, rhs:vector, acc:any", .results = "result:=acc",
     .properties =
         "indexing_maps:array<map>, "
         "iterator_types:array<#vector.iterator_type(parallel|reduction)>, " KIND "=<add>",
     .traits = OP_PURE, .verify = vector_verify_contract, .parse = vector_parse_contract,
     .print = vector_print_contract},
    {"vector.fma", .operands = "lhs:vector<float>, rhs:=lhs, acc:=lhs", .results = "result:=lhs",
     .format = "$lhs , $rhs , $acc attr-dict : type($lhs)", .traits = OP_PURE | OP_ELEMENTWISE},
    {"vector.multi_reduction", .operands = "source:vector, acc:=dest", .results = "dest:any",
     .properties = KIND ", reduction_dims:ints64",
     .format = "$kind , $source , $acc attr-dict $reduction_dims : type($source) to type($dest)",
     .traits = OP_PURE, .verify = vector_verify_multi_reduction},
    {"vector.outerproduct", .operands = "lhs:vector, rhs:any, acc:=result?",
     .results = "result:vector", .properties = KIND "=<add>", .traits = OP_PURE,
     .verify = vector_verify_outerproduct, .parse = vector_parse_outerproduct,
     .print = vector_print_outerproduct},
    {"vector.reduction", .operands = "vector:vector, acc:=dest?", .results = "dest:any",
     .properties = KIND ", " FASTMATH_PROPERTY,
     .format = "$kind , $vector (? , $acc )?" FASTMATH_FORMAT
               "attr-dict : type($vector) into type($dest)",
     .traits = OP_PURE, .verify = vector_verify_reduction},
    {"vector.scan", .operands = "source:vector, initial_value:vector",
     .results = "dest:=source, accumulated_value:=initial_value",
     .properties = KIND ", reduction_dim:i64, inclusive:bool",
     .format = "$kind , $source , $initial_value attr-dict : type($source) , type($initial_value)",
     .traits = OP_PURE, .verify = vector_verify_scan, RESULT_NAMES("dest", "accumulated_value")},
    {"vector.step", .results = "result:vector<index>", .format = "attr-dict : type($result)",
     .traits = OP_PURE, .verify = vector_verify_step},
    {"vector.vscale", .results = "res:index", .format = "attr-dict", .traits = OP_PURE,
     .result_name = "vscale"},

    // Shapes and elements
    CAST("bitcast", vector_verify_bitcast),
    CAST("shape_cast", vector_verify_shape_cast),
    {"vector.broadcast", .operands = "source:any", .results = "vector:vector",
     .format = "$source attr-dict : type($source) to type($vector)", .traits = OP_PURE,
     .verify = vector_verify_broadcast},
    {"vector.deinterleave", .operands = "source:vector", .results = "res1:vector, res2:=res1",
     .format = "$source attr-dict : type($source) -> type($res1)", .traits = OP_PURE,
     .verify = vector_verify_deinterleave, RESULT_NAMES("res1", "res2")},
    {"vector.extract", .operands = "source:vector, dynamic_position:index*",
     .results = "result:any", .properties = "static_position:ints64",
     .format = "$source ~ mixed($dynamic_position,$static_position) attr-dict : type($result) from "
               "type($source)",
     .traits = OP_PURE, .verify = vector_verify_extract},
    {"vector.extract_strided_slice", .operands = "source:vector", .results = "result:vector",
     .properties = "offsets:array<i64>, sizes:array<i64>, strides:array<i64>",
     .format = "$source attr-dict : type($source) to type($result)", .traits = OP_PURE,
     .verify = vector_verify_extract_strided_slice},
    {"vector.from_elements", .operands = "elements:element(dest)*", .results = "dest:vector",
     .format = "$elements attr-dict : type($dest)", .traits = OP_PURE,
     .verify = vector_verify_from_elements},
    {"vector.insert", .operands = "valueToStore:any, dest:vector, dynamic_position:index*",
     .results = "result:=dest", .properties = "static_position:ints64",
     .format = "$valueToStore , $dest _ mixed($dynamic_position,$static_position) attr-dict : "
               "type($valueToStore) into type($dest)",
     .traits = OP_PURE, .verify = vector_verify_insert},
    {"vector.insert_strided_slice", .operands = "valueToStore:vector, dest:vector",
     .results = "result:=dest", .properties = "offsets:array<i64>, strides:array<i64>",
     .format = "$valueToStore , $dest attr-dict : type($valueToStore) into type($dest)",
     .traits = OP_PURE, .verify = vector_verify_insert_strided_slice},
    {"vector.interleave", .operands = "lhs:vector, rhs:=lhs", .results = "result:vector",
     .format = "$lhs , $rhs attr-dict : type($lhs) -> type($result)", .traits = OP_PURE,
     .verify = vector_verify_interleave},
    {"vector.scalable.extract", .operands = "source:vector", .results = "result:vector",
     .properties = "pos:i64",
     .format = "$source [ $pos ] attr-dict : type($result) from type($source)", .traits = OP_PURE,
     .verify = vector_verify_scalable_extract},
    {"vector.scalable.insert", .operands = "valueToStore:vector, dest:vector",
     .results = "result:=dest", .properties = "pos:i64",
     .format = "$valueToStore , $dest [ $pos ] attr-dict : type($valueToStore) into type($dest)",
     .traits = OP_PURE, .verify = vector_verify_scalable_insert},
    {"vector.shuffle", .operands = "v1:vector, v2:vector", .results = "vector:vector",
     .properties = "mask:ints64", .format = "$v1 , $v2 $mask attr-dict : type($v1) , type($v2)",
     .traits = OP_PURE, .verify = vector_verify_shuffle, .complete = vector_complete_shuffle},
    {"vector.to_elements", .operands = "source:vector", .results = "elements:element(source)*",
     .traits = OP_PURE, .verify = vector_verify_to_elements, .parse = vector_parse_to_elements,
     .print = vector_print_to_elements},
    {"vector.transpose", .operands = "vector:vector", .results = "result:vector",
     .properties = "permutation:ints64",
     .format = "$vector , $permutation attr-dict : type($vector) to type($result)",
     .traits = OP_PURE, .verify = vector_verify_transpose},

    // Memory
    MASKED_LOAD("expandload", vector_verify_compressed_access),
    MASKED_LOAD("maskedload", vector_verify_masked_access),
    MASKED_STORE("compressstore", vector_verify_compressed_access),
    MASKED_STORE("maskedstore", vector_verify_masked_access),
    {"vector.gather",
     .operands = "base:ranked_memref|ranked_tensor read, offsets:index*, "
                 "indices:vector<anyint|index>, mask:vector<i1>, pass_thru:vector",
     .results = "result:vector", .properties = "alignment:i64?",
     .format = "$base [ $offsets ] [ $indices ] , $mask , $pass_thru attr-dict : type($base) , "
               "type($indices) , type($mask) , type($pass_thru) into type($result)",
     .traits = ACCESS, .verify = vector_verify_indexed_access, .buffers = &vector_read_buffers},
    {"vector.scatter",
     .operands = "base:ranked_memref|ranked_tensor write init, offsets:index*, "
                 "indices:vector<anyint|index>, mask:vector<i1>, valueToStore:vector",
     .results = "result:ranked_tensor?", .properties = "alignment:i64?",
     .format = "$base [ $offsets ] [ $indices ] , $mask , $valueToStore attr-dict : type($base) , "
               "type($indices) , type($mask) , type($valueToStore) (? -> type($result) )?",
     .traits = ACCESS, .verify = vector_verify_indexed_access, .buffers = &vector_scatter_buffers},
    {"vector.load", .operands = "base:ranked_memref read, indices:index*",
     .results = "result:vector", .properties = "nontemporal:bool?, alignment:i64?",
     .format = "$base [ $indices ] attr-dict : type($base) , type($result)", .traits = ACCESS,
     .verify = vector_verify_plain_access, .parse = format_parse,
     .print = vector_print_plain_access, .simplify = absorb_casts},
    {"vector.store", .operands = "valueToStore:vector, base:ranked_memref write, indices:index*",
     .properties = "nontemporal:bool?, alignment:i64?",
     .format = "$valueToStore , $base [ $indices ] attr-dict : type($base) , type($valueToStore)",
     .traits = ACCESS, .verify = vector_verify_plain_access, .parse = format_parse,
     .print = vector_print_plain_access, .simplify = absorb_casts},
    {"vector.transfer_read",
     .operands = "base:ranked_memref|ranked_tensor read, indices:index*, padding:element(base), "
                 "mask:vector<i1>?",
     .results = "vector:vector", .properties = "permutation_map:map, in_bounds:array<bool>",
     .traits = ACCESS, .verify = vector_verify_transfer_read, .parse = vector_parse_transfer_read,
     .print = vector_print_transfer, .buffers = &vector_read_buffers, .simplify = absorb_casts},
    {"vector.transfer_write",
     .operands = "valueToStore:vector, base:ranked_memref|ranked_tensor write init, "
                 "indices:index*, mask:vector<i1>?",
     .results = "result:ranked_tensor?", .properties = "permutation_map:map, in_bounds:array<bool>",
     .traits = ACCESS, .verify = vector_verify_transfer_write, .parse = vector_parse_transfer_write,
     .print = vector_print_transfer, .buffers = &vector_transfer_write_buffers,
     .simplify = absorb_casts},
    {"vector.type_cast", .operands = "memref:static_memref viewed",
     .results = "result:ranked_memref",
     .format = "$memref attr-dict : type($memref) to type($result)", .traits = OP_PURE,
     .verify = vector_verify_type_cast},

    // Masks
    {"vector.constant_mask", .results = "result:vector<i1>", .properties = "mask_dim_sizes:ints64",
     .format = "$mask_dim_sizes attr-dict : type($result)", .traits = OP_PURE,
     .verify = vector_verify_constant_mask},
    {"vector.create_mask", .operands = "operands:index*", .results = "result:vector<i1>",
     .format = "$operands attr-dict : type($result)", .traits = OP_PURE,
     .verify = vector_verify_create_mask},
    {"vector.mask", .operands = "mask:vector<i1>, passthru:any?", .results = "results:any*",
     .regions = "maskRegion", .traits = OP_PURE | OP_MAY_TRAP | OP_SINGLE_BLOCK | OP_SEALED,
     .flow = FLOW_ONCE, .terminator = "vector.yield", .verify_regions = vector_verify_mask,
     .parse = vector_parse_mask, .print = vector_print_mask, .buffers = &control_flow_buffers},
    {"vector.yield", RETURN_LIKE("operands"), .buffers = &vector_yield_buffers},

    {"vector.print", .traits = OP_STATED_MEMORY, .operands = "source:vector|anyint|index|float?",
     .properties =
         "punctuation:#vector.punctuation(no_punctuation|newline|comma|open|close)=<newline>, "
         "stringLiteral:string?",
     .format = "(? $source : type($source) )? (? str $stringLiteral )? "
               "(? punctuation $punctuation )? attr-dict",
     .verify = verify_print},

    // Only read
    {"vector.extractelement", .operands = "source:vector, position:int|index?",
     .results = "result:element(source)",
     .format = "$source [ (? $position : type($position) )? ] attr-dict : type($source)",
     .upgrade = vector_upgrade_extractelement},
    {"vector.insertelement", .operands = "source:element(dest), dest:vector, position:int|index?",
     .results = "result:=dest",
     .format = "$source , $dest [ (? $position : type($position) )? ] attr-dict : type($dest)",
     .upgrade = vector_upgrade_insertelement},
    {"vector.splat", .operands = "input:element(aggregate)", .results = "aggregate:vector",
     .format = "$input attr-dict : type($aggregate)", .upgrade = vector_upgrade_splat},
};

const Dialect vector_dialect = {.name = "vector", .rows = rows, .row_count = COUNT_OF(rows)};
