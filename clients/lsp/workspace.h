// The open documents, and the one worker thread that analyses them. Main thread only.
#ifndef BUFD_CLIENTS_LSP_WORKSPACE_H
#define BUFD_CLIENTS_LSP_WORKSPACE_H

#include "clients/lsp/analysis.h"

#include <pthread.h>

typedef struct Document {
  struct Document *next;
  char *uri, *text;
  size_t length;
  int version;
  bool wants_details; // Of this version. See Analysis.
  Analysis *analysis; // NULL until this version has been analysed.
} Document;

typedef struct Workspace {
  Document *documents; // The one that changed last comes first.
  int finished;        // A descriptor that can be read once the worker has ended.

  pthread_t worker;
  Analysis *running;
  Document *subject; // Of `running`, or NULL if that has gone stale.
  ChunkPool pool;    // The worker's.
} Workspace;

// Those that take an arena use it for temporaries, and stop its guard if memory runs out.

bool workspace_open(Workspace *workspace);
void workspace_close(Workspace *workspace);

Document *document_find(const Workspace *workspace, const char *uri); // NULL if it is not open.
Document *document_open(Workspace *workspace, Arena *arena, const char *uri);
void document_close(Workspace *workspace, Document *document);

// Applies a TextDocumentContentChangeEvent, if it is valid. Call document_outdate after it.
bool document_edit(Document *document, Arena *arena, const cJSON *change, bool counts_bytes);

// Drops the analysis, and cancels one that is running.
void document_outdate(Workspace *workspace, Document *document);
void document_put_first(Workspace *workspace, Document *document);

// Starts the worker if it is idle and a document needs it.
void workspace_work(Workspace *workspace, Arena *arena, const Settings *settings,
                    bool counts_bytes);

// Waits for the worker. Gives the document that now has an analysis, or NULL if it went stale.
Document *workspace_collect(Workspace *workspace);

#endif
