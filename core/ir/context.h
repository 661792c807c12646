// All the state of one job. A context and everything made from it belong to one thread, and live
// until context_release. Every function that takes a context can stop the job (see guard.h).
#ifndef BUFD_CORE_IR_CONTEXT_H
#define BUFD_CORE_IR_CONTEXT_H

#include "core/support/arena.h"
#include "core/support/diagnostic.h"
#include "core/support/guard.h"
#include "core/support/table.h"

typedef struct Type Type;
typedef struct Attr Attr;
typedef struct Dialect Dialect;
typedef struct TextIndex TextIndex;

// Where an op or a block argument comes from. A zeroed location is unknown.
typedef struct Loc {
  const Attr *attr;      // What loc(...) said, or NULL if the input gave none.
  uint32_t line, column; // The place in the input, from 1. See also Context.json_path.
} Loc;

typedef struct LineAndColumn {
  uint32_t line, column;
} LineAndColumn;

// A dialect's tensor-like type and the buffer-like type that it becomes, each by what follows the
// '!' up to any '<'. The parameters carry over.
typedef struct TypePair {
  Str tensor, buffer;
} TypePair;

typedef struct Context {
  Guard guard;
  Arena arena;   // IR, types and attributes.
  Arena scratch; // Temporaries. Rewound after each stage, and after each run of a pass.

  // Set by the owner after context_init.
  const Dialect *const *dialects;       // Ends with NULL.
  VEC(TypePair) type_pairs;             // Before any type is made.
  VEC(const struct bufd_hooks *) hooks; // See core/bufd_hooks.h.
  bool allow_unregistered;
  // Another tool can take over, so a pass fails rather than leave work undone for an unknown op.
  bool refuses_undescribed;
  bool explains_types; // Bufferization gives a remark for each tensor.
  Str input_name;
  DiagnosticSink *diagnostic_sink;
  void *diagnostic_data;
  bool recovers; // The text reader and the verifier go on after an error.

  // For an editor. The index is valid during the call, and comes only if the context `recovers`.
  // With a sink, the reader steps over ops whose syntax it lacks, and only the index tells of them.
  bool places_in_input; // Diagnostics point into the input, whatever a loc(...) says.
  void (*index_sink)(void *data, const TextIndex *index);
  void *index_data;

  // Set by a reader whose input has no lines. Loc.line is then a number that only it understands.
  Str (*json_path)(struct Context *ctx, uint32_t position);
  void *json_path_data;
  // The places in one file that such an input gives for its ops, which few jobs ask for as
  // attributes. A Loc without an attribute has one if Loc.column, from 1, is its number here.
  Str origin_file;
  VEC(LineAndColumn) origins;

  Loc reading; // Where context_enter was last called: the place to blame for nesting.
  // If set, locations share so much that spelling out a nested one fails with this.
  const Diagnostic *vast_locations;
  unsigned error_count;

  HashSet types, attrs, affine_exprs;
  StrMap op_infos;
  PtrMap distinct_attrs;  // By number, what those of the module that was read last refer to.
  uint32_t marks, traits; // Of all those ops together, so that a search can be spared.
  PtrMap *causes;         // By op. NULL unless the job records them: see cause.h.
  PtrMap data_layouts;    // By op. See core/buffers/data_layout.h.
  struct HookAnswers *hook_answers;
  const Type *index_type, *integer_types[65]; // Asked for so often that hashing would show.
} Context;

// Allocates nothing, and sets the default limits. `pool` may be NULL. The context must not move.
void context_init(Context *ctx, ChunkPool *pool);
void context_release(Context *ctx);

// Goes back to a copy that was taken before any type, attribute or op was made. The guard and the
// arenas stay as they are.
void context_restore(Context *ctx, const Context *before);

// Readers bracket each recursive step with these, so no later recursion needs a check of its own.
void context_enter(Context *ctx, Loc loc);
static inline void context_leave(Context *ctx) {
  ctx->guard.nesting--;
}
_Noreturn void context_too_deep(Context *ctx, Loc loc);

#endif
