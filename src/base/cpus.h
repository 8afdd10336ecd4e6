#ifndef RS_CPUS_H
#define RS_CPUS_H

/* The CPUs that this process may use, by its affinity and its container's quota. */
unsigned rs_usable_cpus(void);

#endif
