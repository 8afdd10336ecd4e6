#include "cli.h"

#include <signal.h>

const command commands[] = {
    {"count", "[PATH...]", "print the number of records", run_count},
    {"cat", "[PATH...]", "print the records", run_print},
    {"head", "[PATH...]", "print the first records", run_print},
    {"show", "[PATH...]", "print the first records as a table", run_show},
    {"stats", "[PATH...]", "print the count, the lengths and a histogram", run_stats},
    {"grep", "PATTERN [PATH...]", "print the records that hold a match", run_grep},
    {"split", "--to DIR [PATH...]", "write part files, cut between records", run_split},
    {"schema", "[PATH...]", "print the names and types of the columns of a table", run_schema},
    {"tail", "[PATH...]", "print the last records", run_print},
    {"sniff", "[PATH...]", "guess how a file is laid out, and print a command that reads it",
     run_sniff},
};

int main(int count, char **words) {
    /* Both become errors from write, which can be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    open_standard_streams();
    static request asked;
    parse_arguments(count, words, &asked);
    int status = asked.command ? asked.command->run(&asked) : EXIT_SUCCESS;
    check_output(fflush(stdout) == 0 && !ferror(stdout));
    return status;
}
