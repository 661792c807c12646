// The jobs of the load, and what each must give.
#include "protocol/formats/json.h"
#include "tests/bench/load/load.h"
#include "tests/differential/generate.h"

#include <unistd.h>

#define BUFFERIZE "one-shot-bufferize{bufferize-function-boundaries}"
#define LOOP_BUFFERIZE                                                                             \
  "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}"

// The two counts have no common factor, so samples take every pair.
static const char *const pipelines[] = {
    LOOP_BUFFERIZE,
    LOOP_BUFFERIZE ",buffer-deallocation-pipeline",
    "canonicalize,cse",
    "func.func(func-outline-computation-leaf)",
};
static const char *const emits[] = {"mlir", "generic", "json"};

enum { JSON_EVERY = 5 };

static Str run_in_process(Arena *arena, Str input, const char *pipeline, const char *emit) {
  FILE *file = fopen("input", "w");
  if (!file || fwrite(input.data, 1, input.length, file) != input.length || fclose(file) != 0)
    fail("cannot write a sample");
  Str command =
      str_format(arena, "bufd-opt --in-process -p 'builtin.module(%s)' --emit=%s input 2>/dev/null",
                 pipeline, emit);
  FILE *pipe = popen(command.data, "r");
  Writer output = {.arena = arena};
  char piece[4096];
  while (pipe && !feof(pipe) && !ferror(pipe))
    write_str(&output, (Str){piece, fread(piece, 1, sizeof piece, pipe)});
  if (!pipe || pclose(pipe) != 0)
    fail("%s failed", command.data);
  unlink("input");
  return writer_result(&output);
}

static const char *quote(Arena *arena, const Sample *sample) {
  if (sample->is_json) {
    char *module = arena_copy(arena, sample->input.data, sample->input.length + 1);
    cJSON_Minify(module);
    return module;
  }
  Writer out = {.arena = arena};
  json_write_string(&out, sample->input);
  return writer_result(&out).data;
}

Samples samples_generate(Arena *arena, size_t count) {
  Samples samples = {0};
  for (size_t i = 0; i < count; i++) {
    Sample sample = {generate_program(arena, i), i % JSON_EVERY == JSON_EVERY - 1,
                     pipelines[i % COUNT_OF(pipelines)], emits[i % COUNT_OF(emits)]};
    if (sample.is_json)
      sample.input = run_in_process(arena, sample.input, "", "json");
    sample.output = run_in_process(arena, sample.input, sample.pipeline, sample.emit);
    sample.quoted = quote(arena, &sample);
    VEC_PUSH(arena, &samples, sample);
  }
  return samples;
}

Sample sample_chain(Arena *arena, size_t ops) {
  Writer out = {.arena = arena};
  write_text(&out, "func.func @f(%t0: tensor<8xf32>, %i: index) -> tensor<8xf32> {\n");
  size_t step = 0;
  for (; step < ops / 2; step++)
    write_str(&out, str_format(arena,
                               "%%x%zu = tensor.extract %%t%zu[%%i] : tensor<8xf32>\n"
                               "%%t%zu = tensor.insert %%x%zu into %%t%zu[%%i] : tensor<8xf32>\n",
                               step, step - (step % 8 == 7), step + 1, step, step));
  write_str(&out, str_format(arena, "return %%t%zu : tensor<8xf32>\n}\n", step));
  return (Sample){writer_result(&out), false, BUFFERIZE ",buffer-deallocation-pipeline", "mlir"};
}

void sample_send(Link *link, const Sample *sample, size_t id, bool attach,
                 const char *more_params) {
  fprintf(link->out,
          "{\"jsonrpc\":\"2.0\",\"id\":%zu,\"method\":\"compile\",\"params\":{\"name\":\"input\","
          "\"pipeline\":\"builtin.module(%s)\",\"emit\":\"%s\"%s,",
          id, sample->pipeline, sample->emit, more_params);
  if (attach) {
    fprintf(link->out, "\"attached\":{\"form\":\"%s\",\"bytes\":%zu}}}\n",
            sample->is_json ? "json" : "mlir", sample->input.length);
    fwrite(sample->input.data, 1, sample->input.length, link->out);
  } else {
    fprintf(link->out, "\"%s\":%s}}\n", sample->is_json ? "module" : "source", sample->quoted);
  }
  link_flush(link);
}
