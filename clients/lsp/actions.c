// Code actions: the fixes that diagnostics name, where an edit can make them, and showing the
// module.
#include "clients/lsp/answers.h"

enum { TRIGGERED_AUTOMATICALLY = 2, MOST_FIXES = 100 };

typedef struct Fix {
  const Analysis *analysis;
  const Annotation *annotation;
  const Annotation *advice; // The annotation, or the note of it that names the fix.
  Str title;
  Writer edits;
} Fix;

static void replace(Fix *fix, Extent extent, Str text) {
  write_edit(&fix->edits, &fix->analysis->lines, extent, text);
}

// Moving a read before a write

// The lines of an op, with the comment on the last. Empty if it shares one with other code.
static Extent lines_of_op(const Lines *lines, const PlacedOp *op) {
  uint32_t end = op->extent.start + (uint32_t)trim_trivia(text_in(lines, op->extent)).length;
  uint32_t next_line = line_of_offset(lines, end) + 1;
  Extent before = {lines->starts.items[line_of_offset(lines, op->extent.start)], op->extent.start};
  if (str_trim(text_in(lines, before)).length || next_line == lines->starts.count ||
      lines->starts.items[next_line] > op->extent.end)
    return (Extent){0};
  return (Extent){before.start, lines->starts.items[next_line]};
}

typedef struct Move {
  const Names *names;
  Arena *arena;
  StrMap needed; // The names that moving ops use,
  StrMap moved;  // and that they define.
} Move;

static Str bare_name(const Names *names, const Mention *mention) {
  return text_in(names->lines, token_at(names->lines->text, mention->extent.start));
}

// Whether the text in `extent` defines any of these names.
static bool defines_any(const Names *names, Extent extent, const StrMap *set) {
  for (uint32_t i = mentions_before(names, extent.start), end = mentions_before(names, extent.end);
       i < end; i++)
    if (mention_defines(&names->mentions.items[i]) &&
        str_map_get(set, bare_name(names, &names->mentions.items[i])))
      return true;
  return false;
}

// False if the op, or one in it, has to stay where it is.
static bool take_along(Move *move, const PlacedOp *op) {
  const Names *names = move->names;
  for (const PlacedOp *inner = op;; inner--) {
    if (!inner->is_movable)
      return false;
    if (inner == names->ops.items || inner[-1].extent.start < op->extent.start)
      break;
  }
  for (uint32_t i = mentions_before(names, op->extent.start),
                end = mentions_before(names, op->extent.end);
       i < end; i++) {
    const Mention *mention = &names->mentions.items[i];
    if (mention->extent.start < op->name.start)
      *str_map_slot(move->arena, &move->moved, bare_name(names, mention)) = move;
    else if (!extent_holds(op->extent, mention->definition))
      *str_map_slot(move->arena, &move->needed, bare_name(names, mention)) = move;
  }
  return true;
}

static const Annotation *note_with_role(const Annotation *annotation, NoteRole role) {
  for (uint32_t i = 0; i < annotation->notes.count; i++)
    if (annotation->notes.items[i].role == role)
      return &annotation->notes.items[i];
  return NULL;
}

// The read goes before the op of its own block that holds the write, with the ops between them that
// it needs. None of those may have an effect, so the program's values stay the same.
static bool move_read(Fix *fix) {
  const Names *names = &fix->analysis->names;
  const Annotation *write = note_with_role(fix->annotation, ROLE_WRITE);
  const PlacedOp *read = op_named_at(names, fix->advice->extent.start);
  if (!write || !read || read->extent.start <= write->extent.start)
    return false;
  Move move = {names, fix->edits.arena};
  VEC(Extent) taken = {0};
  const PlacedOp *op = read;
  for (;; op--) {
    Extent results = {op->extent.start, op->name.start};
    bool is_sibling = op->block == read->block;
    if (is_sibling && (op == read || defines_any(names, results, &move.needed))) {
      VEC_PUSH(move.arena, &taken, lines_of_op(names->lines, op));
      if (!VEC_LAST(&taken).end || extent_holds(op->extent, write->extent.start) ||
          !take_along(&move, op))
        return false;
    } else if (is_sibling && defines_any(names, op->extent, &move.moved)) {
      return false; // A region of this op uses one of the names for a value of its own.
    } else if (is_sibling && extent_holds(op->extent, write->extent.start)) {
      break;
    }
    if (op == names->ops.items || op->extent.start == read->block)
      return false;
  }
  Extent target = lines_of_op(names->lines, op);
  if (!target.end)
    return false;
  Writer text = {.arena = move.arena};
  for (uint32_t i = taken.count; i-- > 0;)
    write_str(&text, str_copy(move.arena, text_in(names->lines, taken.items[i])));
  replace(fix, (Extent){target.start, target.start}, writer_result(&text));
  for (uint32_t i = taken.count; i-- > 0;)
    replace(fix, taken.items[i], str(""));
  fix->title = str_format(move.arena, "Move the read on line %u before the write",
                          line_of_offset(names->lines, read->name.start) + 1);
  return true;
}

// Marks and attributes

static uint32_t skip_blanks(const Lines *lines, uint32_t offset) {
  return offset + (uint32_t)strspn(lines->text.data + offset, " \t");
}

// In the custom syntax of the op that the advice is at, marks follow the first operand.
static bool set_marks(Fix *fix, const char *op_name, const char *marks) {
  const Lines *lines = &fix->analysis->lines;
  const Mention *operand =
      mention_at(&fix->analysis->names, skip_blanks(lines, fix->advice->extent.end));
  if (!operand || !str_is(text_in(lines, fix->advice->extent), op_name))
    return false;
  Extent old = {operand->extent.end, operand->extent.end};
  for (Extent word; word = token_at(lines->text, skip_blanks(lines, old.end)),
                    word.end > word.start && str_is_among(text_in(lines, word), marks);)
    old.end = word.end;
  replace(fix, old, str_format(fix->edits.arena, " %s", marks));
  return true;
}

static bool mark_read_only(Fix *fix) {
  fix->title = str("Mark the op 'read_only' (nothing may write through its result)");
  return set_marks(fix, "bufferization.to_buffer", "read_only");
}

static bool mark_writable(Fix *fix) {
  fix->title = str("Mark the op 'restrict writable' (no other tensor may lie in its buffer)");
  return set_marks(fix, "bufferization.to_tensor", "restrict writable");
}

// The attribute stands between the argument's name and the next value's.
static bool make_argument_writable(Fix *fix) {
  const Lines *lines = &fix->analysis->lines;
  const char *attribute = "bufferization.writable",
             *argument = lines->text.data + fix->advice->extent.end;
  const char *found = memmem(argument, strcspn(argument, "%"), attribute, strlen(attribute));
  if (!found || text_in(lines, fix->advice->extent).data[0] != '%')
    return false;
  found += strlen(attribute);
  Extent value =
      token_at(lines->text, (uint32_t)(found + strspn(found, " \t=") - lines->text.data));
  replace(fix, value, str("true"));
  fix->title = str("Make the argument writable (callers must not need its contents afterwards)");
  return str_is(text_in(lines, value), "false");
}

#define SUGGESTION "; did you mean '"

static bool respell_op(Fix *fix) {
  if (!code_is(fix->advice->code, DIAG_UNKNOWN_OP))
    return false;
  const char *name = strstr(fix->advice->message.data, SUGGESTION) + strlen(SUGGESTION);
  Str suggested = {name, strcspn(name, "'")};
  replace(fix, fix->advice->extent, suggested);
  fix->title = str_format(fix->edits.arena, "Change to '%.*s'", STR_ARG(suggested));
  return true;
}

// A fix is known by the words of its advice. Each gives false if it cannot be made here.
static const struct {
  const char *advice;
  bool (*make)(Fix *fix);
} fixes[] = {
    {"move this read before the write", move_read},
    {"mark this op 'read_only'", mark_read_only},
    {"add those marks", mark_writable},
    {"remove 'bufferization.writable = false'", make_argument_writable},
    {SUGGESTION, respell_op},
};

static bool touches(Extent a, Extent b) {
  return a.start <= b.end && b.start <= a.end;
}

// A fix is offered at its diagnostic, and at the place that it changes.
static bool write_fix(Writer *out, const Question *question, const Annotation *annotation) {
  const Annotation *note = note_with_role(annotation, ROLE_FIX), *advice = note ? note : annotation;
  if (!touches(annotation->extent, question->range) && !touches(advice->extent, question->range))
    return false;
  size_t i = 0;
  while (i < COUNT_OF(fixes) && !strstr(advice->message.data, fixes[i].advice))
    i++;
  Fix fix = {question->analysis, annotation, advice, .edits.arena = out->arena};
  begin_workspace_edit(&fix.edits, question->analysis->uri);
  if (i == COUNT_OF(fixes) || !fixes[i].make(&fix))
    return false;
  end_workspace_edit(&fix.edits);
  json_object_item(out);
  json_put_string(out, "title", fix.title);
  json_put_string(out, "kind", str("quickfix"));
  json_put(out, "edit", writer_result(&fix.edits).data);
  json_put(out, "diagnostics", "[");
  write_diagnostic(out, question->analysis, annotation);
  write_text(out, "]}");
  return true;
}

const char *answer_actions(Writer *out, const Question *question) {
  const Analysis *analysis = question->analysis;
  const cJSON *only = json_member_at(question->params, "context.only"), *kind = NULL;
  const cJSON *trigger = json_member_at(question->params, "context.triggerKind");
  bool wants_all = !cJSON_IsArray(only), wants_fixes = wants_all;
  cJSON_ArrayForEach(kind, only) {
    wants_fixes |= cJSON_IsString(kind) && strcmp(kind->valuestring, "quickfix") == 0;
  }
  write_char(out, '[');
  wants_fixes &= question->abilities->takes_quick_fixes;
  for (uint32_t i = 0, count = 0;
       wants_fixes && i < analysis->annotations.count && count < MOST_FIXES; i++)
    count += write_fix(out, question, &analysis->annotations.items[i]);
  // Unasked for, it would light the editor's bulb on every line.
  bool is_automatic = cJSON_IsNumber(trigger) && trigger->valueint == TRIGGERED_AUTOMATICALLY;
  if (question->abilities->shows_documents && wants_all && !is_automatic) {
    json_item(out);
    write_text(out, "{\"title\":\"Show the transformed module\",\"command\":\"" SHOW_MODULE
                    "\",\"arguments\":[");
    json_write_string(out, str(analysis->uri));
    write_text(out, "]}");
  }
  write_char(out, ']');
  return NULL;
}
