// The state of the loop thread, shared by the files that run on it. No other thread touches it.
//
// A connection is closed at once, from anywhere, but freed only when libuv and its last job have
// let go of it, which is never during a call that was given the connection.
#ifndef BUFD_SERVER_LOOP_H
#define BUFD_SERVER_LOOP_H

#include "protocol/wire/frame.h"
#include "protocol/wire/request.h"
#include "protocol/wire/status.h"
#include "server/acceptor.h"
#include "server/peer.h"
#include "server/workers.h"

typedef struct Server Server;

typedef struct Connection {
  union {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_pipe_t pipe;
    uv_tcp_t tcp; // If the peer says so.
  };
  Peer peer;
  Server *server;
  LIST_ENTRY(Connection) link;
  size_t references; // One for the stream, and one for each job.
  bool closed;
  bool awaits_exit; // It has asked the daemon to stop.
  bool has_sent_job;

  // While it is past the limit on connections: when its time is over. Otherwise 0.
  uint64_t excess_until_ms;
  TAILQ_ENTRY(Connection) excess_link;

  Line line;
  size_t attached_left;  // Raw bytes that are due before the next line.
  Job *arriving;         // Whose they are. NULL if they are to be dropped.
  size_t arriving_bytes; // Taken from the daemon's memory for the unfinished request.
  uint64_t last_read_ms;
  bool input_ended;
  bool throttled; // Nothing is read until the client has read its replies.
  char *backlog;  // What had been read by then. From malloc.
  size_t backlog_bytes;

  JobList jobs; // Accepted and not yet answered.
  void *jobs_by_id;
  size_t job_count;
  size_t request_bytes; // Of all its jobs that have not been freed.
  ClientQueues queues;

  size_t unsent_bytes;
  size_t reply_bytes; // The memory of those unsent packets that count against no job.
  uint64_t next_probe_ms;
  uint64_t last_sent_ms; // When a write last ended, or the first unsent one began.
} Connection;

struct Server {
  const ServerConfig *config;
  uv_loop_t loop;
  Acceptor acceptor;
  Listener agent;
  uv_async_t wakeup; // The workers have put something in their outbox.
  uv_timer_t idle_timer, watchdog_timer;
  uv_signal_t signals[3];
  Workers workers;

  LIST_HEAD(, Connection) connections; // The open ones.
  TAILQ_HEAD(, Connection) excess;     // Those of them that are past the limit, oldest first.
  size_t excess_count;
  size_t unanswered_jobs, unsent_bytes;
  uint64_t isolate_until_ms; // Until then, every job runs in a process of its own.
  bool has_starter;
  Restrictions starter; // Those of the client that started the daemon.
  DaemonStatus status;  // `draining` and the counts are kept here as they change.
  uint64_t started_ms;
  bool ended;

  // For one message at a time.
  Guard guard;
  ChunkPool pool;
  Arena scratch;
  char read_buffer[SHORT_LINE_BYTES];
};

// server.c

// Stops listening and takes no more jobs. The daemon leaves when all are answered. `reason` is
// for the log.
void server_drain(Server *server, const char *reason);
// Called when a connection, a job or a write has ended, to see whether it is time to leave.
void server_check_exit(Server *server);
// Runs `body`, which may use the scratch arena. Returns false if that ran out.
bool server_guarded(Server *server, void (*body)(void *), void *data);
// `visit` may close the connection that it is given.
void for_each_connection(Server *server, void (*visit)(Connection *));

// connection.c

// Takes the socket of a peer that has been let in: the acceptor has checked its user or its token.
// `received` is what the acceptor has already read.
void connection_open(Server *server, int socket, const Peer *peer, Str received);
// Cancels its jobs, and drops what is unsent.
void connection_close(Connection *connection);
// Reads no more. The connection closes when its jobs are answered.
void connection_end_input(Connection *connection);

// As server_guarded. If the arena runs out, the connection closes.
void connection_guarded(Connection *connection, void (*body)(void *), void *data);

// Takes the packet.
void connection_send(Connection *connection, Packet *packet);
// Sends the error for a request that will not be queued, and logs it.
void connection_refuse(Connection *connection, Str id, const RpcError *error);
void connection_send_result(Connection *connection, Str id, Str result);
void connection_send_progress(Connection *connection, Str id, const char *stage);
void connection_send_draining(Connection *connection);

// Takes a job whose input is complete, with the connection's `arriving_bytes`.
void connection_submit(Connection *connection, Job *job);
// Sends the response that a job's outcome calls for.
void connection_answer(Job *job);
// NULL if no job with that id awaits its response.
Job *connection_find(Connection *connection, Str id);
// `code` is RPC_CANCELLED, RPC_DRAINING, RPC_DEADLINE, or RPC_LIMIT for the limit on time.
void connection_cancel(Job *job, RpcCode code);
void connection_cancel_all(Connection *connection, RpcCode code);

// admission.c

// Count a connection in and out. One that is past the limit stays for a while, so that `status` and
// `stop` work on a full daemon.
void admission_add(Connection *connection);
void admission_remove(Connection *connection);
// For when a connection brings a job, or its time past the limit is over. If there is still no room
// for it, it is refused and closed, and this returns false.
bool admit_connection(Connection *connection);

// If these two return false, they have set the error.
bool admit_job(Connection *connection, Priority priority, RpcError *error);
// Raises `arriving_bytes` to `bytes`.
bool admit_bytes(Connection *connection, size_t bytes, RpcError *error);

// watchdog.c

// Checks deadlines and stalls at short intervals, for as long as any connection has work under way.
void watchdog_start(Server *server);

// input.c

void input_start(Connection *connection, Str received);
// Called when a write has ended, to read on if the connection was throttled.
void input_resume(Connection *connection);
// Refuses the unfinished request, and reads no more.
void input_abandon(Connection *connection, const RpcError *error);
// Frees what has arrived of an unfinished request.
void input_clear(Connection *connection);

// methods.c

// Answers a valid request or, for a job, sets `arriving`. Runs under connection_guarded.
void methods_dispatch(Connection *connection, const Request *request);

#endif
