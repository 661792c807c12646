// The file has a line for each output: a digest of its name, and the entry. The last for a name
// counts.
#include "clients/bufd/batch/journal.h"

#include "clients/common/input.h"
#include "clients/common/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DIGEST_DIGITS = 32, LINE_LENGTH = 2 * DIGEST_DIGITS + 1 };

static Digest digest_of(const void *data, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(data, size);
  return (Digest){hash.high64, hash.low64};
}

Digest digest_add(Digest digest, Str bytes) {
  Digest pair[] = {digest, digest_of(bytes.length ? bytes.data : "", bytes.length)};
  return digest_of(pair, sizeof pair);
}

bool digest_add_file(Digest *digest, Arena *arena, const char *path) {
  struct stat status;
  Input file;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || input_open(&file, arena, NULL, path))
    return false;
  *digest = digest_add(*digest, file.text);
  input_close(&file);
  return true;
}

Digest digest_job(const BufdJob *job, const char *build) {
  const size_t shape[] = {job->form, job->emit, job->option_count, job->dialect_count};
  Digest digest = digest_add(digest_of(shape, sizeof shape), str(build));
  digest = digest_add(digest, str(job->pipeline ? job->pipeline : ""));
  for (size_t i = 0; i < job->option_count; i++)
    digest = digest_add(digest_add(digest, str(job->options[i].name)), str(job->options[i].value));
  for (size_t i = 0; i < job->dialect_count; i++)
    digest = digest_add(digest, str(job->dialects[i].text));
  // Locations in the output may hold the name.
  return digest_add(digest_add(digest, str(job->name)), (Str){job->input, job->input_size});
}

void make_parents(Arena *arena, const char *path) {
  char *copy = (char *)str_copy(arena, str(path)).data;
  for (char *slash = strchr(copy, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(copy, ACCESSPERMS);
    *slash = '/';
  }
}

static void remove_leftovers(const Journal *journal) {
  DIR *folder = opendir(journal->folder);
  if (!folder)
    return;
  for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
    if (strcmp(entry->d_name, "journal") != 0 && strcmp(entry->d_name, "lock") != 0)
      unlinkat(dirfd(folder), entry->d_name, 0);
  closedir(folder);
}

// Writes the file anew, without the lines that were cut short or no longer count.
static const char *load(Journal *journal, Arena *arena, const char *path) {
  Input file;
  const char *complaint = input_open(&file, arena, NULL, path);
  if (complaint)
    return complaint;
  Str rest = str_copy(arena, file.text);
  input_close(&file);
  VEC(void **) slots = {0};
  while (rest.length > 0) {
    Str line = str_split(&rest, '\n');
    if (line.length != LINE_LENGTH)
      continue;
    void **slot = str_map_slot(arena, &journal->entries, (Str){line.data, DIGEST_DIGITS});
    if (!*slot)
      VEC_PUSH(arena, &slots, slot);
    *slot = (void *)line.data;
  }
  Output output;
  complaint = output_open(&output, arena, NULL, path);
  if (complaint)
    return complaint;
  Writer text = {.arena = arena};
  for (uint32_t i = 0; i < slots.count; i++) {
    write_str(&text, (Str){*slots.items[i], LINE_LENGTH});
    write_char(&text, '\n');
  }
  output_write(&output, writer_result(&text));
  return output_commit(&output);
}

static const char *unusable(Arena *arena, const char *folder) {
  const char *reason = errno == EWOULDBLOCK ? "another batch is writing to it" : strerror(errno);
  return str_format(arena, "cannot use the output folder '%s': %s", folder, reason).data;
}

const char *journal_open(Journal *journal, Arena *arena, const char *output_folder) {
  journal->folder = str_format(arena, "%s/" JOURNAL_FOLDER, output_folder).data;
  const char *lock = str_format(arena, "%s/lock", journal->folder).data;
  const char *path = str_format(arena, "%s/journal", journal->folder).data;
  make_parents(arena, journal->folder);
  if (mkdir(journal->folder, ACCESSPERMS) != 0 && errno != EEXIST)
    return unusable(arena, output_folder);
  journal->lock = open(lock, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
  if (journal->lock < 0 || flock(journal->lock, LOCK_EX | LOCK_NB) != 0)
    return unusable(arena, output_folder);
  remove_leftovers(journal);
  const char *complaint = access(path, F_OK) == 0 ? load(journal, arena, path) : NULL;
  if (complaint)
    return complaint;
  journal->file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
  return journal->file < 0 ? unusable(arena, output_folder) : NULL;
}

typedef struct Entry {
  char line[LINE_LENGTH + sizeof "\n"];
} Entry;

static Entry entry_of(const char *name, Digest digest) {
  Digest key = digest_of(name, strlen(name));
  Entry entry;
  snprintf(entry.line, sizeof entry.line,
           "%016" PRIx64 "%016" PRIx64 " %016" PRIx64 "%016" PRIx64 "\n", key.high, key.low,
           digest.high, digest.low);
  return entry;
}

bool journal_has(const Journal *journal, const char *name, Digest digest) {
  Entry entry = entry_of(name, digest);
  const char *known = str_map_get(&journal->entries, (Str){entry.line, DIGEST_DIGITS});
  return known && memcmp(known, entry.line, LINE_LENGTH) == 0;
}

void journal_add(const Journal *journal, const char *name, Digest digest) {
  dprintf(journal->file, "%s", entry_of(name, digest).line);
}

const char *journal_record_path(const Journal *journal, Arena *arena, const char *name) {
  Entry entry = entry_of(name, (Digest){0});
  return str_format(arena, "%s/records/%.*s", journal->folder, DIGEST_DIGITS, entry.line).data;
}
