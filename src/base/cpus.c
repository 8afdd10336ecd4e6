#include "base/cpus.h"

#include "base/common.h"

#include <sched.h>
#include <stdio.h>

/* A container's quota, in whole CPUs. */
static unsigned cpu_quota(void) {
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    bool read = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    char *rest = line;
    unsigned long quota = read ? strtoul(line, &rest, 10) : 0;
    unsigned long period = quota ? strtoul(rest, NULL, 10) : 0;
    return period ? (unsigned)((quota + period - 1) / period) : CPU_SETSIZE;
}

unsigned rs_usable_cpus(void) {
    cpu_set_t cpus;
    unsigned count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : 1;
    unsigned quota = count > 1 ? cpu_quota() : 1;
    return RS_MIN(count, quota);
}
