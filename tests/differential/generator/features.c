#include "tests/differential/generator/features.h"

#include "core/support/writer.h"
#include "tests/differential/random.h"

#define X(constant, name, weight, needs) {name, weight, needs},
static const struct {
  const char *name;
  uint32_t weight;
  Features needs;
} rows[] = {FEATURES(X)};
#undef X

Features features_parse(Str list, Str *unknown) {
  Features features = 0;
  while (list.length) {
    Str word = str_split(&list, ',');
    bool removes = str_starts_with(word, "-");
    Str name = str_drop(word, removes);
    Features named = 0;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
      named |= (Features)(str_is(name, "all") || str_is(name, rows[i].name)) << i;
    // What needs a feature goes with it.
    for (size_t i = 0; removes && i < FEATURE_COUNT; i++)
      named |= (Features)((rows[i].needs & named) != 0) << i;
    features = removes ? features & ~named : features | named;
    *unknown = named ? *unknown : word;
  }
  return features;
}

Str features_text(Arena *arena, Features features) {
  Writer out = {arena};
  for (size_t i = 0; i < FEATURE_COUNT; i++) {
    if (!(features >> i & 1))
      continue;
    write_text(&out, out.length ? "," : "");
    write_text(&out, rows[i].name);
  }
  return str_copy(arena, writer_result(&out));
}

static Features draw_one(Features allowed, uint64_t *random) {
  uint32_t total = 0;
  for (size_t i = 0; i < FEATURE_COUNT; i++)
    total += allowed >> i & 1 ? rows[i].weight : 0;
  uint32_t roll = random_below(random, total);
  for (size_t i = 0; i < FEATURE_COUNT; i++) {
    uint32_t weight = allowed >> i & 1 ? rows[i].weight : 0;
    if (roll < weight)
      return (Features)1 << i | rows[i].needs;
    roll -= weight;
  }
  return 0;
}

Features features_draw(Features allowed, uint64_t seed) {
  uint64_t random = hash_mix(4, seed);
  Features features = draw_one(allowed, &random);
  const Features own_kinds = HAS(COPIES) | HAS(WIDE) | HAS(MIXTURES) | HAS(OWNERSHIP) | HAS(NESTS) |
                             HAS(NESTED_GLOBALS) | HAS(LOST_GLOBALS);
  if (features & own_kinds)
    return features;
  allowed &= ~own_kinds;
  for (uint32_t more = random_below(&random, 5); more > 0; more--)
    features |= draw_one(allowed, &random);

  // These change what the statements of the others do, so they come up more often.
  const Features bases = HAS(TENSORS) | HAS(BUFFERS);
  if (!(features & bases))
    features |= draw_one(allowed & bases ? allowed & bases : bases, &random);
  if (random_below(&random, 4) == 0)
    features |= allowed & bases;
  if ((features & HAS(BUFFERS)) && random_below(&random, 3) == 0)
    features |= allowed & HAS(CALLEES);

  // Only these have statements that can do without a buffer which nothing frees.
  const Features by_hand = HAS(BUFFERS) | HAS(FREES) | HAS(ALL_FREES) | HAS(REALLOC) |
                           HAS(CALLEES) | HAS(PUBLIC) | HAS(GLOBALS) | HAS(ADDRESSES) |
                           HAS(ZERO_STRIDES);
  return features & HAS(ALL_FREES) ? features & by_hand : features;
}

bool features_lack_frees(Features features) {
  return features & (HAS(OWNERSHIP) | HAS(SOME_FREES) | HAS(NESTS));
}

bool features_lose_buffers(Features features) {
  return features & HAS(LOST_GLOBALS);
}

bool features_return_any_argument(Features features) {
  return features & HAS(NESTS);
}
