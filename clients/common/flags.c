#include "clients/common/flags.h"

#include "core/passes/options.h"

bool flags_refuse(FlagReader *reader, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!reader->complaint)
    reader->complaint = str_vformat(reader->arena, format, arguments).data;
  va_end(arguments);
  return false;
}

static const char *take(FlagReader *reader) {
  return reader->next < reader->arguments.count ? reader->arguments.items[reader->next++] : NULL;
}

bool flags_next(FlagReader *reader, Argument *argument) {
  const char *text = take(reader);
  if (text && !reader->only_files && strcmp(text, "--") == 0) {
    reader->only_files = true;
    text = take(reader);
  }
  if (!text)
    return false;
  *argument = (Argument){text};
  if (reader->only_files || text[0] != '-' || text[1] == '\0')
    return true;
  text += text[1] == '-' ? 2 : 1;
  argument->name = (Str){text, strcspn(text, "=")};
  argument->value = text[argument->name.length] ? text + argument->name.length + 1 : NULL;
  return true;
}

bool flags_take_value(FlagReader *reader, Argument *argument) {
  if (!argument->value)
    argument->value = take(reader);
  return argument->value ||
         flags_refuse(reader, "'%s%.*s' needs a value", argument->name.length > 1 ? "--" : "-",
                      STR_ARG(argument->name));
}

static void refuse_value(FlagReader *reader, const Flag *flag, const char *wanted,
                         const char *value) {
  flags_refuse(reader, "'--%s' takes %s, not '%s'", flag->name, wanted, value);
}

// "a, b or c"
static const char *choices_text(Arena *arena, const Flag *flag) {
  Writer text = {.arena = arena};
  for (Str rest = str(flag->value_name); rest.length > 0;) {
    Str choice = str_split(&rest, '|');
    write_text(&text, text.length == 0 ? "" : rest.length > 0 ? ", " : " or ");
    write_str(&text, choice);
  }
  return writer_result(&text).data;
}

static void set_mode(FlagReader *reader, const Flag *flag, const char *value, const char **field) {
  bool on = false;
  if (option_text_to_bool(str(value), &on))
    *field = on ? flag->preset : NULL;
  else if (flag_choice(flag, str(value)) >= 0)
    *field = value;
  else
    refuse_value(reader, flag, choices_text(reader->arena, flag), value);
}

// It may end in K, M or G, for powers of 1024.
static void set_number(FlagReader *reader, const Flag *flag, const char *value, size_t *field) {
  static const char suffixes[] = "KMG";
  Str digits = str(value);
  const char *suffix = digits.length ? strchr(suffixes, value[digits.length - 1]) : NULL;
  unsigned shift = suffix ? 10 * (unsigned)(suffix - suffixes + 1) : 0;
  digits.length -= suffix != NULL;
  uint64_t number = 0;
  if (number_parse(digits, flag->highest >> shift, &number) && number << shift >= flag->lowest)
    *field = number << shift;
  else
    refuse_value(
        reader, flag,
        str_format(reader->arena, "a number from %zu to %zu", flag->lowest, flag->highest).data,
        value);
}

static void add_items(Arena *arena, const Flag *flag, const char *value, TextVec *list) {
  if (!(flag->uses & USE_COMMAS))
    VEC_PUSH(arena, list, value);
  else
    for (Str rest = str(value); rest.length > 0;)
      VEC_PUSH(arena, list, str_copy(arena, str_split(&rest, ',')).data);
}

void flags_set(FlagReader *reader, const Flag *flag, void *fields, Argument *argument) {
  bool needs_value = flag->kind != FLAG_SWITCH && flag->kind != FLAG_MODE;
  if (needs_value && !flags_take_value(reader, argument))
    return;
  const char *value = argument->value ? argument->value : "";
  union {
    TextVec list;
    Bound bound;
  } unused = {0};
  void *field = flag->uses & USE_UNUSED ? &unused : flag_field(flag, fields);
  switch (flag->kind) {
  case FLAG_SWITCH:
    if (!option_text_to_bool(str(value), field))
      refuse_value(reader, flag, "true or false", value);
    break;
  case FLAG_MODE:
    set_mode(reader, flag, value, field);
    break;
  case FLAG_CHOICE:
    if (flag_choice(flag, str(value)) < 0)
      refuse_value(reader, flag, choices_text(reader->arena, flag), value);
    else
      *(int *)field = (int)flag->lowest + flag_choice(flag, str(value));
    break;
  case FLAG_NUMBER:
    set_number(reader, flag, value, field);
    break;
  case FLAG_BOUND:
    ((Bound *)field)->given = true;
    if (!number_parse(str(value), LARGEST_FIGURE, &((Bound *)field)->most))
      refuse_value(reader, flag, FIGURE_RULE, value);
    break;
  case FLAG_TEXT:
    *(const char **)field = value;
    break;
  case FLAG_LIST:
    add_items(reader->arena, flag, value, field);
    break;
  }
}

void flags_write_entry(Writer *out, const char *lead, const char *name, const char *value,
                       const char *summary) {
  enum { SUMMARY_COLUMN = 34 };
  Str left = str_format(out->arena, "%s%s%s%s", lead, name, value ? "=" : "", value ? value : "");
  bool fits = left.length < SUMMARY_COLUMN - 1;
  write_str(out, str_format(out->arena, "%s%s%*s%s\n", left.data, fits ? "" : "\n",
                            SUMMARY_COLUMN - (fits ? (int)left.length : 0), "", summary));
}

void flags_write_help(Writer *out, const Flag *table, unsigned without) {
  for (const Flag *flag = table; flag->name; flag++) {
    if (!flag->summary || (flag->uses & without))
      continue;
    const char *summary = flag->summary;
    if (flag->kind == FLAG_MODE)
      summary = str_format(out->arena, "%s; takes =%s", summary, flag->value_name).data;
    else if (flag->preset)
      summary = str_format(out->arena, "%s (default: %s)", summary, flag->preset).data;
    flags_write_entry(out, flag->name[1] ? "  --" : "  -", flag->name,
                      flag->kind == FLAG_MODE ? NULL : flag->value_name, summary);
  }
}

void flags_set_presets(FlagReader *reader, const Flag *table, void *fields) {
  for (const Flag *flag = table; flag->name; flag++)
    if (flag->preset && flag->kind != FLAG_MODE)
      flags_set(reader, flag, fields, &(Argument){.value = flag->preset});
}
