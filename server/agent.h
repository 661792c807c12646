// Tells a load balancer how the daemon is doing, in the words of HAProxy's agent-check: whoever
// connects gets one line. Nothing is read, so no token is asked for.
#ifndef BUFD_SERVER_AGENT_H
#define BUFD_SERVER_AGENT_H

#include "server/listener.h"
#include "server/server.h"

// With no address in the configuration, these do nothing. In either case, listener_close follows.

// Opens the socket, before there is a loop. Says on standard error why it fails.
bool agent_open(Listener *agent, const ServerConfig *config);
// The loop's data is the Server. Returns 0 or a libuv error.
int agent_start(Listener *agent, uv_loop_t *loop);

#endif
