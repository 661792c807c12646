// What a program may have. docs/testing.md says what each feature stands for.
#ifndef BUFD_TESTS_DIFFERENTIAL_GENERATOR_FEATURES_H
#define BUFD_TESTS_DIFFERENTIAL_GENERATOR_FEATURES_H

#include "tests/differential/generate.h"

// The constant, the name, how often it is drawn, and what it needs.
#define FEATURES(X)                                                                                \
  X(TENSORS, "tensors", 8, 0)                                                                      \
  X(BUFFERS, "buffers", 6, 0)                                                                      \
  X(COPIES, "copies", 6, 0)                                                                        \
  X(WIDE, "wide", 4, 0)                                                                            \
  X(MIXTURES, "mixtures", 6, 0)                                                                    \
  X(OWNERSHIP, "ownership", 5, 0)                                                                  \
  X(NESTS, "nests", 4, 0)                                                                          \
  X(NESTED_GLOBALS, "nested-globals", 4, HAS(NESTS))                                               \
  X(LOST_GLOBALS, "lost-globals", 2, HAS(NESTS) | HAS(NESTED_GLOBALS))                             \
  X(CALLEES, "callees", 8, HAS(BUFFERS))                                                           \
  X(PUBLIC, "public", 6, HAS(BUFFERS) | HAS(CALLEES))                                              \
  X(INDIRECT, "indirect", 4, HAS(BUFFERS) | HAS(CALLEES))                                          \
  X(PUBLIC_VIEWS, "public-views", 1, HAS(BUFFERS))                                                 \
  X(BOXES, "boxes", 12, HAS(BUFFERS))                                                              \
  X(GLOBALS, "globals", 6, HAS(BUFFERS))                                                           \
  X(FREES, "frees", 8, HAS(BUFFERS))                                                               \
  X(SOME_FREES, "some-frees", 3, HAS(BUFFERS) | HAS(FREES))                                        \
  X(ALL_FREES, "all-frees", 3, HAS(BUFFERS) | HAS(FREES))                                          \
  X(REALLOC, "realloc", 4, HAS(BUFFERS))                                                           \
  X(COPY_ON_WRITE, "copy-on-write", 3, HAS(BUFFERS))                                               \
  X(SHIFTS, "shifts", 5, HAS(BUFFERS))                                                             \
  X(ACCESSES, "accesses", 4, HAS(BUFFERS))                                                         \
  X(ADDRESSES, "addresses", 4, HAS(BUFFERS))                                                       \
  X(EXTERNALS, "externals", 7, 0)                                                                  \
  X(DMA, "dma", 6, HAS(BUFFERS))                                                                   \
  X(ASYNC, "async", 6, HAS(BUFFERS))                                                               \
  X(OMP, "omp", 3, HAS(BUFFERS))                                                                   \
  X(GPU, "gpu", 3, HAS(BUFFERS))                                                                   \
  X(PARALLEL, "parallel", 6, 0)                                                                    \
  X(ZERO_STRIDES, "zero-strides", 3, 0)                                                            \
  X(CONVERSIONS, "conversions", 10, HAS(BUFFERS) | HAS(TENSORS))                                   \
  X(DEALLOC_TENSOR, "dealloc-tensor", 3, HAS(TENSORS))                                             \
  X(UNRANKED_RESHAPES, "unranked", 2, HAS(TENSORS))                                                \
  X(NESTED_INDEX, "nested-index", 1, HAS(TENSORS))                                                 \
  X(PAYLOAD_WRITES, "payload-writes", 2, HAS(TENSORS))                                             \
  X(HANDED_ON, "handed-on", 3, HAS(TENSORS))                                                       \
  X(LAYOUTS, "layouts", 4, HAS(TENSORS))                                                           \
  X(DESTINATIONS, "destinations", 2, HAS(TENSORS))                                                 \
  X(IN_PLACE, "in-place", 5, HAS(TENSORS))                                                         \
  X(CROWDS, "crowds", 1, HAS(TENSORS))                                                             \
  X(PAD_EFFECTS, "pad-effects", 2, HAS(TENSORS))                                                   \
  X(LAYERS, "layers", 3, HAS(TENSORS))                                                             \
  X(GATHER, "gather", 3, HAS(TENSORS))                                                             \
  X(BITCAST, "bitcast", 1, HAS(TENSORS))                                                           \
  X(POISON, "poison", 1, HAS(TENSORS))                                                             \
  X(TENSOR_SELECT, "tensor-select", 2, HAS(TENSORS))                                               \
  X(INDEX_CAST, "index-cast", 1, HAS(TENSORS))

#define X(constant, name, weight, needs) POSITION_OF_##constant,
enum { FEATURES(X) FEATURE_COUNT };
#undef X

#define HAS(constant) ((Features)1 << POSITION_OF_##constant)

// A program on buffers alone, dense in copies. One with an odd seed frees its own.
Str generate_copies(Arena *arena, uint64_t seed);

// A program on tensors, with very many slices, arms or carried values.
Str generate_wide(Arena *arena, uint64_t seed);

// A program in which conversions mix freely with loops, branches and calls.
Str generate_mixture(Arena *arena, uint64_t seed);

// A program that frees, stores and replaces buffers with no regard for who owns them.
Str generate_ownership(Arena *arena, uint64_t seed);

// A program that moves buffers between boxes, boxes of boxes and globals, across many calls.
Str generate_nests(Arena *arena, uint64_t seed, Features features);

#endif
