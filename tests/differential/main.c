// The differential test. See docs/testing.md.
#include "tests/differential/generate.h"
#include "tests/differential/twins.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: differential [OPTION...]\n"
    "  --first N          The seed of the first program (1)\n"
    "  --count N          How many programs (1)\n"
    "  --file F           Take this program, and generate none\n"
    "  --buffers          Generate programs on buffers; use it with --passes\n"
    "  --every-pipeline   Give each program to all pipelines of the table, not to one\n"
    "  --passes P         Use this pipeline, and not the table\n"
    "  --no-leaks         With --passes, a leak is a failure\n"
    "  --twins            Compare the output with that for described twins of some ops\n"
    "  --reduce           Shrink each program that fails, and print it\n"
    "  --print            Only print the programs\n"
    "  --values           Only run them, and print their numbers, with ? for an undefined one\n";

typedef struct Session {
  uint64_t first, count;
  const char *file;
  TestedPipeline chosen;
  bool every_pipeline, reduce, print, values, twins, buffers;
  Guard guard;
  Arena arena;
  uint64_t twin_count, runs, failures, compared, allocations, leaks, peak_bytes;
} Session;

// Names the running trial, for a failure and for a crash.
static char trial_name[1024];

static void name_crashed_trial(int signal_number) {
  (void)signal_number;
  (void)!write(STDERR_FILENO, trial_name, strlen(trial_name));
}

static _Noreturn void refuse(const char *what, const char *why) {
  fprintf(stderr, "differential: %s: %s\n", what, why);
  exit(2);
}

static uint64_t parse_number(const char *text) {
  char *end = NULL;
  errno = 0;
  uint64_t number = strtoull(text, &end, 10);
  if (errno || *end || *text < '0' || *text > '9')
    refuse(text, "not a whole number");
  return number;
}

static void parse_arguments(Session *session, int argc, char **argv) {
  static const struct option options[] = {
      {"first", required_argument, NULL, 'f'}, {"count", required_argument, NULL, 'c'},
      {"file", required_argument, NULL, 'i'},  {"passes", required_argument, NULL, 'p'},
      {"no-leaks", no_argument, NULL, 'l'},    {"every-pipeline", no_argument, NULL, 'e'},
      {"reduce", no_argument, NULL, 'r'},      {"print", no_argument, NULL, 't'},
      {"values", no_argument, NULL, 'v'},      {"twins", no_argument, NULL, 'w'},
      {"buffers", no_argument, NULL, 'b'},     {NULL},
  };
  for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    if (option == '?')
      refuse("bad option", usage);
    session->first = option == 'f' ? parse_number(optarg) : session->first;
    session->count = option == 'c' ? parse_number(optarg) : session->count;
    session->file = option == 'i' ? optarg : session->file;
    session->chosen.passes = option == 'p' ? optarg : session->chosen.passes;
    session->chosen.frees |= option == 'l';
    session->every_pipeline |= option == 'e';
    session->reduce |= option == 'r';
    session->print |= option == 't';
    session->values |= option == 'v';
    session->buffers |= option == 'b';
    session->twins |= option == 'w';
  }
  if (optind < argc)
    refuse(argv[optind], usage);
}

static Str read_program(Arena *arena, const char *path) {
  FILE *file = fopen(path, "r");
  if (!file)
    refuse(path, strerror(errno));
  char *data = NULL;
  size_t capacity = 0;
  ssize_t length = getdelim(&data, &capacity, '\0', file);
  if (length < 0)
    refuse(path, "nothing to read");
  Str program = str_copy(arena, (Str){data, (size_t)length});
  free(data);
  fclose(file);
  return program;
}

static void print_values(Session *session, Str program) {
  Trial trial = run_trial(&session->arena, program, &(TestedPipeline){"", session->chosen.frees});
  for (uint32_t i = 0; i < trial.expected.printed.count; i++) {
    Number number = trial.expected.printed.items[i];
    if (number.defined)
      printf("%" PRId64 "\n", number.value);
    else
      puts("?");
  }
  if (trial.verdict != VERDICT_PASSED) {
    fprintf(stderr, "%s\n", trial.message.data);
    session->failures++;
  }
}

static void test_twins(Session *session, Str program, const TestedPipeline *pipeline) {
  TwinTrial trial = run_twin_trial(&session->arena, program, pipeline);
  session->runs += trial.twins > 0;
  session->twin_count += trial.twins;
  if (!trial.fault.length)
    return;
  session->failures++;
  printf("%s// with --twins: %s\n", trial_name, trial.fault.data);
}

static void test(Session *session, const char *source, Str program,
                 const TestedPipeline *pipeline) {
  static const char *const stages[] = {
      [VERDICT_BAD_PROGRAM] = "bad program",
      [VERDICT_NOT_COMPILED] = "not compiled",
      [VERDICT_FAULT] = "fault",
      [VERDICT_WRONG_VALUE] = "wrong value",
      [VERDICT_LEAK] = "leak",
      [VERDICT_UNSETTLED] = "second run",
  };
  snprintf(trial_name, sizeof trial_name, "// FAILED: %s --passes '%s'%s\n", source,
           pipeline->passes, pipeline->frees ? " --no-leaks" : "");
  if (session->twins) {
    test_twins(session, program, pipeline);
    return;
  }
  Trial trial = run_trial(&session->arena, program, pipeline);
  session->runs++;
  for (uint32_t i = 0; i < trial.expected.printed.count; i++)
    session->compared += trial.expected.printed.items[i].defined;
  session->allocations += trial.actual.allocations;
  session->leaks += trial.actual.leaks;
  if (trial.actual.peak_bytes > session->peak_bytes)
    session->peak_bytes = trial.actual.peak_bytes;
  if (trial.verdict == VERDICT_PASSED)
    return;
  session->failures++;
  if (session->reduce) {
    program = reduce_program(&session->arena, program, pipeline);
    trial = run_trial(&session->arena, program, pipeline);
  }
  printf("%s// %s: %s\n%s", trial_name, stages[trial.verdict], trial.message.data,
         session->reduce ? program.data : "");
  fflush(stdout);
}

static void run_program(Session *session, uint64_t seed) {
  Arena *arena = &session->arena;
  Str program = session->file      ? read_program(arena, session->file)
                : session->buffers ? generate_buffer_program(arena, seed)
                                   : generate_program(arena, seed);
  Str source = session->file ? str_format(arena, "--file %s", session->file)
                             : str_format(arena, "%s--first %" PRIu64,
                                          session->buffers ? "--buffers " : "", seed);
  if (session->print)
    fputs(program.data, stdout);
  else if (session->values)
    print_values(session, program);
  else if (session->chosen.passes)
    test(session, source.data, program, &session->chosen);
  else
    for (size_t i = 0; i < tested_pipeline_count; i++)
      if (session->every_pipeline || session->file || i == seed % tested_pipeline_count)
        test(session, source.data, program, &tested_pipelines[i]);
}

static void run_session(void *data) {
  Session *session = data;
  for (uint64_t i = 0; i < session->count; i++) {
    run_program(session, session->first + i);
    arena_release(&session->arena);
  }
}

int main(int argc, char **argv) {
  ChunkPool pool = {.byte_limit = 64 << 20};
  Session session = {.first = 1, .count = 1, .guard.byte_limit = DEFAULT_BYTE_LIMIT};
  session.arena = (Arena){&session.guard, &pool};
  parse_arguments(&session, argc, argv);
  struct sigaction once = {.sa_handler = name_crashed_trial, .sa_flags = SA_RESETHAND};
  sigaction(SIGABRT, &once, NULL);
  sigaction(SIGSEGV, &once, NULL);
  if (guard_run(&session.guard, run_session, &session) != STOP_NONE)
    refuse("stopped", "out of memory");
  chunk_pool_drain(&pool);
  if (session.twins) {
    printf("// %" PRIu64 " runs with %" PRIu64 " twins, %" PRIu64 " failed\n", session.runs,
           session.twin_count, session.failures);
    return session.failures > 0 || session.twin_count == 0;
  }
  if (!session.print && !session.values)
    printf("// %" PRIu64 " programs, %" PRIu64 " runs, %" PRIu64 " failed; %" PRIu64
           " numbers compared; %" PRIu64 " allocations, %" PRIu64 " not freed, at most %" PRIu64
           " bytes at once\n",
           session.count, session.runs, session.failures, session.compared, session.allocations,
           session.leaks, session.peak_bytes);
  return session.failures > 0;
}
