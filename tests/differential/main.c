// The differential test. See docs/testing.md.
#include "tests/differential/summary.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char default_features[] = "all";

static const char usage[] =
    "usage: differential [OPTION...]\n"
    "  --first N          The seed of the first program (1)\n"
    "  --count N          How many programs (1)\n"
    "  --features A,-B    What programs may have; `all` is everything, and -B takes B away\n"
    "  --buffers          The same as --features copies\n"
    "  --file F           Take this program: under the fixed pipelines, or --count drawn ones\n"
    "  --passes P         Use this pipeline, and draw none\n"
    "  --fixed            Use one of the fixed pipelines, and draw none\n"
    "  --every-pipeline   Use all of those\n"
    "  --no-leaks         A leak is a failure, whatever the pipeline promises\n"
    "  --cut              Cut the pipeline in two at every place; a drawn one is cut at one\n"
    "  --check            Also have `bufd check` compare the program with the output\n"
    "  --twins            Also run it with described twins of built-in ops\n"
    "  --summary          Print the groups of failures, and not each failure\n"
    "  --reduce           Shrink and print each failure, or with --summary one of each group\n"
    "  --print            Only print the programs\n"
    "  --values           Only run them, and print their numbers, with ? for an undefined one\n";

typedef struct Options {
  uint64_t first, count;
  const char *features, *file, *passes;
  bool has_count, fixed, every_pipeline, no_leaks, cut, twins, check, summary, reduce, print,
      values;
} Options;

typedef struct Session {
  Options options;
  Features allowed;
  Guard guard;
  Arena arena, lasting; // The first is released after each program.
  Summary summary;
} Session;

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

static Options parse_arguments(int argc, char **argv) {
  static const struct option known[] = {
      {"first", required_argument, NULL, 'f'},
      {"count", required_argument, NULL, 'c'},
      {"features", required_argument, NULL, 'a'},
      {"buffers", no_argument, NULL, 'b'},
      {"file", required_argument, NULL, 'i'},
      {"passes", required_argument, NULL, 'p'},
      {"fixed", no_argument, NULL, 'x'},
      {"every-pipeline", no_argument, NULL, 'e'},
      {"no-leaks", no_argument, NULL, 'l'},
      {"cut", no_argument, NULL, 'u'},
      {"check", no_argument, NULL, 'k'},
      {"twins", no_argument, NULL, 'w'},
      {"summary", no_argument, NULL, 's'},
      {"reduce", no_argument, NULL, 'r'},
      {"print", no_argument, NULL, 't'},
      {"values", no_argument, NULL, 'v'},
      {NULL},
  };
  Options options = {1, 1, default_features};
  for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
    if (option == '?')
      refuse("bad option", usage);
    options.first = option == 'f' ? parse_number(optarg) : options.first;
    options.count = option == 'c' ? parse_number(optarg) : options.count;
    options.features = option == 'a' ? optarg : option == 'b' ? "copies" : options.features;
    options.file = option == 'i' ? optarg : options.file;
    options.passes = option == 'p' ? optarg : options.passes;
    options.has_count |= option == 'c';
    options.fixed |= option == 'x';
    options.every_pipeline |= option == 'e';
    options.no_leaks |= option == 'l';
    options.cut |= option == 'u';
    options.check |= option == 'k';
    options.twins |= option == 'w';
    options.summary |= option == 's';
    options.reduce |= option == 'r';
    options.print |= option == 't';
    options.values |= option == 'v';
  }
  if (optind < argc)
    refuse(argv[optind], usage);
  options.every_pipeline |= options.file && !options.has_count;
  return options;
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

static void print_values(Session *session, const Setup *setup) {
  Trial trial = run_trial(&session->arena, setup);
  for (uint32_t i = 0; i < trial.expected.numbers.count; i++) {
    Number number = trial.expected.numbers.items[i];
    if (number.defined)
      printf("%" PRId64 "\n", number.value);
    else
      puts("?");
  }
  if (trial_failed(&trial)) {
    fprintf(stderr, "%s\n", trial.message.data);
    session->summary.failures++;
  }
}

// Its first line has the options that repeat it.
static void print_failure(Session *session, Setup setup, Str source) {
  if (session->options.reduce)
    setup = reduce_setup(&session->arena, setup);
  Trial trial = run_trial(&session->arena, &setup);
  printf("// FAILED: %s --passes '%s'%s%s%s%s\n// %s\n%s", source.data, setup.passes.data,
         setup.no_leaks ? " --no-leaks" : "", trial.verdict == VERDICT_CUT_DIFFERS ? " --cut" : "",
         setup.twins ? " --twins" : "", setup.checks ? " --check" : "",
         trial_text(&session->arena, &trial).data,
         session->options.reduce ? setup.program.data : "");
  fflush(stdout);
}

static void test(Session *session, Setup setup, Str passes, Str source, Features features) {
  setup.passes = passes;
  Trial trial = run_trial(&session->arena, &setup);
  summary_add(&session->summary, &session->arena, &setup, &trial, source, features);
  if (trial_failed(&trial) && !session->options.summary)
    print_failure(session, setup, source);
}

static void run_program(Session *session, uint64_t seed) {
  const Options *options = &session->options;
  Arena *arena = &session->arena;
  Features features = options->file ? 0 : features_draw(session->allowed, seed);
  Setup setup = {options->file ? read_program(arena, options->file)
                               : generate_with(arena, seed, features),
                 str(""),
                 options->no_leaks,
                 options->cut ? CUT_EVERYWHERE : CUT_NOWHERE,
                 options->twins,
                 seed,
                 options->check,
                 features};
  Str source = str_format(arena, "--%s %s --first %" PRIu64, options->file ? "file" : "features",
                          options->file ? options->file : options->features, seed);
  session->summary.programs++;
  if (options->print) {
    fputs(setup.program.data, stdout);
  } else if (options->values) {
    print_values(session, &setup);
  } else if (options->passes) {
    test(session, setup, str(options->passes), source, features);
  } else if (options->fixed || options->every_pipeline) {
    for (size_t i = 0; i < fixed_pipeline_count; i++)
      if (options->every_pipeline || i == seed % fixed_pipeline_count)
        test(session, setup, str(fixed_pipelines[i]), source, features);
  } else {
    setup.cuts = options->cut ? CUT_EVERYWHERE : CUT_ONCE;
    test(session, setup, draw_pipeline(arena, seed, program_has_tensors(arena, setup.program)),
         source, features);
  }
}

static void run_session(void *data) {
  Session *session = data;
  const Options *options = &session->options;
  Str unknown = {0};
  session->allowed = features_parse(str(options->features), &unknown);
  if (unknown.length || !session->allowed)
    refuse(unknown.length ? str_copy(&session->arena, unknown).data : options->features,
           str_format(&session->arena, "expected some of %s",
                      features_text(&session->arena, ~(Features)0).data)
               .data);
  for (uint64_t i = 0; i < options->count; i++) {
    run_program(session, options->first + i);
    arena_release(&session->arena);
  }
  for (uint32_t i = 0; options->summary && options->reduce && i < session->summary.groups.count;
       i++) {
    const FailureGroup *group = &session->summary.groups.items[i];
    print_failure(session, group->smallest, group->source);
    arena_release(&session->arena);
  }
  if (!options->print && !options->values)
    summary_print(&session->summary);
}

int main(int argc, char **argv) {
  ChunkPool pool = {.byte_limit = 64 << 20};
  Session session = {parse_arguments(argc, argv), .guard.byte_limit = DEFAULT_BYTE_LIMIT};
  session.arena = session.lasting = (Arena){&session.guard, &pool};
  session.summary.arena = &session.lasting;
  if (guard_run(&session.guard, run_session, &session) != STOP_NONE)
    refuse("stopped", "out of memory");
  arena_release(&session.lasting);
  chunk_pool_drain(&pool);
  return session.summary.failures > 0 || (session.options.twins && !session.summary.twins);
}
