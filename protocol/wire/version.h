// Which bufd this is.
#ifndef BUFD_PROTOCOL_WIRE_VERSION_H
#define BUFD_PROTOCOL_WIRE_VERSION_H

#define BUFD_VERSION "0.1.0"

// Rises only when a client that follows docs/protocol.md would break.
enum { BUFD_PROTOCOL_VERSION = 1 };

// Sixteen hexadecimal digits: a hash of the daemon's object files, so it changes with the sources
// and with the way they are compiled. The Makefile defines it, in the client library.
extern const char bufd_build_id[];

#endif
