// Function boundaries: what a function does to its arguments, and how calls and returns use that.
#ifndef BUFD_CORE_BUFFERIZE_CALLS_H
#define BUFD_CORE_BUFFERIZE_CALLS_H

#include "core/bufferize/model.h"

// summary.c

// Starts from a function that touches nothing, or from what a declaration's attributes say.
Function *function_new(Program *program, Op *op);

// Adds what a decided unit does to its function's summary, and tells whether that changed it.
bool function_summarize(Unit *unit);

// A summary that holds for any body. Without `of_writes`, what it writes stays as it was.
void function_assume_worst(Function *function, bool of_writes);

// calls.c

void describe_argument(Unit *unit, Tensor *argument);
void describe_call(Unit *unit, Step *step);
void describe_return(Unit *unit, Step *step);

// Gives a function its buffer type, with results that any body can meet.
void function_declare_buffers(Program *program, Function *function);

// Whether the rewrite narrows the results to the types that the body returns.
bool function_infers_results(const Program *program, const Function *function);

const Type *call_result_type(Unit *unit, const Tensor *result);
void rewrite_call(Unit *unit, Step *step);

// After the body has been rewritten.
void rewrite_signature(Unit *unit);

#endif
