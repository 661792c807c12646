// What a stage has said, held until it is known whether the stage counts.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_TRANSCRIPT_H
#define BUFD_CLIENTS_COMMON_FALLBACK_TRANSCRIPT_H

#include "clients/common/driver.h"

// A finding, or else a piece of the log.
typedef struct Entry {
  const Finding *finding;
  Str log;
  uint32_t passes_begun;
} Entry;

// Initialise with `arena`.
typedef struct Transcript {
  Arena *arena;
  VEC(Entry) entries;
  uint32_t passes_begun; // By bufd, on the module at hand. Each finding gets it.
} Transcript;

// These copy what they are given.
void transcript_add_finding(Transcript *transcript, const Finding *finding);
void transcript_add_log(Transcript *transcript, Str piece);

// Adds a tool's standard error: MLIR's diagnostics as findings, and the rest as log. The tool knows
// the user's file as `known_as`, and the user as `name`.
void transcript_read(Transcript *transcript, Str errors, Str known_as, Str name);

bool transcript_has_error(const Transcript *transcript);

// Does --verify-diagnostics for the request on the transcript's findings, and gives the receiver
// the mismatches. Tells whether there were none.
bool transcript_meets_expectations(const Transcript *transcript, const JobRequest *request,
                                   const Receiver *receiver);

#endif
