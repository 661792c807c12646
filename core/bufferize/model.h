#ifndef BUFD_CORE_BUFFERIZE_MODEL_H
#define BUFD_CORE_BUFFERIZE_MODEL_H

#include "core/ir/row.h"

struct BufferModel {
  uint32_t traits;
};

#endif
