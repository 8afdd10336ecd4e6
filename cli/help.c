/* The help, the man page, the completions and the manual's tables, all from the option tables. */
#include "cli.h"

#define HELP_COLUMN 30
/* The reading groups come first. All other options are listed as one. */
#define OWN_GROUP (RECSEP_GROUP_TABLE + 1)

static const char *const group_titles[] = {
    "What a record is (at most one rule; by default, a line)",
    "Which records come out",
    "Input",
    "Tuning",
    "Tables",
    "The command's own"};

static const char about[] = "read files as records, whatever separates them";
static const char notes[] =
    "A PATH is a file, a directory, a glob or a comma-separated list; none, or -, is standard "
    "input.\n"
    "BYTES take \\n \\r \\t \\0 \\\\ \\xHH \\uHHHH. A SIZE takes K, M or G.\n"
    "The exit status is 0; 1 if grep or sniff finds nothing; 2 for any error.\n";
static const char examples[] =
    "recsep sniff mystery.dat.gz\n"
    "recsep count -d . book.txt\n"
    "recsep show -d '||' people.txt\n"
    "recsep cat -d '\\x01' --with offset --format jsonl mydata/\n"
    "recsep cat -d '<EOR>' -s '|~|' export.txt > export.csv\n"
    "recsep grep Timeout --starts-with '\\d{4}-\\d\\d-\\d\\d ' app.log.gz\n"
    "recsep tail -n 5 -f --starts-with '\\d{4}-' app.log\n"
    "recsep split --xml page --size 128M --to parts/ dump.xml.bz2\n";

/* `users` has a bit for each command that takes the option. */
typedef void option_printer(const recsep_option_info *info, unsigned users);

static void each_option(size_t group, unsigned users, option_printer *print) {
    command_option one;
    for (size_t i = 0; (one = option_at(i)).info; i++)
        if (one.commands & users && (one.owner == READING ? one.info->group : OWN_GROUP) == group)
            print(one.info, one.commands);
}

static void all_options(unsigned users, option_printer *print) {
    for (size_t group = 0; group <= OWN_GROUP; group++)
        each_option(group, users, print);
}

/* Prints with each `special` character replaced. */
static void put_replacing(const char *words, char special, const char *replacement) {
    for (; *words; words++)
        *words == special ? fputs(replacement, stdout) : putchar(*words);
}

static void put_commands(unsigned users, const char *between) {
    const char *before = "";
    for (const command *one = commands; one < commands + LENGTH(commands); one++)
        if (users & command_bit(one)) {
            printf("%s%s", before, one->name);
            before = between;
        }
}

static void help_line(const recsep_option_info *info, unsigned users) {
    (void)users;
    int width = info->letter ? printf("  -%c, ", info->letter) : printf("      ");
    width += printf("--%s %s", info->name, info->argument ? info->argument : "");
    printf("%s%*s%s", width >= HELP_COLUMN ? "\n" : "",
           HELP_COLUMN - (width >= HELP_COLUMN ? 0 : width), "", info->help);
    printf(info->fallback ? " [%s]\n" : "%.0s\n", info->fallback ? info->fallback : "");
}

/* It finds the other options by itself. */
static bool suits_sniff(size_t group) {
    return group == RECSEP_GROUP_INPUT || group == RECSEP_GROUP_TUNING || group == OWN_GROUP;
}

void print_help(const command *one) {
    if (one) {
        printf("usage: recsep %s [OPTION...] %s\n%s\n", one->name, one->operands, one->summary);
        for (size_t step = 0; step <= OWN_GROUP; step++) {
            size_t group = (step + OWN_GROUP) % (OWN_GROUP + 1);
            if (command_bit(one) == SNIFF && !suits_sniff(group))
                continue;
            printf("\n%s:\n", group_titles[group]);
            each_option(group, command_bit(one), help_line);
        }
    } else {
        printf("usage: recsep COMMAND [OPTION...] [PATH...]\n%s\n\n", about);
        for (one = commands; one < commands + LENGTH(commands); one++)
            printf("  %-7s%s\n", one->name, one->summary);
        printf("\n%s\nrecsep COMMAND --help lists the options. There is also --version, and\n"
               "--generate man|bash|zsh|fish.\n",
               examples);
    }
    printf("\n%s", notes);
}

static void put_roff(const char *words) {
    for (; *words; words++)
        fputs(*words == '\\'   ? "\\e"
              : *words == '-'  ? "\\-"
              : *words == '\'' ? "\\(aq"
                               : (char[]){*words, 0},
              stdout);
}

static void man_entry(const recsep_option_info *info, unsigned users) {
    printf(".TP\n");
    if (info->letter)
        printf("\\fB\\-%c\\fR, ", info->letter);
    printf("\\fB\\-\\-");
    put_roff(info->name);
    printf("\\fR \\fI%s\\fR\n", info->argument ? info->argument : "");
    put_roff(info->help);
    if (info->fallback)
        printf(" [%s]", info->fallback);
    if (users != ANY_COMMAND) {
        printf(" (");
        put_commands(users, ", ");
        printf(")");
    }
    printf("\n");
}

static void man_page(void) {
    printf(".TH RECSEP 1 \"\" \"recsep %s\"\n.SH NAME\nrecsep \\- %s\n.SH COMMANDS\n",
           recsep_version(), about);
    for (const command *one = commands; one < commands + LENGTH(commands); one++) {
        printf(".TP\n\\fBrecsep %s\\fR [OPTION...] ", one->name);
        put_roff(one->operands);
        printf("\n%s\n", one->summary);
    }
    printf(".PP\n");
    put_roff(notes);
    printf(".SH OPTIONS\n");
    for (size_t group = 0; group <= OWN_GROUP; group++) {
        printf(".SS %s\n", group_titles[group]);
        each_option(group, ANY_COMMAND, man_entry);
    }
    printf(".SH EXAMPLES\n.nf\n");
    put_roff(examples);
    printf(".fi\n");
}

static void bash_name(const recsep_option_info *info, unsigned users) {
    (void)users;
    printf(" --%s", info->name);
}

static void bash_choices(const recsep_option_info *info, unsigned users) {
    (void)users;
    if (info->type != RECSEP_TYPE_CHOICE)
        return;
    printf("    --%s:*) words='", info->name);
    put_replacing(info->argument, '|', " ");
    printf("' ;;\n");
}

static void bash_completions(void) {
    printf("_recsep() {\n    local words=\n    case $3:$2 in\n");
    all_options(ANY_COMMAND, bash_choices);
    printf("    *:-*) case ${COMP_WORDS[1]} in\n");
    for (const command *one = commands; one < commands + LENGTH(commands); one++) {
        printf("        %s) words='", one->name);
        all_options(command_bit(one), bash_name);
        printf("' ;;\n");
    }
    printf("        esac ;;\n    esac\n    ((COMP_CWORD == 1)) && words='");
    put_commands(ANY_COMMAND, " ");
    printf("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
           "complete -o default -F _recsep recsep\n");
}

static void zsh_entry(const recsep_option_info *info, unsigned users) {
    (void)users;
    printf(" \\\n    \"%s--%s[%s]", info->repeats ? "*" : "", info->name, info->help);
    if (info->type == RECSEP_TYPE_CHOICE) {
        printf(":choice:(");
        put_replacing(info->argument, '|', " ");
        printf(")");
    } else if (info->argument) {
        printf(":value:_default");
    }
    printf("\"");
}

static void zsh_completions(void) {
    printf("#compdef recsep\n((CURRENT == 2)) && { compadd ");
    put_commands(ANY_COMMAND, " ");
    printf("; return; }\ncase $words[2] in\n");
    for (const command *one = commands; one < commands + LENGTH(commands); one++) {
        printf("%s) _arguments '*:path:_files'", one->name);
        all_options(command_bit(one), zsh_entry);
        printf(" ;;\n");
    }
    printf("esac\n");
}

static void fish_entry(const recsep_option_info *info, unsigned users) {
    printf("complete -c recsep -n '__fish_seen_subcommand_from ");
    put_commands(users, " ");
    printf("' -l %s -d \"%s\"", info->name, info->help);
    if (info->type == RECSEP_TYPE_CHOICE) {
        printf(" -xa '");
        put_replacing(info->argument, '|', " ");
        printf("'");
    }
    printf(info->argument ? " -r\n" : "\n");
}

static void fish_completions(void) {
    for (const command *one = commands; one < commands + LENGTH(commands); one++)
        printf("complete -c recsep -n __fish_use_subcommand -fa %s -d '%s'\n", one->name,
               one->summary);
    all_options(ANY_COMMAND, fish_entry);
}

static void table_row(const recsep_option_info *info, unsigned users) {
    printf("| `%s`", info->name);
    if (info->letter)
        printf(", `-%c`", info->letter);
    printf(" | ");
    put_replacing(info->argument ? info->argument : "", '|', ", ");
    printf(" | %s | %s", info->fallback ? info->fallback : "", info->help);
    if (info->aliases) {
        printf(". Also `");
        put_replacing(info->aliases, ' ', "`, `");
        printf("`");
    }
    if (users != ANY_COMMAND) {
        printf(" (");
        put_commands(users, ", ");
        printf(")");
    }
    printf(" |\n");
}

static void table(size_t group) {
    printf("| Option | Value | Default | Meaning |\n|---|---|---|---|\n");
    each_option(group, ANY_COMMAND, table_row);
}

static void library_tables(void) {
    for (size_t group = 0; group < OWN_GROUP; group++) {
        printf("%s**%s**\n\n", group ? "\n" : "", group_titles[group]);
        table(group);
    }
}

static void own_table(void) {
    table(OWN_GROUP);
}

bool generate(const char *what) {
    static const struct {
        const char *name;
        void (*print)(void);
    } outputs[] = {{"man", man_page},           {"bash", bash_completions},
                   {"zsh", zsh_completions},    {"fish", fish_completions},
                   {"options", library_tables}, {"commands", own_table}};
    for (size_t i = 0; i < LENGTH(outputs); i++)
        if (strcmp(what, outputs[i].name) == 0) {
            outputs[i].print();
            return true;
        }
    return false;
}
