// Who runs which pass of a pipeline: bufd, or the fallback tool. docs/fallback.md has the rules.
//
// A stage is a longest run of steps that have one runner. The first step only reads the input, and
// the last only prints, so that they too have a runner, and join the stage beside them.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_PLAN_H
#define BUFD_CLIENTS_COMMON_FALLBACK_PLAN_H

#include "clients/common/command.h"

typedef enum Claim {
  CLAIM_BUFD,
  CLAIM_TOOL,
  CLAIM_EITHER,   // The tool runs it if it runs the step before or after.
  CLAIM_LOWERING, // The tool runs it only if that saves a stage.
} Claim;

typedef struct Step {
  WrittenPass pass; // It has no name if the step only reads, measures or prints.
  Claim claim;
  bool by_tool;
  bool measures;      // Statistics and explanations are of the module at the end of its stage.
  const char *remark; // Why the tool runs a pass that bufd has, or NULL.
} Step;

typedef struct Plan {
  Arena *arena;
  VEC(Step) steps;
} Plan;

// Steps from `first` up to `end`.
typedef struct Stage {
  uint32_t first, end;
  bool by_tool, measures;
  WrittenPasses passes;
} Stage;

// Gives NULL, or why the command cannot run. It checks the options of bufd's passes.
const char *plan_make(Plan *plan, Arena *arena, const Command *command, const JobRequest *request);

bool plan_uses_tool(const Plan *plan);
Stage plan_stage_at(const Plan *plan, uint32_t first);

// Gives a step to the tool, which may take its neighbours along.
void plan_hand_over(Plan *plan, uint32_t step);

#endif
