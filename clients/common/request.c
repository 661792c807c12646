#include "clients/common/request.h"

#include "protocol/job/job_flags.h"

#include <inttypes.h>

const char *dialect_read(DescriptionSource *dialect, Arena *arena, const char *folder,
                         const char *path) {
  *dialect = (DescriptionSource){.name = str(input_name(path))};
  return input_read_text(&dialect->text, arena, folder, path, "dialect file");
}

// As JSON text, or NULL if the flag is not set.
static const char *option_value(Arena *arena, Command *command, const JobFlag *flag) {
  if (!flag->is_budget)
    return *job_flag_field(flag, &command->options) ? "true" : NULL;
  const Budget *budget = job_flag_budget(flag, &command->options);
  return budget->given ? str_format(arena, "%" PRIu64, budget->most).data : NULL;
}

BufdJob request_describe(Arena *arena, Command *command, const DescriptionSource *sources,
                         size_t dialect_count) {
  static const BufdEmit emits[] = {[EMIT_AS_INPUT] = BUFD_EMIT_AS_INPUT,
                                   [EMIT_MLIR] = BUFD_EMIT_MLIR,
                                   [EMIT_GENERIC] = BUFD_EMIT_GENERIC,
                                   [EMIT_JSON] = BUFD_EMIT_JSON};
  VEC(BufdOption) options = {0};
  for (const JobFlag *flag = job_flags; flag->name; flag++) {
    const char *value = option_value(arena, command, flag);
    if (value)
      VEC_PUSH(arena, &options, (BufdOption){flag->name, value});
  }
  BufdDialect *dialects = ARENA_ARRAY(arena, BufdDialect, dialect_count);
  for (size_t i = 0; i < dialect_count; i++)
    dialects[i] = (BufdDialect){sources[i].name.data, sources[i].text.data};
  return (BufdJob){.pipeline = command->pipeline,
                   .emit = emits[command->emit],
                   .options = options.items,
                   .option_count = options.count,
                   .dialects = dialects,
                   .dialect_count = dialect_count,
                   .interactive = command->interactive,
                   .deadline_ms = command->deadline_ms};
}

void request_set_input(BufdJob *job, const Input *input) {
  job->name = input->name;
  job->form = input->form == INPUT_JSON ? BUFD_FORM_JSON : BUFD_FORM_MLIR;
  job->input = input->text.data;
  job->input_size = input->text.length;
}

Finding finding_of(const BufdDiagnostic *diagnostic) {
  static const Severity severities[] = {[BUFD_SEVERITY_ERROR] = SEVERITY_ERROR,
                                        [BUFD_SEVERITY_WARNING] = SEVERITY_WARNING,
                                        [BUFD_SEVERITY_REMARK] = SEVERITY_REMARK,
                                        [BUFD_SEVERITY_NOTE] = SEVERITY_NOTE};
  Place place = {str(diagnostic->file), diagnostic->line, diagnostic->column,
                 str(diagnostic->json_path)};
  const BufdBuffer *buffer = &diagnostic->buffer;
  BufferFacts facts = {.type = str(buffer->type),
                       .function = str(buffer->function),
                       .bytes = buffer->bytes,
                       .cause = buffer->cause[0] ? buffer->cause : NULL,
                       .in_loop = buffer->in_loop,
                       .is_argument = buffer->is_argument,
                       .index = buffer->index};
  return (Finding){severities[diagnostic->severity],
                   diagnostic->code,
                   place,
                   str(diagnostic->message),
                   .buffer = facts,
                   .role = diagnostic->role[0] ? diagnostic->role : NULL};
}
