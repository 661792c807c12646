// Placing findings in the document, and telling the file's faults from bufd's own limits.
#include "clients/lsp/analysis.h"

enum { MOST_NOTICE_NOTES = 20 };

static bool is_in_document(const Analysis *analysis, Place place) {
  return place.line && str_equal(place.file, analysis->recipe.request.name);
}

// What has no place in the document is put at the RUN line, and says where it is.
static Annotation annotation_of(Analysis *analysis, const Finding *finding) {
  Arena *arena = &analysis->arena;
  Place place = finding->place;
  Annotation annotation = {finding->severity, str_copy(arena, str(finding->code)).data,
                           analysis->recipe.origin, str_copy(arena, finding->message)};
  if (is_in_document(analysis, place))
    annotation.extent =
        token_at(analysis->lines.text, offset_of_place(&analysis->lines, place.line, place.column));
  else if (place.file.length && !str_equal(place.file, analysis->recipe.request.name))
    annotation.message =
        str_format(arena, "%.*s%s%.*s: %s", STR_ARG(place.file),
                   place.json_path.length ? ", at " : "", (int)place.json_path.length,
                   place.json_path.length ? place.json_path.data : "", annotation.message.data);
  for (size_t i = 0; i < finding->note_count; i++)
    VEC_PUSH(arena, &annotation.notes, annotation_of(analysis, &finding->notes[i]));
  for (NoteRole role = ROLE_DEFINITION; finding->role && role <= ROLE_FIX; role++)
    if (strcmp(finding->role, note_role_name(role)) == 0)
      annotation.role = role;
  if (finding->buffer.type.length) {
    const char *cause = finding->buffer.cause;
    annotation.buffer = finding->buffer;
    annotation.buffer.type = str_copy(arena, finding->buffer.type);
    annotation.buffer.cause = cause ? str_copy(arena, str(cause)).data : NULL;
    annotation.buffer.function = (Str){0};
  }
  return annotation;
}

void add_notice(Analysis *analysis, Extent extent, Str message) {
  Annotation added = {SEVERITY_REMARK, diagnostic_code_name(DIAG_PIPELINE), extent, message};
  if (!analysis->notice.message.length)
    analysis->notice = added;
  else if (analysis->notice.notes.count < MOST_NOTICE_NOTES)
    VEC_PUSH(&analysis->arena, &analysis->notice.notes, added);
}

void add_pipeline_notice(void *data, const Diagnostic *diagnostic) {
  Analysis *analysis = data;
  add_notice(analysis, analysis->recipe.origin,
             str_format(&analysis->arena,
                        "bufd cannot run this pipeline, so it only checks the file: %.*s",
                        STR_ARG(diagnostic->message)));
}

// A file is not wrong because a pass that nobody asked for fails on it, or because bufd or the tool
// does not know one of its ops.
static bool blames_file(const Analysis *analysis, const Finding *error) {
  if (code_is(error->code, DIAG_BUDGET) || code_is(error->code, DIAG_DESCRIPTION))
    return true;
  return analysis->recipe.source != FROM_DEFAULT && !code_is(error->code, DIAG_FALLBACK) &&
         !str_starts_with(error->message, NOT_BUFFERIZED) &&
         !str_starts_with(error->message, NOT_DEALLOCATED);
}

void add_finding(Analysis *analysis, const Finding *finding, bool is_from_pass) {
  Annotation annotation = annotation_of(analysis, finding);
  if (is_from_pass && finding->severity == SEVERITY_ERROR && !blames_file(analysis, finding))
    add_notice(analysis, annotation.extent,
               str_format(&analysis->arena, "the pipeline stops here, so there are no hints: %s",
                          annotation.message.data));
  else
    VEC_PUSH(&analysis->arena, &analysis->annotations, annotation);
}
