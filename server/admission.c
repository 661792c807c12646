// Whether there is room for one more connection, job or byte of a request.
#include "server/loop.h"
#include "server/restrictions.h"

enum { MOST_EXCESS_CONNECTIONS = 64 };

static bool is_below(const Server *server, Limit limit, size_t count, RpcError *error) {
  size_t maximum = server->config->limits[limit];
  if (count >= maximum)
    *error = rpc_limit_error(limit, maximum);
  return count < maximum;
}

static bool has_room_for_connection(const Server *server) {
  return server->status.connections < server->config->limits[LIMIT_CONNECTIONS];
}

// The error is sent at once unless the client has left replies unread, so there is no need to wait.
static void refuse_connection(Connection *connection) {
  RpcError error =
      rpc_limit_error(LIMIT_CONNECTIONS, connection->server->config->limits[LIMIT_CONNECTIONS]);
  connection_refuse(connection, (Str){0}, &error);
  connection_close(connection);
}

void admission_add(Connection *connection) {
  Server *server = connection->server;
  if (has_room_for_connection(server)) {
    server->status.connections++;
    return;
  }
  // The oldest makes way, so that idle connections cannot keep out a `status`.
  if (server->excess_count == MOST_EXCESS_CONNECTIONS)
    refuse_connection(TAILQ_FIRST(&server->excess));
  connection->excess_until_ms = uv_now(&server->loop) + server->config->hello_seconds * 1000;
  TAILQ_INSERT_TAIL(&server->excess, connection, excess_link);
  server->excess_count++;
}

void admission_remove(Connection *connection) {
  Server *server = connection->server;
  if (connection->excess_until_ms) {
    TAILQ_REMOVE(&server->excess, connection, excess_link);
    server->excess_count--;
  } else {
    server->status.connections--;
  }
  connection->excess_until_ms = 0;
}

bool admit_connection(Connection *connection) {
  if (!connection->excess_until_ms)
    return true;
  if (!has_room_for_connection(connection->server)) {
    refuse_connection(connection);
    return false;
  }
  admission_remove(connection);
  admission_add(connection);
  return true;
}

static bool is_freer_than_starter(const Connection *connection) {
  const Server *server = connection->server;
  Restrictions client;
  return server->has_starter && connection->peer.pid &&
         restrictions_read(connection->peer.pid, &client) &&
         restrictions_are_looser(&client, &server->starter);
}

bool admit_job(Connection *connection, Priority priority, RpcError *error) {
  Server *server = connection->server;
  // The client then starts a daemon anew, as after any drain.
  if (!connection->has_sent_job && is_freer_than_starter(connection))
    server_drain(server, "restricted");
  connection->has_sent_job = true;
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
