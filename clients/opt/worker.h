// Bazel's persistent worker protocol, in JSON. docs/build-systems.md describes it.
#ifndef BUFD_CLIENTS_OPT_WORKER_H
#define BUFD_CLIENTS_OPT_WORKER_H

#include <stdbool.h>
#include <stddef.h>

// Answers the requests on standard input until it ends. `arguments` go before those of each
// request. False, with a complaint, if the input was not in the protocol.
bool worker_serve(const char *const *arguments, size_t count);

#endif
