#include "engine/thread_pool.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

/* A chunk takes some 20 microseconds, which is less than a sleep and a waking. */
#define SPINS 1000
#define CALLER_NAP_NANOSECONDS 50000000L
#define SECOND 1000000000L

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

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

static void init_worker(rs_worker *worker, rs_crew *crew, size_t output_limit) {
    *worker = (rs_worker){.crew = crew, .tools.unpacker.output_limit = output_limit};
    sem_init(&worker->bell, 0, 0);
}

static void free_worker(rs_worker *worker) {
    rs_matcher_free(&worker->tools.matcher);
    rs_unpacker_free(&worker->tools.unpacker);
    sem_destroy(&worker->bell);
}

void rs_crew_init(rs_crew *crew, unsigned threads, size_t output_limit,
                  void (*work)(void *context, rs_worker *worker), void *context) {
    crew->vacancies = threads - 1;
    crew->work = work;
    crew->context = context;
    init_worker(&crew->caller, crew, output_limit);
}

void rs_crew_dismiss(rs_crew *crew) {
    for (rs_worker *worker; (worker = crew->hired);) {
        crew->hired = worker->next;
        pthread_join(worker->thread, NULL);
        free_worker(worker);
        free(worker);
    }
    free_worker(&crew->caller);
}

void rs_crew_lock(rs_crew *crew) {
    for (int spin = 0; spin < SPINS; spin++, relax())
        if (pthread_mutex_trylock(&crew->lock) == 0)
            return;
    pthread_mutex_lock(&crew->lock);
}

static bool wait_for_bell(rs_worker *worker) {
    for (int spin = 0; spin < SPINS; spin++, relax())
        if (sem_trywait(&worker->bell) == 0)
            return true;
    if (worker != &worker->crew->caller)
        return sem_wait(&worker->bell) == 0;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += CALLER_NAP_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    return sem_timedwait(&worker->bell, &until) == 0;
}

void rs_crew_sleep(rs_worker *worker) {
    rs_crew *crew = worker->crew;
    bool hired = worker != &crew->caller;
    worker->asleep = true;
    if (hired) {
        worker->next_asleep = crew->asleep;
        crew->asleep = worker;
    }
    rs_crew_unlock(crew);
    bool rung = wait_for_bell(worker);
    while (hired && !rung)
        rung = wait_for_bell(worker);
    rs_crew_lock(crew);
    if (!rung && !worker->asleep)
        sem_trywait(&worker->bell); /* it rang just after the nap ended */
    worker->asleep = false;
}

static void ring(rs_worker *worker) {
    worker->asleep = false;
    sem_post(&worker->bell);
}

void rs_crew_wake_caller(rs_crew *crew) {
    if (crew->caller.asleep)
        ring(&crew->caller);
}

static void *run_hired(void *argument) {
    rs_worker *worker = argument;
    rs_crew_lock(worker->crew);
    worker->crew->work(worker->crew->context, worker);
    rs_crew_unlock(worker->crew);
    return NULL;
}

/* The read goes on with the threads it has if it cannot get another. */
static void hire(rs_crew *crew) {
    rs_worker *worker = malloc(sizeof *worker);
    crew->vacancies = worker ? crew->vacancies - 1 : 0;
    if (!worker)
        return;
    init_worker(worker, crew, crew->caller.tools.unpacker.output_limit);
    /* The program's signals should reach its own threads. Faults cannot be blocked. */
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&worker->thread, NULL, run_hired, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        crew->vacancies = 0;
        free_worker(worker);
        free(worker);
        return;
    }
    worker->next = crew->hired;
    crew->hired = worker;
}

void rs_crew_wake_one(rs_crew *crew, bool may_hire) {
    rs_worker *worker = crew->asleep;
    if (worker) {
        crew->asleep = worker->next_asleep;
        ring(worker);
    } else if (may_hire && crew->vacancies) {
        hire(crew);
    }
}

void rs_crew_wake_all(rs_crew *crew) {
    rs_crew_wake_caller(crew);
    while (crew->asleep)
        rs_crew_wake_one(crew, false);
}
