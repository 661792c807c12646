// The methods of the protocol. Adding one takes a function and a row.
#include "protocol/wire/version.h"
#include "server/log.h"
#include "server/loop.h"
#include "server/restrictions.h"

#include <fcntl.h>

typedef struct Call {
  Connection *connection;
  Server *server;
  const Request *request;
  Writer result; // Left empty by a method that answers later.
  RpcError error;
} Call;

static bool call_cancel(Call *call) {
  Str id;
  if (!request_read_cancel(&call->server->scratch, call->request, &id, &call->error))
    return false;
  Job *job = connection_find(call->connection, id);
  write_text(&call->result, job ? "{\"found\":true}" : "{\"found\":false}");
  if (job)
    connection_cancel(job, RPC_CANCELLED);
  return true;
}

static bool call_compile(Call *call) {
  const Request *request = call->request;
  Line *line = &call->connection->line;
  if (!admit_connection(call->connection))
    return true;
  if (!request->id.length) {
    // A notification gets no answer as a rule, but silence here would look like a hang.
    rpc_fail(&call->error, RPC_INVALID_REQUEST, "compile needs an id");
    connection_refuse(call->connection, request->id, &call->error);
    return true;
  }
  // A short line is checked now, so that a mistake does not wait in the queue.
  JobRequest compile;
  bool attached = false;
  if (!line->outline &&
      !request_read_compile(&call->server->scratch, request, &compile, &attached, &call->error))
    return false;

  Job *job = job_new(request->id, request->attached_bytes);
  if (!job)
    return rpc_out_of_memory(&call->error);
  job->line = line->data;
  job->line_bytes = line->length;
  line->data = NULL;
  call->connection->arriving = job;
  return true;
}

// Its params are ignored, so that a client of any release can ask what it is talking to. A token
// has been checked by the acceptor.
static bool call_hello(Call *call) {
  result_write_hello(&call->result, bufd_build_id, call->server->config->limits);
  return true;
}

static void measure_memory(Server *server) {
  DaemonStatus *status = &server->status;
  size_t resident = 0; // Stays 0 while there is no descriptor to spare.
  uv_rusage_t usage = {0};
  uv_resident_set_memory(&resident);
  uv_getrusage(&usage);
  status->resident_bytes = resident;
  status->peak_resident_bytes =
      usage.ru_maxrss * 1024 > resident ? usage.ru_maxrss * 1024 : resident;
  status->held_bytes = server->workers.memory.used;
  status->limit_bytes = server->workers.memory.limit;
}

static bool call_status(Call *call) {
  if (!request_read_no_params(call->request, &call->error))
    return false;
  Server *server = call->server;
  server->status.uptime_ms = uv_now(&server->loop) - server->started_ms;
  workers_count(&server->workers, &server->status.queued, &server->status.running);
  measure_memory(server);
  restrictions_read(0, &server->status.restrictions);
  server->status.lost_log_lines = log_lost_lines();
  const char *addresses[MOST_LISTENERS + 1] = {0};
  for (size_t i = 0; i < server->acceptor.listener_count; i++)
    addresses[i] = server->acceptor.listeners[i].address.text;
  result_write_status(&call->result, &server->status, addresses);
  return true;
}

static bool call_stop(Call *call) {
  if (!request_read_no_params(call->request, &call->error))
    return false;
  if (!call->connection->peer.is_owner)
    return rpc_fail(
        &call->error, RPC_DENIED,
        "only the daemon's own user or root may stop it, on a Unix socket or with SIGTERM");
  // The client takes the end of its stream to mean that the daemon has left. A second descriptor,
  // which only the exit closes, keeps that end from coming before the last line of the log.
  Connection *connection = call->connection;
  uv_os_fd_t socket = -1;
  if (!connection->awaits_exit && uv_fileno(&connection->handle, &socket) == 0)
    connection->awaits_exit = fcntl(socket, F_DUPFD_CLOEXEC, 0) >= 0;
  write_text(&call->result, "{}");
  server_drain(call->server, "stop");
  return true;
}

static const struct {
  const char *name;
  bool (*run)(Call *call);
} methods[] = {
    {"cancel", call_cancel}, {"compile", call_compile}, {"hello", call_hello},
    {"status", call_status}, {"stop", call_stop},
};

static bool run_method(Call *call) {
  Str name = call->request->method;
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    if (str_is(name, methods[i].name))
      return call->request->has_positional_params
                 ? rpc_fail(&call->error, RPC_INVALID_PARAMS,
                            "'params' must be an object, not a list")
                 : methods[i].run(call);
  Nearest nearest = {.word = {name.data, strnlen(name.data, 64)}};
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    nearest_offer(&nearest, methods[i].name);
  return rpc_fail(&call->error, RPC_UNKNOWN_METHOD, "unknown method '%.*s'; the nearest is '%s'",
                  STR_ARG(nearest.word), nearest.best);
}

void methods_dispatch(Connection *connection, const Request *request) {
  Server *server = connection->server;
  Call call = {connection, server, request, .result.arena = &server->scratch};
  bool succeeded = run_method(&call);
  if (!request->id.length)
    return;
  if (!succeeded)
    connection_refuse(connection, request->id, &call.error);
  else if (call.result.length)
    connection_send_result(connection, request->id, writer_result(&call.result));
}
