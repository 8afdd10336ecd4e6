#include "reread.h"

void excerpt_add_text(excerpt *self, text bytes) {
    self->data = grow(self->data, self->size + bytes.size);
    memcpy(self->data + self->size, bytes.data, bytes.size);
    self->size += bytes.size;
}

void excerpt_add(excerpt *self, const unit *one) {
    self->values = grow(self->values, (self->count + 1) * sizeof *self->values);
    self->values[self->count].at = self->size + one->value_at;
    self->values[self->count++].size = one->value_size;
    excerpt_add_text(self, one->bytes);
}

void excerpt_clear(excerpt *self) {
    self->size = self->count = 0;
}

void excerpt_free(excerpt *self) {
    free(self->data);
    free(self->values);
}

static bool is_value(const excerpt *self, size_t index, const recsep_batch *batch, size_t i) {
    size_t size = batch->ends[i] - batch->starts[i];
    return index < self->count && size == self->values[index].size &&
           memcmp(batch->data + batch->starts[i], self->data + self->values[index].at, size) == 0;
}

bool reads_back(const recsep_options *options, excerpt *self, const unit *next) {
    if (!options)
        return true;
    size_t size = self->size;
    size_t count = self->count;
    if (next)
        excerpt_add(self, next);
    recsep_reader *reader = recsep_open(options, NULL, NULL);
    recsep_status status =
        reader ? recsep_add_memory(reader, "part", self->data, self->size, NULL) : RECSEP_NO_MEMORY;
    size_t found = 0;
    bool same = true;
    for (recsep_batch *batch; !status && !(status = recsep_next(reader, &batch, NULL)) && batch;
         recsep_release(batch))
        for (size_t i = 0; i < batch->count; i++)
            same &= is_value(self, found++, batch, i);
    if (status == RECSEP_NO_MEMORY)
        die("out of memory");
    recsep_close(reader);
    same &= found == self->count && !status;
    self->size = size;
    self->count = count;
    return same;
}
