// `bufd check BEFORE AFTER`. The job runs in this process.
#include "clients/bufd/commands.h"
#include "clients/common/driver.h"
#include "clients/common/findings.h"
#include "clients/common/flags.h"
#include "clients/common/path.h"
#include "clients/common/request.h"

#include <stdlib.h>

enum { EXIT_DIFFERS = 1, EXIT_UNDECIDED = 2 };

typedef struct CheckCommand {
  int argc;
  char **argv;
  Arena arena;
  Command command;
  size_t seed, seeds;
  TextVec files;
  Input inputs[2];
  Source sources[2];
  Messages messages;
  Findings findings;
  int exit_code;
} CheckCommand;

#define FIELD(member) offsetof(CheckCommand, member)

static const Flag check_flags[] = {
    {"seed", FLAG_NUMBER, FIELD(seed), "N", "The first seed for the inputs", .lowest = 1,
     .highest = UINT32_MAX, .preset = "1"},
    {"seeds", FLAG_NUMBER, FIELD(seeds), "N", "How many to try (default: up to 32, by their cost)",
     .lowest = 1, .highest = 1 << 20},
    {"dialect-file", FLAG_LIST, FIELD(command.dialect_files), "FILE",
     "Describe a dialect; may be repeated"},
    {"allow-unregistered-dialect", FLAG_SWITCH, FIELD(command.options.allow_unregistered_dialect),
     NULL, "Accept ops of dialects that bufd does not know"},
    {"diagnostics-format", FLAG_CHOICE, FIELD(command.format), "text|json|sarif",
     "How to write findings", .preset = "text"},
    {"deadline-ms", FLAG_NUMBER, FIELD(command.deadline_ms), "N", "Give up after so long",
     .lowest = 1, .highest = UINT32_MAX},
    {0},
};

// Gives NULL, or what is wrong.
static const char *read_arguments(CheckCommand *check) {
  TextVec arguments = {(const char **)check->argv + 1, (uint32_t)check->argc - 1};
  FlagReader reader = flags_reader(&check->arena, arguments);
  flags_set_presets(&reader, check_flags, check);
  for (Argument argument; flags_next(&reader, &argument);) {
    const Flag *flag = flag_named(check_flags, argument.name);
    if (!argument.name.data)
      VEC_PUSH(&check->arena, &check->files, argument.text);
    else if (flag)
      flags_set(&reader, flag, check, &argument);
    else if (str_is_among(argument.name, "h help"))
      check->command.help = true;
    else
      flags_refuse(&reader, "'bufd check' does not take '%s'", argument.text);
  }
  if (check->files.count != 2 && !check->command.help)
    flags_refuse(&reader, "'bufd check' needs two files: the module before, and the one after");
  else if (!check->command.help && path_is_standard(check->files.items[0]) &&
           path_is_standard(check->files.items[1]))
    flags_refuse(&reader, "standard input cannot be both modules");
  return reader.complaint;
}

static bool read_files(CheckCommand *check, DescriptionSource *dialects) {
  Arena *arena = &check->arena;
  for (uint32_t i = 0; i < check->command.dialect_files.count; i++) {
    if (!succeeds(&check->messages,
                  dialect_read(&dialects[i], arena, NULL, check->command.dialect_files.items[i])))
      return false;
    VEC_PUSH(arena, &check->findings.dialects, (Source){arena, dialects[i].name, dialects[i].text});
  }
  for (int i = 0; i < 2; i++) {
    if (!succeeds(&check->messages,
                  input_open(&check->inputs[i], arena, NULL, check->files.items[i])))
      return false;
    check->sources[i] = (Source){arena, str(check->inputs[i].name), check->inputs[i].text};
  }
  check->sources[1].other = &check->sources[0];
  VEC_PUSH(arena, &check->findings.dialects, check->sources[0]);
  return true;
}

static void on_finding(void *data, const Finding *finding) {
  findings_add(&((CheckCommand *)data)->findings, finding);
}

static void compare(CheckCommand *check) {
  const Command *command = &check->command;
  DescriptionSource *dialects =
      ARENA_ARRAY(&check->arena, DescriptionSource, command->dialect_files.count);
  if (!read_files(check, dialects))
    return;
  const Input *before = &check->inputs[0];
  JobOriginal original = {str(before->name),          before->form, before->text,
                          .points_into_inputs = true, check->seed,  (uint32_t)check->seeds,
                          {CHECK_UNDECIDED}};
  JobRequest request = request_of(command, dialects, command->dialect_files.count);
  request_set_input(&request, &check->inputs[1]);
  request.original = &original;
  Driver driver = {&check->arena, command};
  if (command->deadline_ms)
    driver.deadline = monotonic_seconds() + (double)command->deadline_ms / 1000;
  driver_run_in_process(&driver, &request, &(Receiver){check, on_finding});
  if (!succeeds(&check->messages, driver.trouble) || original.result.agreement == CHECK_UNDECIDED)
    return;
  CheckResult result = original.result;
  check->exit_code = result.agreement == CHECK_AGREES ? EXIT_SUCCESS : EXIT_DIFFERS;
  if (result.agreement == CHECK_AGREES)
    printf("The modules agree: %u function%s on %u input%s, %u by fingerprints.\n",
           result.functions, plural(result.functions), result.inputs, plural(result.inputs),
           result.summarized);
}

static void run(void *data) {
  CheckCommand *check = data;
  const char *wrong = read_arguments(check);
  if (!wrong && check->command.help) {
    Writer flags = {.arena = &check->arena};
    flags_write_help(&flags, check_flags, 0);
    printf("Usage: bufd check [FLAGS] BEFORE AFTER\n\n"
           "Tests whether the module AFTER does what BEFORE did. Exits with 0 if they agree, 1 if "
           "they\n"
           "do not, and 2 if it cannot decide or cannot read them.\n\n%s",
           writer_result(&flags).data);
    check->exit_code = EXIT_SUCCESS;
    return;
  }
  check->findings =
      (Findings){&check->arena, &check->messages, check->command.format, &check->sources[1]};
  findings_start(&check->findings);
  if (succeeds(&check->messages, wrong))
    compare(check);
  findings_finish(&check->findings, check->exit_code != EXIT_UNDECIDED);
}

int run_check(int argc, char **argv) {
  Guard guard = {.byte_limit = SIZE_MAX};
  CheckCommand check = {argc,
                        argv,
                        {.guard = &guard},
                        .messages = {stderr, .program = "bufd"},
                        .exit_code = EXIT_UNDECIDED};
  if (guard_run(&guard, run, &check) != STOP_NONE)
    check.exit_code = fail(EXIT_UNDECIDED, "out of memory");
  input_close(&check.inputs[0]);
  input_close(&check.inputs[1]);
  arena_release(&check.arena);
  return check.exit_code;
}
