// What bufd knows of mlir-opt and of the tools that are built like it, without running one.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_UPSTREAM_H
#define BUFD_CLIENTS_COMMON_FALLBACK_UPSTREAM_H

#include "core/support/str.h"

// Whether mlir-opt 22 has a pass or a pipeline of that name, other than one for its own tests.
bool upstream_has_pass(Str name);

// Whether the pass goes wrong on planned buffers, as by taking two memrefs for different memory.
// docs/passes/plan-buffers.md has the reasons.
bool upstream_must_precede_planning(Str name);

typedef enum OptionForm { FORM_NONE, FORM_SWITCH, FORM_VALUE } OptionForm;

// How `help`, the text of a tool's --help-hidden, lists an option. A pass is no option.
OptionForm upstream_option_form(Str help, Str name);

#endif
