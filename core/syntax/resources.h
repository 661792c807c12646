// Printing the {-# ... #-} section.
#ifndef BUFD_CORE_SYNTAX_RESOURCES_H
#define BUFD_CORE_SYNTAX_RESOURCES_H

#include "core/ir/module.h"
#include "core/syntax/aliases.h"

// Leaves out builtin blobs that nothing in `mentioned` refers to, entries of more than `bytes`, and
// the section if it is empty.
void write_resources(Writer *out, const Module *module, const Aliases *mentioned, Bound bytes);

#endif
