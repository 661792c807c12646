// The linalg dialect's rows. structured.h defines the notation of their loops.
#include "core/dialects/buffer_models.h"
#include "core/dialects/dialects.h"
#include "core/dialects/linalg/structured.h"
#include "core/dialects/simplifiers.h"

#define INIT " read write init"
#define ARRAY ":ranked_tensor|ranked_memref"
#define CAST "cast:#linalg.type_fn(cast_signed|cast_unsigned)?"

#define STRUCTURED(op, ...) STRUCTURED_WITH(op, 0, __VA_ARGS__)
#define STRUCTURED_WITH(op, more_traits, ...)                                                      \
  .name = "linalg." op,                                                                            \
  .traits = OP_PURE | OP_STRUCTURED | OP_SINGLE_BLOCK | OP_ANY_LAYOUT | (more_traits),             \
  .flow = FLOW_PAYLOAD, .terminator = "linalg.yield", .buffers = &linalg_structured_buffers,       \
  .simplify = linalg_simplify_structured, .refine_effects = linalg_refine_effects,                 \
  .filler = linalg_filler, .details = &(const StructuredOp) {                                      \
    __VA_ARGS__                                                                                    \
  }

#define INS_OUTS                                                                                   \
  .operands = "inputs:any* read, outputs:shaped*" INIT,                                            \
  .results = "result_tensors:ranked_tensor*", .regions = "region"

#define NAMED_SYNTAX INS_OUTS, .parse = linalg_parse_named, .print = linalg_print_named
#define NAMED(op, ...) STRUCTURED(op, __VA_ARGS__), NAMED_SYNTAX, .complete = linalg_complete_named

#define POINTWISE(op, fn)                                                                          \
  { NAMED(op, LOOPS_POINTWISE, NULL, PAYLOAD_APPLY, FN_##fn), .verify = linalg_verify_structured }

#define FIXED(op, form, loops)                                                                     \
  { NAMED(op, LOOPS_NOTATION, loops, PAYLOAD_##form), .verify = linalg_verify_structured }

#define CONTRACTION(op, loops)                                                                     \
  {                                                                                                \
    NAMED(op, LOOPS_NOTATION, loops, PAYLOAD_PRODUCT),                                             \
        .verify = linalg_verify_structured, .verify_regions = linalg_verify_sum_of_products        \
  }

#define WINDOWED(op, ...)                                                                          \
  {                                                                                                \
    NAMED(op, LOOPS_NOTATION, __VA_ARGS__),                                                        \
        .properties = "strides:elements?, dilations:elements?", .verify = linalg_verify_windowed   \
  }
#define CONV(op, loops) WINDOWED(op, loops, PAYLOAD_PRODUCT)
#define CONV_Q(op, loops) WINDOWED(op, loops, PAYLOAD_QUANTIZED)
#define POOL(op, fn, loops) WINDOWED("pooling_" op, loops, PAYLOAD_POOL, FN_##fn)

#define NWC "nwcW: n[wW]c W nwc"
#define NCW "ncwW: nc[wW] W ncw"
#define NHWC "nhwcHW: n[hH][wW]c HW nhwc"
#define NCHW "nchwHW: nc[hH][wW] HW nchw"
#define NDHWC "ndhwcDHW: n[dD][hH][wW]c DHW ndhwc"

#define MATMUL(op, loops)                                                                          \
  {                                                                                                \
    STRUCTURED(op, LOOPS_NOTATION, loops, PAYLOAD_PRODUCT), INS_OUTS,                              \
        .properties = "indexing_maps:array<map>?, " CAST, .parse = linalg_parse_with_maps,         \
        .print = linalg_print_with_maps, .complete = linalg_complete_matmul,                       \
        .verify = linalg_verify_matmul, .verify_regions = linalg_verify_sum_of_products            \
  }

#define PRIMITIVE_SYNTAX .parse = linalg_parse_primitive, .print = linalg_print_primitive
#define REARRANGEMENT(op, loops)                                                                   \
  STRUCTURED(op, loops, NULL, PAYLOAD_FORWARD), PRIMITIVE_SYNTAX,                                  \
      .operands = "input" ARRAY " read, init" ARRAY INIT, .results = "result:tensor*",             \
      .regions = "region", .complete = linalg_complete_named

#define TILES "outer_dims_perm:ints64?, inner_dims_pos:ints64, static_inner_tiles:ints64"
#define TILES_FORMAT                                                                               \
  "(? outer_dims_perm = $outer_dims_perm )? inner_dims_pos = $inner_dims_pos "                     \
  "inner_tiles = mixed($inner_tiles,$static_inner_tiles) into $dest attr-dict "                    \
  ": type($source) -> type($dest)"

// These have no form on buffers.
#define WINOGRAD(stage, input, check)                                                              \
  {                                                                                                \
    "linalg.winograd_" stage "_transform",                                                         \
        .operands = input ":ranked_tensor read, output:ranked_tensor" INIT,                        \
        .results = "result:ranked_tensor", .properties = "fmr:enum32(F_2_3|F_4_3|F_2_5)",          \
        .format = "attr-dict fmr ( $fmr ) ins ( $" input " : type($" input ") ) "                  \
                  "outs ( $output : type($output) ) -> type($result)",                             \
        .traits = OP_PURE | OP_KERNEL, .verify = (check)                                           \
  }

#define OLD_MATMUL(op, loops)                                                                      \
  {                                                                                                \
    NAMED(op, LOOPS_NOTATION, loops, PAYLOAD_PRODUCT), .properties = CAST,                         \
                                                       .upgrade = linalg_upgrade_transposed_matmul \
  }

#define OLD_ELEMWISE(op, default_function)                                                         \
  {                                                                                                \
    STRUCTURED(op, LOOPS_POINTWISE, NULL, PAYLOAD_CONVERTED, default_function), NAMED_SYNTAX,      \
        .properties = "fun:any?, " CAST, .complete = linalg_complete_elemwise,                     \
        .upgrade = linalg_upgrade_elemwise                                                         \
  }

static const OpRow rows[] = {
    {STRUCTURED_WITH("generic", OP_OUTLINE_NODE, LOOPS_LISTED), INS_OUTS,
     .properties = "indexing_maps:array<map>, "
                   "iterator_types:array<#linalg.iterator_type(parallel|reduction)>, "
                   "doc:string?, library_call:string?",
     .parse = linalg_parse_generic, .print = linalg_print_generic,
     .name_argument = linalg_name_argument, .verify = linalg_verify_structured},
    {"linalg.yield", .operands = "values:any* yield",
     .format = "(? $values )? attr-dict (? : type($values) )?",
     .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE, .verify = linalg_verify_yield},
    {"linalg.index", .results = "result:index", .properties = "dim:i64",
     .format = "$dim attr-dict : type($result)", .traits = OP_PURE, .verify = linalg_verify_index},

    {STRUCTURED("map", LOOPS_POINTWISE), PRIMITIVE_SYNTAX,
     .operands = "inputs" ARRAY "* read, init" ARRAY INIT, .results = "result:tensor*",
     .regions = "mapper", .result_name = "mapped", .name_argument = linalg_name_argument,
     .upgrade = linalg_upgrade_map, .verify = linalg_verify_map},
    {STRUCTURED("reduce", LOOPS_REDUCE), PRIMITIVE_SYNTAX,
     .operands = "inputs" ARRAY "* equal read, inits" ARRAY "*" INIT, .results = "results:tensor*",
     .properties = "dimensions:ints64", .regions = "combiner", .result_name = "reduced",
     .name_argument = linalg_name_argument, .verify = linalg_verify_reduce},
    {REARRANGEMENT("transpose", LOOPS_TRANSPOSE), .properties = "permutation:ints64",
     .result_name = "transposed", .verify = linalg_verify_transpose},
    {REARRANGEMENT("broadcast", LOOPS_BROADCAST), .properties = "dimensions:ints64",
     .result_name = "broadcasted", .verify = linalg_verify_broadcast},

    {NAMED("copy", LOOPS_POINTWISE, NULL, PAYLOAD_COPY), .properties = CAST,
     .verify = linalg_verify_structured},
    {NAMED("fill", LOOPS_POINTWISE, NULL, PAYLOAD_COPY), .verify = linalg_verify_fill},
    FIXED("fill_rng_2d", RANDOM, "mn: _ _ _ mn"),

    {STRUCTURED("elementwise", LOOPS_POINTWISE, NULL, PAYLOAD_APPLY), INS_OUTS,
     .properties = "kind:#linalg.elementwise_kind(exp|log|abs|ceil|floor|negf|reciprocal|round|"
                   "sqrt|rsqrt|square|tanh|erf|add|sub|mul|div|div_unsigned|max_signed|min_signed|"
                   "max_unsigned|min_unsigned|powf|select), indexing_maps:array<map>",
     .parse = linalg_parse_elementwise, .print = linalg_print_elementwise,
     .complete = linalg_complete_elementwise, .verify = linalg_verify_structured},
    POINTWISE("exp", exp),
    POINTWISE("log", log),
    POINTWISE("abs", abs),
    POINTWISE("ceil", ceil),
    POINTWISE("floor", floor),
    POINTWISE("negf", negf),
    POINTWISE("reciprocal", reciprocal),
    POINTWISE("round", round),
    POINTWISE("sqrt", sqrt),
    POINTWISE("rsqrt", rsqrt),
    POINTWISE("square", square),
    POINTWISE("tanh", tanh),
    POINTWISE("erf", erf),
    POINTWISE("add", add),
    POINTWISE("sub", sub),
    POINTWISE("mul", mul),
    POINTWISE("div", div),
    POINTWISE("div_unsigned", div_unsigned),
    POINTWISE("max", max_signed),
    POINTWISE("min", min_signed),
    POINTWISE("powf", powf),
    POINTWISE("select", select),

    {STRUCTURED("contract", LOOPS_CONTRACT, NULL, PAYLOAD_PRODUCT), INS_OUTS,
     .properties = "indexing_maps:array<map>, " CAST, .parse = linalg_parse_with_maps,
     .print = linalg_print_with_maps, .complete = linalg_complete_named,
     .verify = linalg_verify_contract, .verify_regions = linalg_verify_sum_of_products},
    MATMUL("matmul", "mnk: mk kn mn"),
    MATMUL("batch_matmul", "bmnk: bmk bkn bmn"),
    MATMUL("batch_reduce_matmul", "bmnk: bmk bkn mn"),
    FIXED("quantized_matmul", QUANTIZED, "mnk: mk kn _ _ mn"),
    FIXED("quantized_batch_matmul", QUANTIZED, "bmnk: bmk bkn _ _ bmn"),
    CONTRACTION("mmt4d", "MNKmnk: MKmk NKnk MNmn"),
    CONTRACTION("batch_mmt4d", "bMNKmnk: bMKmk bNKnk bMNmn"),
    CONTRACTION("matvec", "mk: mk k m"),
    CONTRACTION("vecmat", "nk: k kn n"),
    CONTRACTION("batch_matvec", "bmk: bmk bk bm"),
    CONTRACTION("batch_vecmat", "bnk: bk bkn bn"),
    CONTRACTION("dot", "k: k k _"),

    // n is the batch, g the group, c the channel, f the filter and m the channel multiplier. d, h
    // and w run over the output, and D, H and W over the window.
    FIXED("conv_1d", PRODUCT, "wW: [wW] W w"),
    FIXED("conv_2d", PRODUCT, "hwHW: [hH][wW] HW hw"),
    FIXED("conv_3d", PRODUCT, "dhwDHW: [dD][hH][wW] DHW dhw"),
    CONV("conv_1d_nwc_wcf", "nwfWc: n[wW]c Wcf nwf"),
    CONV("conv_1d_ncw_fcw", "nfwcW: nc[wW] fcW nfw"),
    CONV("conv_2d_nhwc_hwcf", "nhwfHWc: n[hH][wW]c HWcf nhwf"),
    CONV("conv_2d_nhwc_fhwc", "nhwfHWc: n[hH][wW]c fHWc nhwf"),
    CONV("conv_2d_nchw_fchw", "nfhwcHW: nc[hH][wW] fcHW nfhw"),
    CONV("conv_2d_ngchw_fgchw", "ngfhwcHW: ngc[hH][wW] fgcHW ngfhw"),
    CONV("conv_2d_ngchw_gfchw", "ngfhwcHW: ngc[hH][wW] gfcHW ngfhw"),
    CONV("conv_2d_nhwgc_gfhwc", "nhwgfHWc: n[hH][wW]gc gfHWc nhwgf"),
    CONV("conv_3d_ndhwc_dhwcf", "ndhwfDHWc: n[dD][hH][wW]c DHWcf ndhwf"),
    CONV("conv_3d_ncdhw_fcdhw", "nfdhwcDHW: nc[dD][hH][wW] fcDHW nfdhw"),
    CONV_Q("conv_2d_nhwc_hwcf_q", "nhwfHWc: n[hH][wW]c HWcf _ _ nhwf"),
    CONV_Q("conv_2d_nhwc_fhwc_q", "nhwfHWc: n[hH][wW]c fHWc _ _ nhwf"),
    CONV_Q("conv_2d_nchw_fchw_q", "nfhwcHW: nc[hH][wW] fcHW _ _ nfhw"),
    CONV_Q("conv_2d_ngchw_gfchw_q", "ngfhwcHW: ngc[hH][wW] gfcHW _ _ ngfhw"),
    CONV_Q("conv_2d_nhwgc_gfhwc_q", "nhwgfHWc: n[hH][wW]gc gfHWc _ _ nhwgf"),
    CONV_Q("conv_3d_ndhwc_dhwcf_q", "ndhwfDHWc: n[dD][hH][wW]c DHWcf _ _ ndhwf"),
    CONV("depthwise_conv_1d_nwc_wc", "nwcW: n[wW]c Wc nwc"),
    CONV("depthwise_conv_1d_ncw_cw", "nwcW: nc[wW] cW ncw"),
    CONV("depthwise_conv_1d_nwc_wcm", "nwcmW: n[wW]c Wcm nwcm"),
    CONV("depthwise_conv_2d_nhwc_hwc", "nhwcHW: n[hH][wW]c HWc nhwc"),
    CONV("depthwise_conv_2d_nchw_chw", "nhwcHW: nc[hH][wW] cHW nchw"),
    CONV("depthwise_conv_2d_nhwc_hwcm", "nhwcmHW: n[hH][wW]c HWcm nhwcm"),
    CONV("depthwise_conv_3d_ndhwc_dhwc", "ndhwDHWc: n[dD][hH][wW]c DHWc ndhwc"),
    CONV("depthwise_conv_3d_ncdhw_cdhw", "ndhwDHWc: nc[dD][hH][wW] cDHW ncdhw"),
    CONV("depthwise_conv_3d_ndhwc_dhwcm", "ndhwmDHWc: n[dD][hH][wW]c DHWcm ndhwcm"),
    CONV_Q("depthwise_conv_2d_nhwc_hwc_q", "nhwcHW: n[hH][wW]c HWc _ _ nhwc"),
    CONV_Q("depthwise_conv_2d_nhwc_hwcm_q", "nhwcmHW: n[hH][wW]c HWcm _ _ nhwcm"),

    POOL("nwc_sum", add, NWC),
    POOL("nwc_max", max_signed, NWC),
    POOL("nwc_min", min_signed, NWC),
    POOL("nwc_max_unsigned", max_unsigned, NWC),
    POOL("nwc_min_unsigned", min_unsigned, NWC),
    POOL("ncw_sum", add, NCW),
    POOL("ncw_max", max_signed, NCW),
    POOL("nhwc_sum", add, NHWC),
    POOL("nhwc_max", max_signed, NHWC),
    POOL("nhwc_min", min_signed, NHWC),
    POOL("nhwc_max_unsigned", max_unsigned, NHWC),
    POOL("nhwc_min_unsigned", min_unsigned, NHWC),
    POOL("nchw_sum", add, NCHW),
    POOL("nchw_max", max_signed, NCHW),
    POOL("ndhwc_sum", add, NDHWC),
    POOL("ndhwc_max", max_signed, NDHWC),
    POOL("ndhwc_min", min_signed, NDHWC),

    {"linalg.softmax", .operands = "input:shaped read, output" ARRAY INIT,
     .results = "result:ranked_tensor*", .properties = "dimension:i64",
     .format = "attr-dict dimension ( $dimension ) ins ( $input : type($input) ) "
               "outs ( $output : type($output) ) (? -> type($result) )?",
     .traits = OP_PURE | OP_KERNEL, .verify = linalg_verify_softmax,
     .buffers = &linalg_softmax_buffers},
    WINOGRAD("filter", "filter", linalg_verify_winograd_filter),
    WINOGRAD("input", "input", linalg_verify_winograd_input),
    WINOGRAD("output", "value", linalg_verify_winograd_output),
    {"linalg.pack",
     .operands = "source:ranked_tensor read, dest:ranked_tensor" INIT
                 ", padding_value:any?, inner_tiles:index*",
     .results = "result:=dest", .properties = TILES,
     .format =
         "$source (? padding_value ( $padding_value : type($padding_value) ) )? " TILES_FORMAT,
     .traits = OP_PURE | OP_MAY_TRAP | OP_KERNEL, .result_name = "pack",
     .verify = linalg_verify_pack, .buffers = &linalg_pack_buffers},
    {"linalg.unpack",
     .operands = "source:ranked_tensor read, dest:ranked_tensor" INIT ", inner_tiles:index*",
     .results = "result:=dest", .properties = TILES, .format = "$source " TILES_FORMAT,
     .traits = OP_PURE | OP_MAY_TRAP | OP_KERNEL, .result_name = "unpack",
     .verify = linalg_verify_unpack, .buffers = &linalg_unpack_buffers},

    // Ops of MLIR 19 to 21. They are read, and become others as they are created.
    OLD_MATMUL("matmul_transpose_a", "mnk: km kn mn"),
    OLD_MATMUL("matmul_transpose_b", "mnk: mk nk mn"),
    OLD_MATMUL("batch_matmul_transpose_a", "bmnk: bkm bkn bmn"),
    OLD_MATMUL("batch_matmul_transpose_b", "bmnk: bmk bnk bmn"),
    OLD_ELEMWISE("elemwise_unary", FN_exp),
    OLD_ELEMWISE("elemwise_binary", FN_add),
};

const Dialect linalg_dialect = {.name = "linalg", .rows = rows, .row_count = COUNT_OF(rows)};
