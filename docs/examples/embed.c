// Compiles a module in this process, with matrices in memory space 1 and taken from a pool.
// docs/embedding.md says how to build it.
#include "protocol/bufd.h"

#include <stdio.h>
#include <string.h>

static const char source[] = "func.func @pick(%x: f32, %i: index) -> (f32, f32) {\n"
                             "  %matrix = tensor.splat %x : tensor<64x64xf32>\n"
                             "  %row = tensor.splat %x : tensor<4xf32>\n"
                             "  %a = tensor.extract %matrix[%i, %i] : tensor<64x64xf32>\n"
                             "  %b = tensor.extract %row[%i] : tensor<4xf32>\n"
                             "  return %a, %b : f32, f32\n"
                             "}\n";

static void convert_type(void *data, const bufd_type *tensor, bufd_place place,
                         bufd_conversion *conversion) {
  (void)data;
  if (place == BUFD_PLACE_ALLOCATION && tensor->rank >= 2)
    conversion->memory_space = "1";
}

static bool is_pooled(const bufd_type *buffer) {
  return strcmp(buffer->memory_space, "1") == 0;
}

static bufd_op allocate(void *data, const bufd_type *buffer) {
  (void)data;
  return (bufd_op){is_pooled(buffer) ? "pool.take" : NULL, NULL};
}

static bufd_op release(void *data, const bufd_type *buffer) {
  (void)data;
  return (bufd_op){is_pooled(buffer) ? "pool.give_back" : NULL, NULL};
}

static void on_output(void *data, const char *bytes, size_t length) {
  fwrite(bytes, 1, length, data);
}

static void on_diagnostic(void *data, const bufd_diagnostic *diagnostic) {
  (void)data;
  fprintf(stderr, "%s:%u:%u: %s: %s\n", diagnostic->file, diagnostic->line, diagnostic->column,
          diagnostic->severity, diagnostic->message);
}

int main(void) {
  bufd_hooks hooks = {.convert_type = convert_type, .allocate = allocate, .free = release};
  bufd_job job = {.source = source,
                  .pipeline = "builtin.module(one-shot-bufferize,buffer-deallocation-pipeline)",
                  .hooks = &hooks,
                  .data = stdout,
                  .on_output = on_output,
                  .on_diagnostic = on_diagnostic};
  return bufd_run(&job) != BUFD_RUN_COMPILED;
}
