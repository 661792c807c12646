// Tells systemd the daemon's state, as sd_notify(3) describes, without linking libsystemd.
#ifndef BUFD_SERVER_NOTIFY_H
#define BUFD_SERVER_NOTIFY_H

// `state` is "READY=1" or the like. Without $NOTIFY_SOCKET it does nothing; a failure is logged.
void notify_service_manager(const char *state);

#endif
