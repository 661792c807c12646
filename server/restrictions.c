#include "server/restrictions.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

bool restrictions_read(pid_t pid, Restrictions *restrictions) {
  struct rlimit address_space, data, cpu;
  cpu_set_t allowed[8]; // For the most processors that Linux can have, 8192.
  errno = 0;
  int nice = getpriority(PRIO_PROCESS, (id_t)pid);
  if (errno || prlimit(pid, RLIMIT_AS, NULL, &address_space) != 0 ||
      prlimit(pid, RLIMIT_DATA, NULL, &data) != 0 || prlimit(pid, RLIMIT_CPU, NULL, &cpu) != 0 ||
      sched_getaffinity(pid, sizeof allowed, allowed) != 0)
    return false;
  *restrictions = (Restrictions){address_space.rlim_cur, data.rlim_cur, cpu.rlim_cur,
                                 (uint64_t)CPU_COUNT_S(sizeof allowed, allowed), nice};
  return true;
}

bool restrictions_are_looser(const Restrictions *these, const Restrictions *those) {
  if (these->address_space_bytes != those->address_space_bytes)
    return these->address_space_bytes > those->address_space_bytes;
  if (these->data_bytes != those->data_bytes)
    return these->data_bytes > those->data_bytes;
  if (these->cpu_seconds != those->cpu_seconds)
    return these->cpu_seconds > those->cpu_seconds;
  if (these->processors != those->processors)
    return these->processors > those->processors;
  return these->nice < those->nice;
}
