// --check for the stages of a fallback tool. bufd's own stages check themselves, as any job does.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_CHECK_H
#define BUFD_CLIENTS_COMMON_FALLBACK_CHECK_H

#include "clients/common/fallback/stage.h"

// Compares what the stage has made of one module with that module, in this process, and adds the
// findings to the stage's transcript. A module that bufd cannot read gets a warning, and passes.
Verdict stage_check(StageRun *run, Str before, Str after);

// If the transcript has a finding of the check, adds an error that names who ran the stage.
void stage_blame(StageRun *run);

#endif
