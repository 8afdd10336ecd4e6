#include "source/braces.h"

#define MOST_NESTING 100
#define MOST_CHOICES 100000
#define MOST_MIB 32 /* of all the choices together */

/* An opening brace, or a comma between a pair. Both fields are 0 for any other byte. */
typedef struct jump {
    size_t next;  /* the comma or closing brace that ends the choice that starts here */
    size_t close; /* the closing brace */
} jump;

/* A choice that is still to be made. */
typedef struct fork_point {
    size_t comma;
    size_t length; /* of the pattern before its braces */
} fork_point;

typedef struct expansion {
    const char *text;
    jump *jumps;
    fork_point *forks;
    char *pattern;
    recsep_error *error;
} expansion;

static size_t width_at(const char *text) {
    return text[0] == '\\' && text[1] ? 2 : 1;
}

static bool fail_limit(const expansion *job) {
    rs_error_set(job->error, RECSEP_BAD_OPTION, RECSEP_UNKNOWN,
                 "braces may nest %d deep, and give %d paths of %d MiB in all; use a wildcard",
                 MOST_NESTING, MOST_CHOICES, MOST_MIB);
    rs_error_locate(job->error, job->text, SIZE_MAX);
    return false;
}

/* Fills `jumps`. A closing brace gets its own place as `close`. */
static bool pair_braces(const expansion *job) {
    size_t opened[MOST_NESTING];
    size_t latest[MOST_NESTING];
    size_t depth = 0;
    for (size_t at = 0; job->text[at]; at += width_at(job->text + at)) {
        char byte = job->text[at];
        if (byte == '{') {
            RS_TRY(depth < MOST_NESTING || fail_limit(job));
            opened[depth] = latest[depth] = at;
            depth++;
        } else if (depth && (byte == ',' || byte == '}')) {
            job->jumps[latest[depth - 1]].next = at;
            latest[depth - 1] = at;
        }
        if (depth && byte == '}')
            for (size_t mark = opened[--depth]; !job->jumps[at].close; mark = job->jumps[mark].next)
                job->jumps[mark].close = at;
    }
    return true;
}

/* Goes through the choices in order. With no `take`, it only checks the limits. */
static bool visit(const expansion *job, rs_choice_fn *take, void *context) {
    size_t forks = 0;
    size_t length = 0;
    size_t last_brace = SIZE_MAX;
    uint64_t steps = 0;
    uint64_t bytes = 0;
    for (size_t at = 0, choices = 0;; at++, steps++) {
        char byte = job->text[at];
        jump here = job->jumps[at];
        if (!byte) {
            job->pattern[length] = 0;
            bytes += length;
            if (++choices > MOST_CHOICES || RS_MAX(steps, bytes) > MOST_MIB * RS_MIB)
                return fail_limit(job);
            RS_TRY(!take || take(context, job->pattern, last_brace));
            if (!forks)
                return true;
            forks--;
            at = job->forks[forks].comma;
            length = job->forks[forks].length;
            here = job->jumps[at];
        } else if (!here.close) {
            job->pattern[length++] = byte;
            continue;
        } else if (byte != '{') {
            at = here.close;
            last_brace = length;
            continue;
        }
        if (here.next != here.close)
            job->forks[forks++] = (fork_point){here.next, length};
    }
}

bool rs_braces_expand(const char *text, rs_choice_fn *take, void *context, recsep_error *error) {
    if (!strchr(text, '{'))
        return take(context, text, SIZE_MAX);
    size_t size = strlen(text) + 1;
    const expansion job = {text, calloc(size, sizeof(jump)), calloc(size, sizeof(fork_point)),
                           malloc(size), error};
    bool ok = job.jumps && job.forks && job.pattern
                  ? pair_braces(&job) && visit(&job, NULL, NULL) && visit(&job, take, context)
                  : rs_fail_memory(error);
    free(job.jumps);
    free(job.forks);
    free(job.pattern);
    return ok;
}

size_t rs_braces_item_length(const char *list) {
    size_t length = 0;
    for (size_t depth = 0; list[length] && (depth || list[length] != ',');) {
        depth += list[length] == '{';
        depth -= depth && list[length] == '}';
        length += width_at(list + length);
    }
    return length;
}
