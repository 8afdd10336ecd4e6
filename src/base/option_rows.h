/* Every reading option, once. base/settings.h makes a field of each row, and options/table.c an
 * entry, from which the help, the manual and every front end follow.
 *
 *     RS_OPTION(field, type, group, name, help, any other members of rs_option...)
 *
 * A type that ends in _LIST may be given more than once. This file has no guard, on purpose. */
// clang-format off

RS_OPTION(delimiter, BYTES, RULE, "delimiter", "records lie between occurrences of these bytes",
          .info.letter = 'd', .info.argument = "BYTES", .info.fallback = "a line end",
          .info.aliases = "textinputformat.record.delimiter lineSep",
          .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(regex, TEXT, RULE, "regex", "records lie between non-empty matches of this regex",
          .info.letter = 'e', .info.argument = "REGEX", .least = 1)
RS_OPTION(starts_with, TEXT, RULE, "starts-with",
          "a record begins at each line whose start matches this regex", .info.argument = "REGEX")
RS_OPTION(paragraphs, FLAG, RULE, "paragraphs", "records lie between blank lines", )
RS_OPTION(open, BYTES, RULE, "open", "a record runs from these bytes to the next close",
          .info.argument = "BYTES", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(close, BYTES, RULE, "close", "the bytes that end a record begun by open",
          .info.argument = "BYTES", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(xml, TEXT, RULE, "xml", "a record is an outermost XML element of this name",
          .info.argument = "NAME", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(json, TEXT, RULE, "json", "a record is a JSON value at this path, such as . or .Records[]",
          .info.argument = "PATH", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(keep, CHOICE, RULE, "keep", "where the delimiter goes",
          .info.argument = "drop|end|start", .info.fallback = "drop")
RS_OPTION(eol, FLAG, RULE, "eol", "a line end straight after the delimiter is part of it", )
RS_OPTION(quote, BYTES, RULE, "quote", "no delimiter starts between a pair of these",
          .info.argument = "BYTE", .most = 1)
RS_OPTION(quote_anywhere, FLAG, RULE, "quote-anywhere",
          "a quote may open in mid-field, as in prose and SQL", )
RS_OPTION(escape, BYTES, RULE, "escape", "hides the next byte, or a whole CRLF",
          .info.argument = "BYTE", .least = 1, .most = 1)
RS_OPTION(comment, BYTES, RULE, "comment",
          "drop each record that starts with these bytes; its quotes and escapes hide nothing",
          .info.argument = "BYTES", .least = 1, .most = RS_LONGEST_DELIMITER, .alters = true)

RS_OPTION(skip_header, NUMBER, SELECTION, "skip-header",
          "drop this many records at each file's start", .info.argument = "N", .info.fallback = "0")
RS_OPTION(skip_footer, NUMBER, SELECTION, "skip-footer",
          "drop this many records at each file's end", .info.argument = "N", .info.fallback = "0")
RS_OPTION(max_length, SIZE, SELECTION, "max-length", "the most bytes in a record",
          .info.argument = "SIZE", .info.fallback = "1G", .initial = 1 << 30, .most = INT32_MAX)
RS_OPTION(too_long, CHOICE, SELECTION, "too-long", "what to do with a record over max-length",
          .info.argument = "error|skip|truncate", .info.fallback = "error", .alters = true)
RS_OPTION(hadoop_max_length, SIZE, SELECTION, "mapreduce.input.linerecordreader.line.maxlength",
          "skip a record that, with its delimiter, reaches this size", .info.argument = "SIZE",
          .initial = UINT64_MAX, .negative_is_zero = true, .alters = true)
RS_OPTION(trim, FLAG, SELECTION, "trim", "strip ASCII white space from both ends", .alters = true)
RS_OPTION(skip_empty, FLAG, SELECTION, "skip-empty", "drop empty records", .alters = true)
RS_OPTION(contains, BYTES_LIST, SELECTION, "contains", "keep the records that hold these bytes",
          .info.argument = "BYTES", .alters = true)
RS_OPTION(lacks, BYTES_LIST, SELECTION, "lacks", "drop the records that hold these bytes",
          .info.argument = "BYTES", .alters = true)
RS_OPTION(match, TEXT_LIST, SELECTION, "match", "keep the records that hold a match",
          .info.argument = "REGEX", .alters = true)
RS_OPTION(exclude, TEXT_LIST, SELECTION, "exclude", "drop the records that hold a match",
          .info.argument = "REGEX", .alters = true)
RS_OPTION(ignore_case, FLAG, SELECTION, "ignore-case",
          "ignore case in contains, lacks, match and exclude", .info.letter = 'i')
RS_OPTION(tail, NUMBER, SELECTION, "tail", "keep only so many, the last of all the inputs",
          .info.argument = "N", .alters = true)

RS_OPTION(separator, BYTES, TABLE, "separator", "fields lie between occurrences of these bytes",
          .info.letter = 's', .info.argument = "BYTES", .info.aliases = "sep",
          .least = 1, .most = 255)
RS_OPTION(extract, TEXT, TABLE, "extract", "the fields are the named groups of the first match",
          .info.argument = "REGEX", .least = 1)
RS_OPTION(widths, TEXT, TABLE, "widths", "the fields have so many characters each",
          .info.argument = "N,N,...", .least = 1)
RS_OPTION(table, FLAG, TABLE, "table", "find the separator from the first rows",
          .info.letter = 't')
RS_OPTION(header, NUMBER, TABLE, "header", "so many rows are the header, and the last has the names",
          .info.argument = "N", .info.fallback = "by the first row", .words = {{"false", 0}, {"true", 1}})
RS_OPTION(schema, TEXT, TABLE, "schema", "the name of every column, each with any type",
          .info.argument = "COLUMNS", .least = 1)
RS_OPTION(types, TEXT, TABLE, "types", "the types of some columns, by name",
          .info.argument = "COLUMNS", .least = 1)
RS_OPTION(columns, TEXT, TABLE, "columns",
          "the columns to give, in order; also _value, _path, _offset and _number",
          .info.argument = "NAMES", .least = 1)
RS_OPTION(null, BYTES, TABLE, "null", "an unquoted field with this text is null",
          .info.argument = "BYTES", .info.aliases = "nullValue")
RS_OPTION(infer, NUMBER, TABLE, "infer", "infer the types from so many rows, all or none",
          .info.argument = "N", .info.fallback = "all", .initial = UINT64_MAX,
          .words = {{"none", 0}, {"all", UINT64_MAX}})
RS_OPTION(decimal_mark, CHOICE, TABLE, "decimal-mark", "what comes before a number's fraction",
          .info.argument = "auto|.|,", .info.fallback = "auto")
RS_OPTION(bad_rows, CHOICE, TABLE, "bad-rows", "what to do with a row that does not fit the table",
          .info.argument = "error|skip|keep", .info.fallback = "error")

RS_OPTION(recursive, FLAG, INPUT, "recursive", "descend into subdirectories", .info.letter = 'r',
          .info.aliases = "mapreduce.input.fileinputformat.input.dir.recursive recursiveFileLookup")
RS_OPTION(members, TEXT, INPUT, "members", "read only these members of each zip or tar",
          .info.argument = "GLOB", .least = 1)
RS_OPTION(compression, CHOICE, INPUT, "compression",
          "the input's codec; auto goes by signature, then by extension",
          .info.argument = "auto|none" RS_CODEC_CHOICES, .info.fallback = "auto")
RS_OPTION(encoding, TEXT, INPUT, "encoding",
          "the input's encoding, or bytes to turn off marks and UTF-8",
          .info.argument = "NAME", .least = 1, .most = 64, .is_name = true)
RS_OPTION(errors, CHOICE, INPUT, "errors", "what to do with bytes that are not valid text",
          .info.argument = "strict|replace", .info.fallback = "strict")
RS_OPTION(bad_files, CHOICE, INPUT, "bad-files",
          "what to do with a file that is missing, corrupt or cut short",
          .info.argument = "error|skip|skip-missing|skip-corrupt", .info.fallback = "error")
RS_OPTION(follow, FLAG, INPUT, "follow",
          "at the end of one plain file, wait for more, across rotation and truncation",
          .info.letter = 'f')
RS_OPTION(flush_after, SECONDS, INPUT, "flush-after",
          "after so long a silence, end a record that only the next one could end",
          .info.argument = "SECONDS", .info.fallback = "1 with follow, or never", .initial = 1000,
          .most = 1000000)
RS_OPTION(range, RANGE, INPUT, "range", "read the records that these stored bytes of one file own",
          .info.argument = "START:END")
RS_OPTION(shard, SHARD, INPUT, "shard",
          "read the I-th, from 0, of N nearly equal shares of all the inputs",
          .info.argument = "I/N", .most = UINT32_MAX)

RS_OPTION(threads, NUMBER, TUNING, "threads", "the most threads to use", .info.letter = 'j',
          .info.argument = "N", .info.fallback = "the usable CPUs", .least = 1, .most = 1024)
RS_OPTION(chunk_size, SIZE, TUNING, "chunk-size", "bytes that a thread takes at a time",
          .info.argument = "SIZE", .info.fallback = "tuned", .least = 1, .most = 256 * RS_MIB)
RS_OPTION(mmap, FLAG, TUNING, "mmap",
          "map cached files: faster, but one that shrinks raises SIGBUS", )
