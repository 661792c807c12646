// Builds a SARIF 2.1.0 log in `findings->json`.
#ifndef BUFD_CLIENTS_COMMON_SARIF_H
#define BUFD_CLIENTS_COMMON_SARIF_H

#include "clients/common/findings.h"

void sarif_start(Findings *findings);
void sarif_add(Findings *findings, const Finding *finding);
void sarif_finish(Findings *findings, bool succeeded);

#endif
