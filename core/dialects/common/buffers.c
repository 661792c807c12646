#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"

const BufferModel control_flow_buffers = {.traits = MODEL_CONTROL_FLOW};
