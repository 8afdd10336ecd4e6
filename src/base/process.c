#include "base/process.h"

#include <pthread.h>
#include <unistd.h>

static pid_t process; /* 0 if forks cannot be watched */

static void note_process(void) {
    process = getpid();
}

static void watch_forks(void) {
    if (pthread_atfork(NULL, NULL, note_process) == 0)
        note_process();
}

pid_t rs_this_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return process ? process : getpid();
}
