#include "clients/lsp/workspace.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { POOL_BYTES = 64 << 20, STACK_BYTES = 16 << 20 };

bool workspace_open(Workspace *workspace) {
  *workspace = (Workspace){.finished = eventfd(0, EFD_CLOEXEC), .pool.byte_limit = POOL_BYTES};
  return workspace->finished >= 0;
}

void workspace_close(Workspace *workspace) {
  while (workspace->documents)
    document_close(workspace, workspace->documents);
  if (workspace->running)
    workspace_collect(workspace);
  chunk_pool_drain(&workspace->pool);
  close(workspace->finished);
}

Document *document_find(const Workspace *workspace, const char *uri) {
  Document *document = uri ? workspace->documents : NULL;
  while (document && strcmp(document->uri, uri) != 0)
    document = document->next;
  return document;
}

Document *document_open(Workspace *workspace, Arena *arena, const char *uri) {
  size_t size = strlen(uri) + 1;
  Document *document = malloc(sizeof *document + size);
  if (!document)
    guard_starve(arena->guard);
  *document = (Document){workspace->documents, memcpy(document + 1, uri, size)};
  return workspace->documents = document;
}

static void unlink_document(Workspace *workspace, const Document *document) {
  Document **link = &workspace->documents;
  while (*link != document)
    link = &(*link)->next;
  *link = document->next;
}

void document_close(Workspace *workspace, Document *document) {
  document_outdate(workspace, document);
  unlink_document(workspace, document);
  free(document->text);
  free(document);
}

void document_put_first(Workspace *workspace, Document *document) {
  unlink_document(workspace, document);
  document->next = workspace->documents;
  workspace->documents = document;
}

static Str text_of(const Document *document) {
  return (Str){document->text ? document->text : "", document->length};
}

// Gives what takes the place of `removed`, or NULL if the range is not valid. UTF-8 cannot hold the
// half of a surrogate pair that an edit may leave, so another character of one unit stands for it.
static const char *read_range(const Document *document, Arena *arena, const cJSON *range,
                              bool counts_bytes, const char *added, Extent *removed) {
  enum { PAIR_BYTES = 4 };
  ArenaMark mark = arena_mark(arena);
  Lines lines = lines_of(arena, text_of(document), counts_bytes);
  bool splits_start = false, splits_end = false;
  bool valid =
      locate_position(&lines, json_member_at(range, "start"), &removed->start, &splits_start) &&
      locate_position(&lines, json_member_at(range, "end"), &removed->end, &splits_end);
  arena_rewind(arena, mark);
  if (!valid || removed->start + splits_start > removed->end + splits_end)
    return NULL;
  removed->end += splits_end ? PAIR_BYTES : 0;
  return str_format(arena, "%s%s%s", splits_start ? REPLACEMENT_CHARACTER : "", added,
                    splits_end ? REPLACEMENT_CHARACTER : "")
      .data;
}

bool document_edit(Document *document, Arena *arena, const cJSON *change, bool counts_bytes) {
  const char *added = json_text_at(change, "text");
  const cJSON *range = json_member_at(change, "range");
  Extent removed = {0, (uint32_t)document->length};
  if (added && range && !cJSON_IsNull(range))
    added = read_range(document, arena, range, counts_bytes, added, &removed);
  if (!added)
    return false;
  size_t count = strlen(added), tail = document->length - removed.end;
  size_t length = removed.start + count + tail;
  if (length > MOST_MESSAGE_BYTES)
    return false;
  if (!document->text || length > document->length) {
    char *text = realloc(document->text, length + 1);
    if (!text)
      guard_starve(arena->guard);
    document->text = text;
  }
  memmove(document->text + removed.start + count, document->text + removed.end, tail);
  memcpy(document->text + removed.start, added, count);
  document->length = length;
  document->wants_details = false;
  return true;
}

static void cancel_work(Workspace *workspace) {
  atomic_store(&workspace->running->interrupt, STOP_CANCELLED);
  workspace->subject = NULL;
}

void document_outdate(Workspace *workspace, Document *document) {
  analysis_free(document->analysis);
  document->analysis = NULL;
  if (workspace->subject == document)
    cancel_work(workspace);
}

static void *work(void *data) {
  Workspace *workspace = data;
  analysis_run(workspace->running, &workspace->pool);
  eventfd_write(workspace->finished, 1);
  return NULL;
}

static Document *next_subject(const Workspace *workspace) {
  Document *for_tool = NULL;
  for (Document *document = workspace->documents; document; document = document->next) {
    if (!document->analysis)
      return document;
    if (!for_tool && document->analysis->wants_tool)
      for_tool = document;
  }
  return for_tool;
}

void workspace_work(Workspace *workspace, Arena *arena, const Settings *settings,
                    bool counts_bytes) {
  Document *document = next_subject(workspace);
  // A tool can take long, so it gives way to a document that has not been read, and runs again
  // later.
  if (document && !document->analysis && workspace->subject && workspace->running->uses_tool)
    cancel_work(workspace);
  if (!document || workspace->running)
    return;
  workspace->running = analysis_new(document->uri, text_of(document), settings, counts_bytes);
  if (workspace->running) {
    workspace->running->is_detailed = document->wants_details;
    workspace->running->uses_tool = document->analysis != NULL;
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  bool started =
      workspace->running && pthread_create(&workspace->worker, &attributes, work, workspace) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) {
    analysis_free(workspace->running);
    workspace->running = NULL;
    guard_starve(arena->guard);
  }
  workspace->subject = document;
}

Document *workspace_collect(Workspace *workspace) {
  eventfd_t count = 0;
  pthread_join(workspace->worker, NULL);
  eventfd_read(workspace->finished, &count);
  Document *document = workspace->subject;
  analysis_free(document ? document->analysis : workspace->running);
  if (document)
    document->analysis = workspace->running;
  workspace->running = NULL;
  workspace->subject = NULL;
  return document;
}
