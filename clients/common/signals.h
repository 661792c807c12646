// What a command does when a signal ends it.
#ifndef BUFD_CLIENTS_COMMON_SIGNALS_H
#define BUFD_CLIENTS_COMMON_SIGNALS_H

// From now on, such a signal first removes staged files, and ends the programs that were started.
void clean_up_on_signals(void);

#endif
