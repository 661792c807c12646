#include "protocol/description/policies.h"

void description_read_policies(Context *ctx, JsonNode *description) {
  (void)ctx;
  JsonNode policies = json_member(description, "policies");
  json_members(&policies, NULL, NULL, 0);
}
