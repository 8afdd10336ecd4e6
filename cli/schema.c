#include "cli.h"

#include <unistd.h>

static void print(const recsep_field *fields, size_t count, bool json) {
    const char *before = "";
    for (const recsep_field *field = fields; field < fields + count; field++) {
        if (json) {
            printf("{\"name\":");
            print_json_string(field->name, strlen(field->name));
            printf(",\"type\":\"%s\"}\n", field->type);
        } else if (field->is_in_rows) {
            shown text = make_shown(field->declaration, strlen(field->declaration), 0);
            printf("%s%s", before, isatty(STDOUT_FILENO) ? text.words : field->declaration);
            free(text.words);
            before = ",\n";
        }
    }
    if (*before)
        putchar('\n');
}

int run_schema(const request *asked) {
    reading input;
    open_inputs(&input, asked, 0);
    const recsep_field *fields = NULL;
    size_t count = 0;
    recsep_error error;
    recsep_status status = recsep_get_schema(input.reader, &fields, &count, &error);
    clear_progress();
    if (status == RECSEP_OK && count)
        print(fields, count, is_jsonl(asked));
    check_output(fflush(stdout) == 0);
    return finish_reading(&input, status, &error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
