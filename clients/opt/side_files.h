// What bufd-opt gives beside the module: the table of statistics, and the files of --stats-json,
// --report and --depfile. A function that returns false has said what went wrong.
#ifndef BUFD_CLIENTS_OPT_SIDE_FILES_H
#define BUFD_CLIENTS_OPT_SIDE_FILES_H

#include "clients/opt/run.h"

// One whose path is NULL is not open.
typedef struct SideFiles {
  Output stats_json, report, depfile;
} SideFiles;

// Before the job, so that a bad path costs no compile.
bool side_files_open(SideFiles *files, Run *run);

// Writes the depfile if the job succeeded, and the others if it gave statistics, as it does over
// budget. Otherwise they stay as they were.
bool side_files_finish(SideFiles *files, Run *run, Verdict verdict);

// Ends those that are still open.
void side_files_discard(SideFiles *files);

#endif
