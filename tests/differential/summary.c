#include "tests/differential/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static FailureGroup *group_of(Summary *summary, Str symptom, Str pass) {
  for (uint32_t i = 0; i < summary->groups.count; i++) {
    FailureGroup *group = &summary->groups.items[i];
    if (str_equal(group->symptom, symptom) && str_equal(group->pass, pass))
      return group;
  }
  VEC_PUSH(summary->arena, &summary->groups,
           (FailureGroup){str_copy(summary->arena, symptom), str_copy(summary->arena, pass),
                          .shared = ~(Features)0});
  return &VEC_LAST(&summary->groups);
}

void summary_add(Summary *summary, Arena *scratch, const Setup *setup, const Trial *trial,
                 Str source, Features features) {
  summary->runs++;
  summary->refusals += trial->verdict == VERDICT_REFUSED;
  summary->twins += trial->twins;
  for (uint32_t i = 0; i < trial->expected.numbers.count; i++)
    summary->compared += trial->expected.numbers.items[i].defined;
  summary->allocations += trial->actual.allocations;
  summary->proven_peaks += trial->has_proven_peak;
  summary->leaks += trial->actual.leaks;
  if (trial->actual.peak_bytes > summary->peak_bytes)
    summary->peak_bytes = trial->actual.peak_bytes;
  if (!trial_failed(trial))
    return;

  summary->failures++;
  Str symptom = trial_symptom(scratch, trial);
  FailureGroup *group = group_of(summary, symptom, blamed_pass(scratch, setup));
  group->shared &= features;
  if (group->count++ && group->smallest.program.length <= setup->program.length)
    return;
  group->smallest = *setup;
  group->smallest.program = str_copy(summary->arena, setup->program);
  group->smallest.passes = str_copy(summary->arena, setup->passes);
  group->source = str_copy(summary->arena, source);
}

static int larger_first(const void *left, const void *right) {
  const FailureGroup *a = left, *b = right;
  if (a->count != b->count)
    return a->count > b->count ? -1 : 1;
  int order = str_compare(a->symptom, b->symptom);
  return order ? order : str_compare(a->pass, b->pass);
}

void summary_print(Summary *summary) {
  if (summary->groups.count)
    qsort(summary->groups.items, summary->groups.count, sizeof(FailureGroup), larger_first);
  for (uint32_t i = 0; i < summary->groups.count; i++) {
    const FailureGroup *group = &summary->groups.items[i];
    printf("// %5" PRIu64 "  %s%s%s\n//        %s", group->count, group->pass.data,
           group->pass.length ? ": " : "", group->symptom.data, group->source.data);
    if (group->shared)
      printf("  (all have %s)", features_text(summary->arena, group->shared).data);
    putchar('\n');
  }
  printf("// %" PRIu64 " programs, %" PRIu64 " runs, %" PRIu64 " failed, %" PRIu64
         " refused; %" PRIu64 " numbers compared; %" PRIu64 " allocations, %" PRIu64
         " not freed, at most %" PRIu64 " bytes at once; %" PRIu64 " peaks checked",
         summary->programs, summary->runs, summary->failures, summary->refusals, summary->compared,
         summary->allocations, summary->leaks, summary->peak_bytes, summary->proven_peaks);
  if (summary->twins)
    printf("; %" PRIu64 " twins", summary->twins);
  putchar('\n');
}
