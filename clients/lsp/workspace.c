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

bool document_edit(Document *document, Arena *arena, const cJSON *change, bool counts_bytes) {
  const char *added = json_text_at(change, "text");
  const cJSON *range = json_member_at(change, "range");
  Extent removed = {0, (uint32_t)document->length};
  if (range && !cJSON_IsNull(range)) {
    ArenaMark mark = arena_mark(arena);
    Lines lines = lines_of(arena, text_of(document), counts_bytes);
    added = extent_of_range(&lines, range, &removed) ? added : NULL;
    arena_rewind(arena, mark);
  }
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

void document_outdate(Workspace *workspace, Document *document) {
  analysis_free(document->analysis);
  document->analysis = NULL;
  if (workspace->subject != document)
    return;
  atomic_store(&workspace->running->interrupt, STOP_CANCELLED);
  workspace->subject = NULL;
}

static void *work(void *data) {
  Workspace *workspace = data;
  analysis_run(workspace->running, &workspace->pool);
  eventfd_write(workspace->finished, 1);
  return NULL;
}

void workspace_work(Workspace *workspace, Arena *arena, const Settings *settings,
                    bool counts_bytes) {
  Document *document = workspace->documents;
  while (document && document->analysis)
    document = document->next;
  if (!document || workspace->running)
    return;
  workspace->running = analysis_new(document->uri, text_of(document), settings, counts_bytes);
  if (workspace->running)
    workspace->running->is_detailed = document->wants_details;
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
  if (document)
    document->analysis = workspace->running;
  else
    analysis_free(workspace->running);
  workspace->running = NULL;
  workspace->subject = NULL;
  return document;
}
