#ifndef RS_PROCESS_H
#define RS_PROCESS_H

#include <sys/types.h>

/* As getpid, but with no system call, since every call on a reader or a batch asks. */
pid_t rs_this_process(void);

#endif
