// bufd-opt: stands in for mlir-opt. docs/bufd-opt.md is its manual.
#include "clients/opt/run.h"
#include "clients/opt/side_files.h"
#include "protocol/version.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Program {
  int argument_count;
  char **arguments;
  Arena arena;
  bool succeeded;
} Program;

static bool describe_self(Run *run) {
  Writer text = {.arena = run->arena};
  if (run->command.help)
    command_write_help(&text);
  else
    write_text(&text, "bufd-opt " BUFD_VERSION "\n");
  if (!output_open(&run->output, run->arena, "-"))
    return false;
  output_write(&run->output, writer_result(&text));
  return output_commit(&run->output);
}

static bool read_dialect_file(Run *run, const char *path) {
  if (strcmp(path, "-") == 0 && strcmp(run->command.input, "-") == 0)
    return complain("standard input cannot be both the module and a dialect file");
  Input file;
  if (!input_open(&file, path))
    return false;
  DescriptionSource source = {str(file.name), str_copy(run->arena, file.text)};
  input_close(&file);
  if (strlen(source.text.data) < source.text.length)
    return complain("dialect file '%s' is UTF-16 or binary; save it as UTF-8", path);
  VEC_PUSH(run->arena, &run->dialects, source);
  return true;
}

static bool read_dialect_files(Run *run) {
  for (uint32_t i = 0; i < run->command.dialect_files.count; i++)
    if (!read_dialect_file(run, run->command.dialect_files.items[i]))
      return false;
  return true;
}

static bool compile(Run *run) {
  if (!output_open(&run->output, run->arena, run->command.output))
    return false;
  SideFiles side_files;
  if (!side_files_open(&side_files, run)) {
    output_discard(&run->output);
    return false;
  }
  run->stats.arena = run->arena;
  run->source = (Source){run->arena, str(run->input.name), run->input.text};
  Verdict verdict = run->command.in_process ? run_in_process(run) : run_on_daemon(run);
  if (!side_files_finish(&side_files, run, verdict))
    verdict = VERDICT_UNFINISHED;
  if (verdict == VERDICT_COMPILED)
    return output_commit(&run->output);

  // Like mlir-opt, show the parts that compiled, but keep no file of them.
  if (verdict == VERDICT_FAULTY && run->command.options.split_input_file &&
      output_is_standard(&run->output))
    output_commit(&run->output);
  else
    output_discard(&run->output);
  return false;
}

static void run_program(void *data) {
  Program *program = data;
  Run run = {.arena = &program->arena};
  if (!command_parse(run.arena, program->argument_count, program->arguments, &run.command))
    return;
  if (run.command.help || run.command.version) {
    program->succeeded = describe_self(&run);
  } else if (read_dialect_files(&run) && input_open(&run.input, run.command.input)) {
    program->succeeded = compile(&run);
    input_close(&run.input);
  }
}

int main(int argument_count, char **arguments) {
  // One write for each diagnostic keeps those of parallel runs apart.
  setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
  Guard guard = {.byte_limit = SIZE_MAX};
  Program program = {argument_count, arguments, .arena = {.guard = &guard}};
  if (guard_run(&guard, run_program, &program) != STOP_NONE)
    complain("out of memory");
  arena_release(&program.arena);
  return program.succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
