// Running one stage of a plan. Stages meet in generic form with all locations, which both sides can
// read whatever ops it holds, and which keeps diagnostics pointing into the user's file.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_STAGE_H
#define BUFD_CLIENTS_COMMON_FALLBACK_STAGE_H

#include "clients/common/fallback/plan.h"
#include "clients/common/fallback/transcript.h"

// Stands between the parts of split input as they go from stage to stage.
#define PART_MARKER "// --bufd-part--"

// Fill in the first group; the rest starts as zero.
typedef struct StageRun {
  Driver *driver;
  const JobRequest *request; // Of the whole job.
  Stage stage;
  Str input;
  bool is_last;
  bool follows_tool;   // The tool has read or made the module.
  bool explains_early; // It explains its copies, for a later stage that measures.

  Transcript transcript;
  Str output, stats;
  Str printed; // What the tool's passes have put on its standard output.
} StageRun;

// The tool is the only runner, so it can check expectations itself.
static inline bool stage_is_tool_alone(const StageRun *run) {
  return run->stage.by_tool && run->stage.first == 0 && run->is_last;
}

Verdict stage_run(StageRun *run);

// Whether generic text has an op for which bufd has no syntax.
bool text_has_unknown_op(Arena *arena, Str text);

#endif
