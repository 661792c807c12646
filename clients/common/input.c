#include "clients/common/input.h"

#include "clients/common/path.h"
#include "core/support/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Below this size, reading a file is quicker than mapping it.
enum { SMALL_FILE_BYTES = 64 * 1024 };

// Lines and columns have 32 bits.
static const size_t input_limit = UINT32_MAX - 1;

static bool map_file(Input *input, int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size < SMALL_FILE_BYTES || lseek(descriptor, 0, SEEK_CUR) != 0)
    return false;
  void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED)
    return false;
  input->text = (Str){data, (size_t)status.st_size};
  return true;
}

// Gives 0 or an errno value. It stops early once the text is past the limit.
static int read_stream(Input *input, int descriptor) {
  char *data = NULL;
  for (size_t capacity = 0; input->text.length <= input_limit;) {
    if (input->text.length == capacity) {
      capacity = capacity ? 2 * capacity : SMALL_FILE_BYTES;
      data = realloc((void *)input->text.data, capacity);
      if (!data)
        return ENOMEM;
      input->text.data = data;
    }
    ssize_t count = read(descriptor, data + input->text.length, capacity - input->text.length);
    if (count <= 0)
      return count == 0 ? 0 : errno;
    input->text.length += (size_t)count;
  }
  return 0;
}

// No MLIR text starts with a bracket, other than the "{-#" of its resource section. Comments
// are passed over, so that JSON with one on top is refused as JSON.
static InputForm form_of(Str text) {
  text = utf8_skip_bom(text);
  while (text.length > 0 && (isspace((unsigned char)text.data[0]) || str_starts_with(text, "//")))
    if (text.data[0] == '/')
      str_split(&text, '\n');
    else
      text = str_drop(text, 1);
  bool bracket = str_starts_with(text, "{") || str_starts_with(text, "[");
  return bracket && !str_starts_with(text, "{-#") ? INPUT_JSON : INPUT_MLIR;
}

const char *input_name(const char *path) {
  return path_is_standard(path) ? "<stdin>" : path;
}

const char *input_open(Input *input, Arena *arena, const char *folder, const char *path) {
  bool standard = path_is_standard(path);
  *input = (Input){.name = input_name(path)};
  int descriptor =
      standard ? STDIN_FILENO : open(path_in(arena, folder, path), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return str_format(arena, "cannot open input file '%s': %s", path, strerror(errno)).data;
  input->mapped = map_file(input, descriptor);
  int fault = input->mapped ? 0 : read_stream(input, descriptor);
  if (!standard)
    close(descriptor);
  if (fault || input->text.length > input_limit) {
    input_close(input);
    return str_format(arena, "cannot read input file '%s': %s", input->name,
                      fault ? strerror(fault) : "it must be smaller than 4 GiB")
        .data;
  }
  input->form = form_of(input->text);
  return NULL;
}

void input_close(Input *input) {
  if (input->mapped)
    munmap((void *)input->text.data, input->text.length);
  else
    free((void *)input->text.data);
  input->text = (Str){0};
  input->mapped = false;
}

const char *input_read_text(Str *text, Arena *arena, const char *folder, const char *path,
                            const char *what) {
  Input file;
  const char *complaint = input_open(&file, arena, folder, path);
  if (complaint)
    return complaint;
  Str copy = str_copy(arena, file.text);
  input_close(&file);
  if (strlen(copy.data) < copy.length)
    return str_format(arena, "%s '%s' is UTF-16 or binary; save it as UTF-8", what, path).data;
  *text = copy;
  return NULL;
}
