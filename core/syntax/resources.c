#include "core/syntax/resources.h"

typedef struct Group {
  Str name;
  StrMap by_key;
  StrVec keys; // Those to print, which may repeat or name nothing.
} Group;

typedef struct Section {
  StrMap by_name;
  VEC(Group *) groups;
} Section;

static Group *group_named(Arena *arena, Section *section, Str name) {
  void **slot = str_map_slot(arena, &section->by_name, name);
  if (!*slot) {
    Group *group = ARENA_NEW(arena, Group);
    group->name = name;
    VEC_PUSH(arena, &section->groups, group);
    *slot = group;
  }
  return *slot;
}

// Each of the section's three levels is opened only when an entry needs it.
typedef struct Nesting {
  Writer *out;
  int open;
} Nesting;

static void close_to(Nesting *nesting, int level) {
  static const char *const closers[] = {"\n#-}\n", "\n  }", "\n    }"};
  while (nesting->open > level)
    write_text(nesting->out, closers[--nesting->open]);
}

static void write_entry(Nesting *nesting, const Resource *resource) {
  Writer *out = nesting->out;
  write_text(out, nesting->open ? ",\n" : "\n{-#\n");
  if (nesting->open < 2)
    write_text(out, resource->external ? "  external_resources: {\n" : "  dialect_resources: {\n");
  if (nesting->open < 3) {
    write_text(out, "    ");
    spell_name(out, resource->group);
    write_text(out, ": {\n");
  }
  nesting->open = 3;
  write_text(out, "      ");
  spell_name(out, resource->key);
  write_text(out, ": ");
  write_str(out, resource->value);
}

void write_resources(Writer *out, const Module *module, const Aliases *mentioned, Bound bytes) {
  if (!module->resources.count)
    return;
  Arena *arena = mentioned->arena;
  Section sections[2] = {0};
  Group *builtin = group_named(arena, &sections[0], str("builtin"));
  for (uint32_t i = 0; i < mentioned->resources.count; i++)
    VEC_PUSH(arena, &builtin->keys, mentioned->resources.items[i]->text);
  for (uint32_t i = 0; i < module->resources.count; i++) {
    Resource *resource = &module->resources.items[i];
    Group *group = group_named(arena, &sections[resource->external], resource->group);
    *str_map_slot(arena, &group->by_key, resource->key) = resource;
    if (group != builtin || mentioned->hides_resources)
      VEC_PUSH(arena, &group->keys, resource->key);
  }

  Nesting nesting = {out};
  for (const Section *section = sections; section < sections + COUNT_OF(sections); section++) {
    for (uint32_t i = 0; i < section->groups.count; i++) {
      Group *group = section->groups.items[i];
      for (uint32_t key = 0; key < group->keys.count; key++) {
        guard_poll(&mentioned->ctx->guard);
        void **slot = str_map_slot(arena, &group->by_key, group->keys.items[key]);
        const Resource *resource = *slot;
        if (resource && !bound_is_passed(bytes, resource->value.length))
          write_entry(&nesting, resource);
        *slot = NULL;
      }
      close_to(&nesting, 2);
    }
    close_to(&nesting, 1);
  }
  close_to(&nesting, 0);
}
