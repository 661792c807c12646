// The picture of one function: its bytes over time, and its buffers' lifetimes against offsets.
#ifndef BUFD_CLIENTS_OPT_REPORT_CHART_H
#define BUFD_CLIENTS_OPT_REPORT_CHART_H

#include "protocol/formats/json.h"

// `rank` tells the charts of a page apart. Only the largest `*boxes_left` buffers and copies are
// drawn, and they are taken off that count.
Str chart_render(Arena *arena, const cJSON *function, uint32_t rank, uint32_t *boxes_left);

#endif
