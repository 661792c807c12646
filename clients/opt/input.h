// The input file of bufd-opt.
#ifndef BUFD_CLIENTS_OPT_INPUT_H
#define BUFD_CLIENTS_OPT_INPUT_H

#include "protocol/job.h"

typedef struct Input {
  const char *name; // As diagnostics give it.
  Str text;
  InputForm form;
  bool mapped;
} Input;

// "-" is standard input. Says what went wrong and returns false if the file cannot be read.
bool input_open(Input *input, const char *path);
void input_close(Input *input);

#endif
