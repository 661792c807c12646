#include "clients/common/request.h"

#include "protocol/formats/json.h"
#include "protocol/formats/json_put.h"

const char *dialect_read(DescriptionSource *dialect, Arena *arena, const char *folder,
                         const char *path) {
  *dialect = (DescriptionSource){.name = str(input_name(path))};
  return input_read_text(&dialect->text, arena, folder, path, "dialect file");
}

JobRequest request_of(const Command *command, const DescriptionSource *dialects,
                      size_t dialect_count) {
  return (JobRequest){.name = str(""),
                      .input = str(""),
                      .pipeline = str(command->pipeline ? command->pipeline : ""),
                      .emit = command->emit,
                      .options = command->options,
                      .dialects = dialects,
                      .dialect_count = dialect_count};
}

void request_set_input(JobRequest *request, const Input *input) {
  request->name = str(input->name);
  request->form = input->form;
  request->input = input->text;
}

static void write_list(Writer *out, const TextVec *list) {
  write_char(out, '[');
  for (uint32_t i = 0; i < list->count; i++) {
    json_item(out);
    json_write_string(out, str(list->items[i]));
  }
  write_char(out, ']');
}

// As JSON text. It writes nothing if the flag is not set.
static void write_option(Writer *out, const Flag *flag, const void *field) {
  if (flag->kind == FLAG_SWITCH) {
    write_text(out, *(const bool *)field ? "true" : "");
  } else if (flag->kind == FLAG_BOUND) {
    if (((const Bound *)field)->given)
      write_uint(out, ((const Bound *)field)->most);
  } else if (flag->kind == FLAG_LIST) {
    if (((const TextVec *)field)->count)
      write_list(out, field);
  } else {
    const char *text = *(const char *const *)field;
    if (text && flag->kind == FLAG_MODE && strcmp(text, flag->preset) == 0)
      write_text(out, "true");
    else if (text)
      json_write_string(out, str(text));
  }
}

BufdJob request_for_daemon(Arena *arena, const JobRequest *request) {
  static const BufdEmit emits[] = {[EMIT_AS_INPUT] = BUFD_EMIT_AS_INPUT,
                                   [EMIT_MLIR] = BUFD_EMIT_MLIR,
                                   [EMIT_GENERIC] = BUFD_EMIT_GENERIC,
                                   [EMIT_JSON] = BUFD_EMIT_JSON};
  JobOptions given = request->options;
  VEC(BufdOption) options = {0};
  for (const Flag *flag = job_flags; flag->name; flag++) {
    Writer value = {.arena = arena};
    write_option(&value, flag, flag_field(flag, &given));
    if (value.length > 0)
      VEC_PUSH(arena, &options, (BufdOption){flag->name, writer_result(&value).data});
  }
  BufdDialect *dialects = ARENA_ARRAY(arena, BufdDialect, request->dialect_count);
  for (size_t i = 0; i < request->dialect_count; i++)
    dialects[i] = (BufdDialect){request->dialects[i].name.data, request->dialects[i].text.data};
  return (BufdJob){.name = request->name.data,
                   .form = request->form == INPUT_JSON ? BUFD_FORM_JSON : BUFD_FORM_MLIR,
                   .input = request->input.data,
                   .input_size = request->input.length,
                   .pipeline = request->pipeline.length ? request->pipeline.data : NULL,
                   .emit = emits[request->emit],
                   .options = options.items,
                   .option_count = options.count,
                   .dialects = dialects,
                   .dialect_count = request->dialect_count};
}
