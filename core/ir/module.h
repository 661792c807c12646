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

#endif
