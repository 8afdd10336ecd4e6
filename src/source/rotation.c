#include "source/rotation.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

#define MOST_TRIES 8

/* The name is empty once it is deleted, and while or if it is moved away. */
typedef struct unseen_file {
    char name[NAME_MAX + 1];
    int watch;     /* of its directory */
    uint32_t move; /* inotify's cookie */
} unseen_file;

static bool is_known(const rs_rotation *self, const struct stat *status) {
    for (size_t i = 0; i < rs_rotation_count(self); i++)
        if (rs_rotation_at(self, i)->inode == status->st_ino &&
            rs_rotation_at(self, i)->device == status->st_dev)
            return true;
    return false;
}

/* Takes over the descriptor. */
static bool add_if_new(rs_rotation *self, int descriptor, recsep_error *error) {
    struct stat status;
    bool ok = fstat(descriptor, &status) == 0 ||
              rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot open");
    if (ok && S_ISREG(status.st_mode) && !is_known(self, &status)) {
        rs_rotated_file file = {descriptor, status.st_dev, status.st_ino, 0};
        if ((ok = rs_buffer_append(&self->files, &file, sizeof file, error)))
            return true;
    }
    close(descriptor);
    return ok;
}

static void close_from(rs_rotation *self, size_t index) {
    for (size_t i = index; i < rs_rotation_count(self); i++)
        close(rs_rotation_at(self, i)->descriptor);
    self->files.size = index * sizeof(rs_rotated_file);
}

static const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void path_beside(const char *other, const char *name, char path[PATH_MAX]) {
    if (snprintf(path, PATH_MAX, "%.*s%s", (int)(name_of(other) - other), other, name) >= PATH_MAX)
        *path = 0;
}

static bool is_at(rs_watched_path place, int watch, const char *name) {
    return place.watch == watch && strcmp(name, name_of(place.path)) == 0;
}

static rs_watched_path watch_path(const rs_rotation *self, const char *path) {
    char directory[PATH_MAX];
    path_beside(path, ".", directory);
    return (rs_watched_path){
        path, inotify_add_watch(self->events, directory, IN_CREATE | IN_DELETE | IN_MOVE)};
}

static void watch_target(rs_rotation *self) {
    char path[PATH_MAX];
    if (!realpath(self->given.path, path))
        return;
    int before = self->target.watch;
    self->target = watch_path(self, memcpy(self->target_path, path, strlen(path) + 1));
    if (before >= 0 && before != self->target.watch && before != self->given.watch)
        inotify_rm_watch(self->events, before);
}

bool rs_rotation_init(rs_rotation *self, const char *path, int descriptor, recsep_error *error) {
    *self = (rs_rotation){.given = {path, -1}, .target = {"", -1}, .events = -1};
    RS_TRY(add_if_new(self, descriptor, error));
    if (!rs_rotation_count(self))
        return rs_fail_changed(error, 0, "the file was replaced after it was listed");
    if (path && (self->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) >= 0) {
        self->given = watch_path(self, path);
        watch_target(self);
    }
    return true;
}

void rs_rotation_free(rs_rotation *self) {
    close_from(self, 0);
    if (self->events >= 0)
        close(self->events);
    rs_buffer_free(&self->files);
    rs_buffer_free(&self->unseen);
}

/* Sets `matters` if the event is about the name, or about an unseen file. */
static bool note_event(rs_rotation *self, const struct inotify_event *event, const char *name,
                       bool *matters, recsep_error *error) {
    self->lost_events |= event->mask & IN_Q_OVERFLOW;
    if (!event->len)
        return true;
    unseen_file *files = (unseen_file *)self->unseen.data;
    bool is_the_name = is_at(self->given, event->wd, name) || is_at(self->target, event->wd, name);
    bool is_new = event->mask & (IN_CREATE | IN_MOVED_TO) && is_the_name;
    *matters |= is_the_name;
    for (size_t i = 0; i < self->unseen.size / sizeof *files; i++) {
        if (event->wd == files[i].watch && strcmp(name, files[i].name) == 0) {
            files[i] = (unseen_file){.move = event->mask & IN_MOVED_FROM ? event->cookie : 0};
            *matters = true;
        } else if (event->mask & IN_MOVED_TO && event->cookie == files[i].move) {
            snprintf(files[i].name, sizeof files[i].name, "%s", name);
            files[i].watch = event->wd;
            *matters = true;
            is_new = false;
        }
    }
    unseen_file file = {.watch = event->wd};
    snprintf(file.name, sizeof file.name, "%s", name);
    return !is_new || rs_buffer_append(&self->unseen, &file, sizeof file, error);
}

static bool read_events(rs_rotation *self, bool *matters, recsep_error *error) {
    char events[4096];
    for (ssize_t size; self->events >= 0 && (size = read(self->events, events, sizeof events));) {
        if (size < 0 && errno != EINTR)
            return errno == EAGAIN ||
                   rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot watch its directory");
        struct inotify_event event;
        for (ssize_t at = 0; at < size; at += (ssize_t)(sizeof event + event.len)) {
            memcpy(&event, events + at, sizeof event);
            RS_TRY(note_event(self, &event, events + at + sizeof event, matters, error));
        }
    }
    return true;
}

static int open_to_read(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static bool open_new_files(rs_rotation *self, bool *missed, recsep_error *error) {
    const unseen_file *files = (const unseen_file *)self->unseen.data;
    for (size_t i = 0; i < self->unseen.size / sizeof *files; i++) {
        if (is_at(self->given, files[i].watch, files[i].name))
            continue;
        char path[PATH_MAX];
        path_beside(files[i].watch == self->given.watch ? self->given.path : self->target.path,
                    files[i].name, path);
        int descriptor = *files[i].name ? open_to_read(path) : -1;
        *missed |= descriptor < 0;
        RS_TRY(descriptor < 0 || add_if_new(self, descriptor, error));
    }
    struct stat status;
    self->refusal = 0;
    if (stat(self->given.path, &status) != 0 || !S_ISREG(status.st_mode) || is_known(self, &status))
        return true;
    *missed |= self->lost_events;
    int descriptor = open_to_read(self->given.path);
    self->refusal = descriptor < 0 && !rs_means_absence(errno) ? errno : 0;
    return descriptor < 0 || add_if_new(self, descriptor, error);
}

/* What was opened stands only if none of those names changed meanwhile. */
bool rs_rotation_look(rs_rotation *self, recsep_error *error) {
    size_t before = rs_rotation_count(self);
    bool changed = false;
    RS_TRY(read_events(self, &changed, error));
    for (int tries = 0; self->given.path && tries < MOST_TRIES; tries++) {
        bool missed = changed = false;
        RS_TRY(open_new_files(self, &missed, error) && read_events(self, &changed, error));
        if (!changed) {
            self->missed_file |= missed;
            self->lost_events = false;
            self->unseen.size = 0;
            if (rs_rotation_count(self) > before && self->events >= 0)
                watch_target(self);
            break;
        }
        close_from(self, before);
    }
    return true;
}

int rs_rotation_pass(rs_rotation *self) {
    int descriptor = rs_rotation_at(self, 0)->descriptor;
    rs_buffer_drop_front(&self->files, sizeof(rs_rotated_file));
    return descriptor;
}
