// A description's `conversions`: ordered rules that give a tensor its buffer type.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_CONVERSIONS_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_CONVERSIONS_H

#include "core/bufd_hooks.h"
#include "protocol/formats/json_node.h"

// Of each list in a description. Every new type is tried against all of a list's rules.
enum { MAX_RULES = 256 };

typedef VEC(struct ConversionRule) Conversions;
typedef VEC(const char *) LayoutNames;

// Adds to `layouts` the dialect attributes that the rules give as layouts.
Conversions conversions_read(JsonNode *list, LayoutNames *layouts);

// Refuses a rule of the list if there are too many before it.
void require_few_rules(JsonNode *rule);

// As bufd_hooks.convert_type.
void conversions_apply(Context *ctx, const Conversions *rules, const bufd_type *tensor,
                       bufd_place place, bufd_conversion *conversion);

#endif
