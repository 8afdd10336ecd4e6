#include "engine/thread_pool.h"

#include <signal.h>

#include <time.h>

/* A chunk takes some 20 microseconds, which is less than a sleep and a waking. */
#define SPINS 1000
#define CALLER_WAIT_NANOSECONDS 50000000L
#define SECOND 1000000000L
/* musl would give 128 KiB, and PCRE2's DFA and the caller's own code run on these threads. */
#define LEAST_STACK (2 * RS_MIB)

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void init_worker(rs_worker *worker, rs_thread_pool *pool, size_t output_limit) {
    *worker = (rs_worker){.pool = pool, .workspace.block_decoder.output_limit = output_limit};
    sem_init(&worker->wakeup, 0, 0);
}

static void free_worker(rs_worker *worker) {
    rs_workspace_free(&worker->workspace);
    sem_destroy(&worker->wakeup);
}

void rs_pool_init(rs_thread_pool *pool) {
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->task_finished, NULL);
}

void rs_pool_free(rs_thread_pool *pool) {
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->task_finished);
}

void rs_pool_start(rs_thread_pool *pool, unsigned threads, size_t output_limit,
                   void (*work)(void *context, rs_worker *worker), void *context) {
    pool->unstarted = threads - 1;
    pool->work = work;
    pool->context = context;
    init_worker(&pool->caller, pool, output_limit);
}

void rs_pool_join(rs_thread_pool *pool) {
    for (rs_worker *worker; (worker = pool->started);) {
        pool->started = worker->next;
        pthread_join(worker->thread, NULL);
        free_worker(worker);
        free(worker);
    }
    free_worker(&pool->caller);
}

void rs_pool_lock(rs_thread_pool *pool) {
    for (int spin = 0; spin < SPINS; spin++, relax())
        if (pthread_mutex_trylock(&pool->lock) == 0)
            return;
    pthread_mutex_lock(&pool->lock);
}

void rs_pool_unlock(rs_thread_pool *pool) {
    rs_worker *next = pool->to_wake;
    if (next)
        pool->to_wake = NULL;
    pthread_mutex_unlock(&pool->lock);
    for (rs_worker *worker; (worker = next); sem_post(&worker->wakeup))
        next = worker->next_asleep;
}

static bool wait_to_be_woken(rs_worker *worker) {
    for (int spin = 0; spin < SPINS; spin++, relax())
        if (sem_trywait(&worker->wakeup) == 0)
            return true;
    if (worker != &worker->pool->caller)
        return sem_wait(&worker->wakeup) == 0;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += CALLER_WAIT_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    return sem_timedwait(&worker->wakeup, &until) == 0;
}

void rs_pool_sleep(rs_worker *worker) {
    rs_thread_pool *pool = worker->pool;
    bool started = worker != &pool->caller;
    worker->asleep = true;
    if (started) {
        worker->next_asleep = pool->asleep;
        pool->asleep = worker;
    }
    rs_pool_unlock(pool);
    bool woken = wait_to_be_woken(worker);
    while (started && !woken)
        woken = wait_to_be_woken(worker);
    rs_pool_lock(pool);
    /* If it was woken just as its wait timed out, the post is on its way. */
    while (!woken && !worker->asleep)
        woken = sem_wait(&worker->wakeup) == 0;
    worker->asleep = false;
}

static void wake(rs_worker *worker) {
    worker->asleep = false;
    worker->next_asleep = worker->pool->to_wake;
    worker->pool->to_wake = worker;
}

void rs_pool_wake_caller(rs_thread_pool *pool) {
    if (pool->caller.asleep)
        wake(&pool->caller);
}

static void *run_thread(void *argument) {
    rs_worker *worker = argument;
    rs_pool_lock(worker->pool);
    worker->pool->work(worker->pool->context, worker);
    rs_pool_unlock(worker->pool);
    return NULL;
}

static int create_thread(rs_worker *worker) {
    pthread_attr_t attributes;
    size_t stack = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_setstacksize(&attributes, RS_MAX(stack, LEAST_STACK));
    int failure = pthread_create(&worker->thread, &attributes, run_thread, worker);
    pthread_attr_destroy(&attributes);
    return failure;
}

/* The read goes on with the threads it has if it cannot get another. */
static void start_thread(rs_thread_pool *pool) {
    rs_worker *worker = malloc(sizeof *worker);
    pool->unstarted = worker ? pool->unstarted - 1 : 0;
    if (!worker)
        return;
    init_worker(worker, pool, pool->caller.workspace.block_decoder.output_limit);
    worker->workspace.matcher.stop_check = pool->caller.workspace.matcher.stop_check;
    /* The program's signals should reach its own threads. Faults cannot be blocked. */
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = create_thread(worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        pool->unstarted = 0;
        free_worker(worker);
        free(worker);
        return;
    }
    worker->next = pool->started;
    pool->started = worker;
}

void rs_pool_wake_one(rs_thread_pool *pool, bool may_start_thread) {
    rs_worker *worker = pool->asleep;
    if (worker) {
        pool->asleep = worker->next_asleep;
        wake(worker);
    } else if (may_start_thread && pool->unstarted) {
        start_thread(pool);
    }
}

void rs_pool_wake_all(rs_thread_pool *pool) {
    rs_pool_wake_caller(pool);
    while (pool->asleep)
        rs_pool_wake_one(pool, false);
}

void rs_pool_submit(rs_thread_pool *pool, rs_side_task *task) {
    task->next = NULL;
    task->state = RS_TASK_QUEUED;
    rs_pool_lock(pool);
    rs_side_task **link = &pool->side_tasks;
    while (*link)
        link = &(*link)->next;
    *link = task;
    if (pool->caller.asleep)
        rs_pool_wake_caller(pool);
    else
        rs_pool_wake_one(pool, true);
    rs_pool_unlock(pool);
}

void rs_pool_run_side_task(rs_thread_pool *pool) {
    rs_side_task *task = pool->side_tasks;
    pool->side_tasks = task->next;
    task->state = RS_TASK_RUNNING;
    rs_pool_unlock(pool);
    task->run(task);
    rs_pool_lock(pool);
    task->state = RS_TASK_FINISHED;
    pthread_cond_broadcast(&pool->task_finished);
}

void rs_pool_wait(rs_thread_pool *pool, const rs_side_task *task) {
    rs_pool_lock(pool);
    while (task->state != RS_TASK_FINISHED) {
        if (pool->side_tasks)
            rs_pool_run_side_task(pool);
        else
            pthread_cond_wait(&pool->task_finished, &pool->lock);
    }
    rs_pool_unlock(pool);
}
