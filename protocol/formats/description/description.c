#include "protocol/formats/description/description.h"

#include "core/ir/report.h"
#include "core/support/utf8.h"
#include "protocol/formats/description/ops.h"
#include "protocol/formats/description/policies.h"
#include "protocol/formats/description/reader.h"

enum { FORMAT_VERSION = 1, MAX_FILES = 256, MAX_TYPE_PAIRS = 256, MAX_OPS = 4096 };

typedef struct DescribedDialect {
  Dialect dialect;
  VEC(OpRow) rows;
} DescribedDialect;

typedef struct File {
  const DescriptionSource *source;
  const cJSON *json;
  DescribedDialect *described; // NULL if it names no dialect.
} File;

typedef struct Loader {
  Context *ctx;
  File *files;
  size_t file_count;
  VEC(const Dialect *) dialects;
  StrMap described, op_files;
  uint32_t op_count;
  DiagnosticSink *sink;
  void *sink_data;
} Loader;

static void parse(Context *ctx, File *file) {
  Str text = utf8_skip_bom(file->source->text);
  JsonError error;
  file->json = json_parse(&ctx->arena, text, &error);
  if (!file->json)
    fail_at(ctx, DIAG_DESCRIPTION, loc_of_offset(ctx, text, 1, error.offset), "%s", error.reason);
}

static DescribedDialect *dialect_for(Loader *loader, JsonNode *node) {
  Context *ctx = loader->ctx;
  const char *name = description_word(node);
  if (!name)
    return NULL;
  void **slot = str_map_slot(&ctx->arena, &loader->described, str(name));
  if (*slot)
    return *slot;
  const Dialect *built_in = dialect_named(ctx, str(name));
  if (built_in)
    json_fail(node, "the dialect '%s' is built in, and a description cannot change it", name);
  DescribedDialect *described = *slot = ARENA_NEW(&ctx->arena, DescribedDialect);
  described->dialect = (Dialect){name, .is_open = true};
  VEC_PUSH(&ctx->arena, &loader->dialects, &described->dialect);
  return described;
}

static Str read_type_name(JsonNode *node, const char *key) {
  json_require(node, key);
  Str name = str(description_dotted_name(node, "!"));
  for (uint32_t i = 0; i < node->ctx->type_pairs.count; i++) {
    const TypePair *pair = &node->ctx->type_pairs.items[i];
    if (str_equal(name, pair->tensor) || str_equal(name, pair->buffer))
      json_fail(node, "the type '!%s' is described twice", name.data);
  }
  return name;
}

static void read_type(JsonNode *node, const char *dialect) {
  enum { TENSOR, BUFFER, SUMMARY, KEY_COUNT };
  static const char *const keys[] = {"tensor", "buffer", "summary"};
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, KEY_COUNT);
  description_text(&members[SUMMARY]);
  Context *ctx = node->ctx;
  if (ctx->type_pairs.count == MAX_TYPE_PAIRS)
    json_fail(node, "a job may describe at most %d types", MAX_TYPE_PAIRS);
  TypePair pair = {read_type_name(&members[TENSOR], "tensor")};
  pair.buffer = read_type_name(&members[BUFFER], "buffer");
  description_require_dialect(&members[TENSOR], pair.tensor.data, dialect);
  description_require_dialect(&members[BUFFER], pair.buffer.data, dialect);
  if (str_equal(pair.tensor, pair.buffer))
    json_fail(&members[BUFFER], "a type cannot be its own buffer type");
  VEC_PUSH(&ctx->arena, &ctx->type_pairs, pair);
}

static void read_op(Loader *loader, File *file, JsonNode *node) {
  Arena *arena = &loader->ctx->arena;
  if (loader->op_count++ == MAX_OPS)
    json_fail(node, "a job may describe at most %d ops", MAX_OPS);
  DescribedDialect *described = file->described;
  OpRow row = description_read_op(node, described->dialect.name);
  void **slot = str_map_slot(arena, &loader->op_files, str(row.name));
  const File *earlier = *slot;
  if (earlier)
    json_fail(node, "the op '%s' is already described in %.*s", row.name,
              STR_ARG(earlier->source->name));
  *slot = file;
  VEC_PUSH(arena, &described->rows, row);
  described->dialect.rows = described->rows.items;
  described->dialect.row_count = described->rows.count;
}

static void read_declarations(Loader *loader, File *file, JsonNode *root) {
  enum { VERSION, DIALECT, TYPES, OPS, SUMMARY, SCHEMA, CONVERSIONS, POLICIES, KEY_COUNT };
  static const char *const keys[] = {"version", "dialect", "types",       "ops",
                                     "summary", "$schema", "conversions", "policies"};
  if (file - loader->files == MAX_FILES)
    json_fail(root, "a job may have at most %d descriptions", MAX_FILES);
  // First, since another version may have other keys.
  JsonNode version = json_member(root, "version");
  json_require(&version, "version");
  if (!cJSON_IsNumber(version.json) || version.json->valuedouble != FORMAT_VERSION)
    json_fail(&version, "this bufd reads descriptions whose version is the number %d",
              FORMAT_VERSION);
  JsonNode members[KEY_COUNT];
  json_members(root, keys, members, KEY_COUNT);
  description_text(&members[SUMMARY]);
  description_text(&members[SCHEMA]);
  if (members[TYPES].json || members[OPS].json)
    json_require(&members[DIALECT], "dialect");
  file->described = dialect_for(loader, &members[DIALECT]);
  FOR_EACH_JSON (type, &members[TYPES], cJSON_Array)
    read_type(&type, file->described->dialect.name);
}

// Constraints make types, and a type must know by then whether any file pairs it.
static void read_ops(Loader *loader, File *file, JsonNode *root) {
  JsonNode ops = json_member(root, "ops");
  FOR_EACH_JSON (op, &ops, cJSON_Array)
    read_op(loader, file, &op);
}

static void check_ops(Loader *loader, File *file, JsonNode *root) {
  (void)loader, (void)file;
  JsonNode ops = json_member(root, "ops");
  FOR_EACH_JSON (op, &ops, cJSON_Array)
    description_check_op(&op);
}

static void read_policies(Loader *loader, File *file, JsonNode *root) {
  (void)file;
  description_read_policies(loader->ctx, root);
}

static void for_each_file(Loader *loader, void (*read)(Loader *, File *, JsonNode *)) {
  Context *ctx = loader->ctx;
  for (File *file = loader->files; file != ITEMS_AFTER(loader->files, loader->file_count); file++) {
    ctx->input_name = file->source->name;
    if (!file->json)
      parse(ctx, file);
    JsonNode root = json_root(ctx, file->json);
    read(loader, file, &root);
    ctx->json_path = NULL;
    ctx->reading = (Loc){0};
  }
}

// Any file may refer to what any other describes.
static void load(void *data) {
  Loader *loader = data;
  Context *ctx = loader->ctx;
  for (const Dialect *const *dialect = ctx->dialects; *dialect; dialect++)
    VEC_PUSH(&ctx->arena, &loader->dialects, *dialect);
  for_each_file(loader, read_declarations);
  for_each_file(loader, read_ops);
  VEC_PUSH(&ctx->arena, &loader->dialects, NULL);
  ctx->dialects = loader->dialects.items;
  for_each_file(loader, check_ops);
  for_each_file(loader, read_policies);
}

// Whichever reader finds a fault, it is one of the description.
static void forward_diagnostic(void *data, const Diagnostic *diagnostic) {
  const Loader *loader = data;
  Diagnostic *copy = ARENA_NEW(&loader->ctx->arena, Diagnostic);
  *copy = *diagnostic;
  copy->code = DIAG_DESCRIPTION;
  if (diagnostic->code == DIAG_OP_ROW)
    copy->place = loc_place(loader->ctx, loader->ctx->reading);
  if (loader->sink)
    loader->sink(loader->sink_data, copy);
}

void descriptions_load(Context *ctx, const DescriptionSource *sources, size_t count) {
  if (count == 0)
    return;
  Loader loader = {ctx, ARENA_ARRAY(&ctx->arena, File, count), count, .sink = ctx->diagnostic_sink,
                   .sink_data = ctx->diagnostic_data};
  for (size_t i = 0; i < count; i++)
    loader.files[i] = (File){&sources[i], sources[i].json};
  Str input_name = ctx->input_name;
  ctx->diagnostic_sink = forward_diagnostic;
  ctx->diagnostic_data = &loader;
  StopReason stop = guard_run(&ctx->guard, load, &loader);
  ctx->diagnostic_sink = loader.sink;
  ctx->diagnostic_data = loader.sink_data;
  ctx->input_name = input_name;
  ctx->json_path = NULL;
  ctx->reading = (Loc){0};
  if (stop != STOP_NONE)
    guard_stop(&ctx->guard, stop);
}
