// The JSON-RPC errors of the protocol. Clients see every column, so rows never change.
#ifndef BUFD_PROTOCOL_WIRE_ERRORS_H
#define BUFD_PROTOCOL_WIRE_ERRORS_H

// Constant, code, reason, and whether a retry can help.
#define RPC_ERRORS(X)                                                                              \
  X(RPC_PARSE_ERROR, -32700, "parse-error", false)                                                 \
  X(RPC_INVALID_REQUEST, -32600, "invalid-request", false)                                         \
  X(RPC_UNKNOWN_METHOD, -32601, "unknown-method", false)                                           \
  X(RPC_INVALID_PARAMS, -32602, "invalid-params", false)                                           \
  X(RPC_LIMIT, -32001, "limit", false)                                                             \
  X(RPC_OVERLOADED, -32002, "overloaded", true)                                                    \
  X(RPC_DRAINING, -32003, "draining", true)                                                        \
  X(RPC_DENIED, -32010, "denied", false)                                                           \
  X(RPC_DEADLINE, -32005, "deadline", true)                                                        \
  X(RPC_CRASHED, -32006, "crashed", false)                                                         \
  X(RPC_CANCELLED, -32800, "cancelled", true)

typedef enum RpcCode {
  RPC_NO_ERROR = 0,
#define X(constant, code, reason, retry) constant = (code),
  RPC_ERRORS(X)
#undef X
} RpcCode;

#endif
