#include "protocol/job/flag.h"

const Flag *flag_named(const Flag *table, Str name) {
  for (const Flag *flag = table; flag->name; flag++)
    if (str_is(name, flag->name))
      return flag;
  return NULL;
}

int flag_choice(const Flag *flag, Str value) {
  if (!strchr(flag->value_name, '|'))
    return 0;
  Str rest = str(flag->value_name);
  for (int position = 0; rest.length > 0; position++)
    if (str_equal(value, str_split(&rest, '|')))
      return position;
  return -1;
}
