// Whether there is room for one more connection, job or byte of a request.
#include "server/loop.h"

static bool is_below(const Server *server, Limit limit, size_t count, RpcError *error) {
  size_t maximum = server->config->limits[limit];
  if (count >= maximum)
    *error = rpc_limit_error(limit, maximum);
  return count < maximum;
}

bool admit_connection(const Server *server, RpcError *error) {
  return is_below(server, LIMIT_CONNECTIONS, server->status.connections, error);
}

bool admit_job(Connection *connection, Priority priority, RpcError *error) {
  Server *server = connection->server;
  if (server->status.draining)
    return rpc_fail(error, RPC_DRAINING, "the daemon is stopping, and takes no more jobs");
  return is_below(server, LIMIT_CONNECTION_JOBS, connection->job_count, error) &&
         is_below(server, LIMIT_QUEUED_JOBS, workers_queued(&server->workers, priority), error);
}

bool admit_bytes(Connection *connection, size_t bytes, RpcError *error) {
  Memory *memory = &connection->server->workers.memory;
  size_t more = bytes - connection->arriving_bytes;
  if (!memory_take(memory, MEMORY_FOR_REQUEST, more, connection->request_bytes + bytes)) {
    *error = memory_refusal(memory, MEMORY_FOR_REQUEST, bytes);
    return false;
  }
  connection->arriving_bytes = bytes;
  return true;
}
