#include "protocol/job/host.h"

bool host_begin_job(Host *host) {
  host->job_locale = newlocale(LC_ALL_MASK, "C", NULL);
  if (host->job_locale)
    host->own_locale = uselocale(host->job_locale);
  return host->job_locale != NULL;
}

void host_end_job(Host *host) {
  uselocale(host->own_locale);
  freelocale(host->job_locale);
}

// The body of a relay, whose first parameter is `data`.
#define RELAY(Answer, hook, ...)                                                                   \
  Host *host = data;                                                                               \
  Answer answer;                                                                                   \
  IN_HOST_LOCALE(host, answer = host->own_hooks->hook(host->own_hooks->data, __VA_ARGS__));        \
  return answer

static bufd_verdict relay_filter_function(void *data, const char *pass, const char *function) {
  RELAY(bufd_verdict, filter_function, pass, function);
}

static bufd_verdict relay_filter_op(void *data, const char *op) {
  RELAY(bufd_verdict, filter_op, op);
}

static void relay_convert_type(void *data, const bufd_type *tensor, bufd_place place,
                               bufd_conversion *conversion) {
  Host *host = data;
  IN_HOST_LOCALE(host,
                 host->own_hooks->convert_type(host->own_hooks->data, tensor, place, conversion));
}

static const char *relay_resolve_mismatch(void *data, const bufd_type *first,
                                          const bufd_type *second) {
  RELAY(const char *, resolve_mismatch, first, second);
}

static bufd_op relay_cast(void *data, const bufd_type *from, const bufd_type *to) {
  RELAY(bufd_op, cast, from, to);
}

static bufd_op relay_allocate(void *data, const bufd_type *buffer) {
  RELAY(bufd_op, allocate, buffer);
}

static bufd_op relay_copy(void *data, const bufd_type *source, const bufd_type *target) {
  RELAY(bufd_op, copy, source, target);
}

static bufd_op relay_free(void *data, const bufd_type *buffer) {
  RELAY(bufd_op, free, buffer);
}

static bufd_op relay_address(void *data, const bufd_type *buffer) {
  RELAY(bufd_op, address, buffer);
}

const bufd_hooks *host_relay_hooks(Host *host, const bufd_hooks *hooks) {
  host->own_hooks = hooks;
  host->relays = *hooks;
  host->relays.data = host;
#define INSTALL(hook) host->relays.hook = hooks->hook ? relay_##hook : NULL
  INSTALL(filter_function);
  INSTALL(filter_op);
  INSTALL(convert_type);
  INSTALL(resolve_mismatch);
  INSTALL(cast);
  INSTALL(allocate);
  INSTALL(copy);
  INSTALL(free);
  INSTALL(address);
#undef INSTALL
  return &host->relays;
}
