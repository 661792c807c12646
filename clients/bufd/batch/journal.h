// What a batch remembers, in its output folder, of the outputs that it has made.
//
// An entry is a digest of a job together with its output and its record, which is a file of its
// statistics and diagnostics. So an output is up to date only if both hold what that very job
// gave, and no order of writes, interrupt or loss of power can fool it.
#ifndef BUFD_CLIENTS_BUFD_BATCH_JOURNAL_H
#define BUFD_CLIENTS_BUFD_BATCH_JOURNAL_H

#include "clients/lib/bufd_client.h"
#include "core/support/table.h"

#define JOURNAL_FOLDER ".bufd-batch"

typedef struct Digest {
  uint64_t high, low;
} Digest;

// Covers all that bears on the output of `job` on a daemon of that build.
Digest digest_job(const BufdJob *job, const char *build);
Digest digest_add(Digest digest, Str bytes);
// Adds what a regular file holds. False if there is no such file to read.
bool digest_add_file(Digest *digest, Arena *arena, const char *path);

typedef struct Journal {
  const char *folder; // Others may keep files here while they run. The next batch removes them.
  int lock, file;
  StrMap entries; // As they were when it was opened.
} Journal;

// Makes the output folder if need be, and keeps other batches out of it until the process ends.
// Gives NULL, or what went wrong.
const char *journal_open(Journal *journal, Arena *arena, const char *output_folder);

// Any thread may call these. An entry that cannot be written costs only a compile next time.
bool journal_has(const Journal *journal, const char *name, Digest digest);
void journal_add(const Journal *journal, const char *name, Digest digest);

// Where the record of that output lies. A job that had nothing to say has none.
const char *journal_record_path(const Journal *journal, Arena *arena, const char *name);

// Makes the folders that lead to `path`. A failure shows when the path is used.
void make_parents(Arena *arena, const char *path);

#endif
