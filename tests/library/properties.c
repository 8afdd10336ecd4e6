/* properties [CASES [SEED]]: holds every rule, read in random ways, to the naive splitter. */
#include "support.h"

/* Any mix of valid and invalid sequences, at any alignment, is judged as one byte at a time would.
 */
static bool text_is_checked(dice *chance) {
    static const char *const valid[] = {"a",
                                        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                                        "\xC2\x80",
                                        "\xDF\xBF",
                                        "\xE0\xA0\x80",
                                        "\xED\x9F\xBF",
                                        "\xEF\xBF\xBF",
                                        "\xF0\x90\x80\x80",
                                        "\xF4\x8F\xBF\xBF"};
    static const char *const invalid[] = {"\x80",
                                          "\xC1\xBF",
                                          "\xC2!",
                                          "\xE0\x9F\xBF",
                                          "\xED\xA0\x80",
                                          "\xE1\x80!",
                                          "\xF0\x8F\xBF\xBF",
                                          "\xF4\x90\x80\x80",
                                          "\xF5\x80\x80\x80",
                                          "\xF1\x80\x80!",
                                          "\xFF"};
    test_case one = {0};
    size_t fault = RECSEP_UNKNOWN;
    append_text(&one.input, "a");
    for (size_t left = roll(chance, 120); left; left--) {
        bool bad = fault == RECSEP_UNKNOWN && roll(chance, 100) == 0;
        fault = bad ? one.input.size : fault;
        append_text(&one.input, bad ? invalid[roll(chance, LENGTH(invalid))]
                                    : valid[roll(chance, LENGTH(valid))]);
    }
    way how = {.columns = roll(chance, 2) ? RECSEP_TEXT : 0};
    how.chunk_size = roll(chance, 200);
    if (!how.columns)
        set(&one, "encoding", "utf-8");
    outcome got = {.error.offset = RECSEP_UNKNOWN};
    read_case(&one, how, &got);
    bool right = got.error.offset == fault &&
                 got.status == (fault == RECSEP_UNKNOWN ? RECSEP_OK : RECSEP_BAD_TEXT);
    if (!right)
        print_case(&one);
    clear(&got.records);
    clear(&one.input);
    return right;
}

int main(int count, char **words) {
    uint64_t cases = count > 1 ? strtoull(words[1], NULL, 10) : 2000;
    uint64_t first = count > 2 ? strtoull(words[2], NULL, 10) : 1;
    const char *forced = getenv("RECSEP_KERNEL");
    if (forced && strcmp(forced, recsep_kernel()) != 0) {
        printf("this CPU does not run %s\n", forced);
        return 77;
    }
    uint64_t failed = 0;
    uint64_t seed = first;
    for (; seed < first + cases && failed < 5; seed++) {
        dice chance = {.state = seed * 0x9E3779B97F4A7C15U};
        enum rule rule = (enum rule)(seed % RULES);
        size_t inputs = roll(&chance, 3) ? 1 : 2 + roll(&chance, MOST_INPUTS - 1);
        file_set files;
        random_files(&chance, rule, inputs, true, &files);
        const char *wrong = find_disagreement(&chance, files.stored, files.plain, NULL);
        wrong = wrong || text_is_checked(&chance) ? wrong : "the check of UTF-8";
        if (wrong)
            fprintf(stderr, "seed %" PRIu64 ": %s went wrong\n\n", seed, wrong);
        failed += wrong != NULL;
        clear_files(&files);
    }
    printf("%s: %" PRIu64 " passed, %" PRIu64 " failed\n", recsep_kernel(), seed - first - failed,
           failed);
    return failed != 0;
}
