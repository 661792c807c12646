// What a file holds: a root op and the blobs that its attributes refer to.
#ifndef BUFD_CORE_IR_MODULE_H
#define BUFD_CORE_IR_MODULE_H

#include "core/ir/op.h"

// One entry of the {-# ... #-} section. The strings are borrowed from the input.
typedef struct Resource {
  bool external; // Under external_resources rather than dialect_resources.
  Str group;     // The dialect or the external owner.
  Str key;
  Str value; // As MLIR text: a string with its quotes and escapes, true or false.
} Resource;

typedef struct Module {
  Op *root;
  VEC(Resource) resources;

  // NULL, or a dictionary of the aliases that the text of unregistered dialects refers to. Each
  // name starts with '#', or with '!' if the value is an ATTR_TYPE that stands for its type.
  const Attr *aliases;
} Module;

// Whether the hexadecimal digits of a blob start with four bytes that are a power of two, or zero.
bool blob_has_alignment(Str digits);

// The root for a file's ops, which are in the one block of `top`: their only builtin.module, or a
// new one at `loc` around them.
Op *module_root_of(Context *ctx, Region *top, Loc loc);

#endif
