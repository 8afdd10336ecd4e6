/* The records of an XML document are the outermost elements that repeat and hold most of it. */
#include "sniff/rules.h"

#include "table/values.h"

#define DEEPEST 8 /* at which records are sought */
#define MOST_NAMES 256

typedef struct element {
    rs_bytes name;
    size_t parent; /* its place in the list, or SIZE_MAX */
    size_t count, bytes;
} element;

typedef struct outline {
    element list[MOST_NAMES];
    size_t count, depth;
    struct {
        rs_bytes name;
        size_t place, start;
    } open[DEEPEST];
} outline;

static void open_element(outline *self, rs_bytes name, size_t start) {
    size_t depth = self->depth++;
    if (depth >= DEEPEST)
        return;
    size_t parent = depth ? self->open[depth - 1].place : SIZE_MAX;
    size_t place = 0;
    while (place < self->count &&
           (self->list[place].parent != parent || !rs_same_bytes(self->list[place].name, name)))
        place++;
    if (place == self->count && place < MOST_NAMES)
        self->list[self->count++] = (element){name, parent, 0, 0};
    self->open[depth].name = name;
    self->open[depth].place = place;
    self->open[depth].start = start;
}

static void close_element(outline *self, size_t end) {
    size_t depth = --self->depth;
    if (depth < DEEPEST && self->open[depth].place < MOST_NAMES) {
        self->list[self->open[depth].place].count++;
        self->list[self->open[depth].place].bytes += end - self->open[depth].start;
    }
}

/* Past the > of a tag or a declaration, or the [ that opens a DOCTYPE's own declarations. */
static size_t end_of_tag(rs_bytes text, size_t at, bool is_declaration) {
    for (; at < text.size && text.data[at] != '>' && !(is_declaration && text.data[at] == '[');
         at++)
        if (rs_is_one_of(text.data[at], "\"'"))
            at = rs_find_from(text, at + 1, (rs_bytes){text.data + at, 1});
    return at + 1;
}

static size_t end_of_other_markup(rs_bytes text, size_t at) {
    static const char *const pairs[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}};
    for (size_t i = 0; i < RS_LENGTH(pairs); i++) {
        rs_bytes opening = rs_bytes_of(pairs[i][0]);
        rs_bytes closing = rs_bytes_of(pairs[i][1]);
        if (rs_begins_with(rs_bytes_from(text, at), opening))
            return rs_find_from(text, at + opening.size, closing) + closing.size;
    }
    return end_of_tag(text, at, true);
}

static bool is_in_name(int byte) {
    return rs_is_alphanumeric(byte) || byte >= 0x80 || rs_is_one_of(byte, "_:.-");
}

/* False unless the text is well nested, and has nothing outside its elements. */
static bool read_outline(rs_bytes text, bool is_whole, outline *self) {
    for (size_t at = 0, end; at < text.size; at = end) {
        end = at + 1;
        if (text.data[at] != '<' || end == text.size) {
            RS_TRY(self->depth || rs_is_space(text.data[at]) ||
                   (!self->count && at && rs_is_one_of(text.data[at], "]>")));
            continue;
        }
        if (rs_is_one_of(text.data[end], "!?")) {
            end = end_of_other_markup(text, at);
            continue;
        }
        bool closes = text.data[end] == '/';
        rs_bytes name = {text.data + (end += closes), 0};
        while (end < text.size && is_in_name(text.data[end]))
            end++, name.size++;
        if ((end = end_of_tag(text, end, false)) > text.size)
            break;
        RS_TRY(name.size && !rs_is_digit(name.data[0]));
        if (closes)
            RS_TRY(self->depth && (self->depth > DEEPEST ||
                                   rs_same_bytes(self->open[self->depth - 1].name, name)));
        else
            open_element(self, name, at);
        if (closes || text.data[end - 2] == '/')
            close_element(self, end);
    }
    RS_TRY(!self->depth || (!is_whole && self->depth < 100));
    while (self->depth)
        close_element(self, text.size);
    return self->count;
}

void rs_sniff_xml(const rs_sample_text *sample, rs_layout *layout) {
    outline self = {0};
    if (!read_outline(sample->text, sample->is_whole, &self))
        return;
    const element *chosen = NULL;
    for (size_t parent = SIZE_MAX; !chosen;) {
        const element *largest = NULL, *repeated = NULL;
        for (const element *one = self.list; one < self.list + self.count; one++) {
            if (one->parent == parent && (!largest || one->bytes > largest->bytes))
                largest = one;
            if (one->parent == parent && one->count > 1 &&
                (!repeated || one->bytes > repeated->bytes))
                repeated = one;
        }
        if (!largest)
            break;
        chosen = repeated && repeated->bytes >= largest->bytes / 3 ? repeated : NULL;
        parent = (size_t)(largest - self.list);
    }
    rs_layout_begin(layout, RS_OPTION_xml, chosen ? "XML elements" : "one XML element");
    if (!rs_layout_add(layout, (chosen ? chosen : self.list)->name))
        layout->records = NULL;
}
