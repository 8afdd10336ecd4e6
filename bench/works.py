"""Work that more than one suite times."""

from dataclasses import replace

import commands
from commands import command, printer, recsep, tool
from harness import Contender
from inputs import Input
from python_records import compact_elements

SENTENCE_END = r"[.!?]\s+"
MAIL_START = r"\n(?=From \S+ )"
FASTA_START = r"\n(?=>)"


def by_regex(sentences: Input) -> Input:
    return replace(sentences, options={"regex": SENTENCE_END})


def regex_counter(sentences: Input) -> Contender:
    """No space follows the last full stop."""
    return tool("rg --count-matches", sentences, SENTENCE_END, answer=sentences.records - 1)


def errors(logs: Input) -> int:
    return len(logs.values().filter(lambda event: "ERROR" in event))


def grep_count(logs: Input, threads: int = 2, by_event: bool = False) -> Contender:
    line = recsep("grep", logs if by_event else replace(logs, options={}), threads, "-cF", "ERROR")
    return command("recsep", threads, line, errors(logs))


def ripgrep_count(logs: Input) -> Contender:
    return tool("rg -cF", logs, "ERROR", answer=errors(logs))


def json_lines(array: Input, threads: int = 2) -> Contender:
    line = recsep("cat", array, threads, "--format=json")
    return printer("recsep", threads, line, compact_elements(array).digest())


def jq(array: Input) -> Contender:
    return printer("jq -c", 1, ["jq", "-c", ".[]", array.path], compact_elements(array).digest())


def unzip(archive: Input) -> Contender:
    return commands.decoder(archive, 1, ["unzip", "-p"], "unpacks")
