/* Every reading option, once. base/settings.h makes a field of each row, and options/table.c an
 * entry, from which the help, the manual and every front end follow.
 *
 *     RS_OPTION(field, type, group, name, help, any other members of rs_option...)
 *
 * A type that ends in _LIST may be given more than once. This file has no guard, on purpose. */
// clang-format off

RS_OPTION(delimiter, BYTES, RULE, "delimiter", "split records at these bytes",
          .info.letter = 'd', .info.argument = "BYTES", .info.fallback = "a line end",
          .info.aliases = "textinputformat.record.delimiter lineSep",
          .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(regex, TEXT, RULE, "regex", "split records at each non-empty match of this regex",
          .info.letter = 'e', .info.argument = "REGEX", .least = 1)
RS_OPTION(starts_with, TEXT, RULE, "starts-with",
          "begin a record at each line whose start matches this regex", .info.argument = "REGEX")
RS_OPTION(paragraphs, FLAG, RULE, "paragraphs", "split records at blank lines", )
RS_OPTION(open, BYTES, RULE, "open", "begin a record at these bytes; needs close",
          .info.argument = "BYTES", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(close, BYTES, RULE, "close", "end a record at these bytes; needs open",
          .info.argument = "BYTES", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(xml, TEXT, RULE, "xml", "read each outermost XML element of this name",
          .info.argument = "NAME", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(json, TEXT, RULE, "json", "read each JSON value at this path, such as . or .Records[]",
          .info.argument = "PATH", .least = 1, .most = RS_LONGEST_DELIMITER)
RS_OPTION(keep, CHOICE, RULE, "keep",
          "drop the delimiter, or keep it at the end or the start of a record",
          .info.argument = "drop|end|start", .info.fallback = "drop")
RS_OPTION(eol, FLAG, RULE, "eol", "treat a line end right after the delimiter as part of it", )
RS_OPTION(quote, BYTES, RULE, "quote", "ignore delimiters between a pair of these quotes",
          .info.argument = "BYTE", .most = 1)
RS_OPTION(quote_anywhere, FLAG, RULE, "quote-anywhere",
          "let a quote open in the middle of a field, as in prose and SQL", )
RS_OPTION(escape, BYTES, RULE, "escape", "treat the byte or CRLF after this byte as plain text",
          .info.argument = "BYTE", .least = 1, .most = 1)
RS_OPTION(comment, BYTES, RULE, "comment",
          "drop records that start with these bytes, ignoring any quotes and escapes in them",
          .info.argument = "BYTES", .least = 1, .most = RS_LONGEST_DELIMITER, .alters = true)

RS_OPTION(skip_header, NUMBER, SELECTION, "skip-header",
          "drop this many records at each file's start", .info.argument = "N", .info.fallback = "0")
RS_OPTION(skip_footer, NUMBER, SELECTION, "skip-footer",
          "drop this many records at each file's end", .info.argument = "N", .info.fallback = "0")
RS_OPTION(max_length, SIZE, SELECTION, "max-length", "the largest record allowed, in bytes",
          .info.argument = "SIZE", .info.fallback = "1G", .initial = 1 << 30, .most = INT32_MAX)
RS_OPTION(too_long, CHOICE, SELECTION, "too-long", "what to do with a record over max-length",
          .info.argument = "error|skip|truncate", .info.fallback = "error", .alters = true)
RS_OPTION(hadoop_max_length, SIZE, SELECTION, "mapreduce.input.linerecordreader.line.maxlength",
          "skip records of this size or more, delimiter included", .info.argument = "SIZE",
          .initial = UINT64_MAX, .negative_is_zero = true, .alters = true)
RS_OPTION(trim, FLAG, SELECTION, "trim", "strip ASCII white space from both ends of each record",
          .alters = true)
RS_OPTION(skip_empty, FLAG, SELECTION, "skip-empty", "drop empty records", .alters = true)
RS_OPTION(contains, BYTES_LIST, SELECTION, "contains", "keep records that contain these bytes",
          .info.argument = "BYTES", .alters = true)
RS_OPTION(lacks, BYTES_LIST, SELECTION, "lacks", "drop records that contain these bytes",
          .info.argument = "BYTES", .alters = true)
RS_OPTION(match, TEXT_LIST, SELECTION, "match", "keep records in which this regex matches",
          .info.argument = "REGEX", .alters = true)
RS_OPTION(exclude, TEXT_LIST, SELECTION, "exclude", "drop records in which this regex matches",
          .info.argument = "REGEX", .alters = true)
RS_OPTION(ignore_case, FLAG, SELECTION, "ignore-case",
          "ignore case in contains, lacks, match and exclude", .info.letter = 'i')
RS_OPTION(tail, NUMBER, SELECTION, "tail", "keep only the last N records of the whole input",
          .info.argument = "N", .alters = true)

RS_OPTION(separator, BYTES, TABLE, "separator", "split fields at these bytes",
          .info.letter = 's', .info.argument = "BYTES", .info.aliases = "sep",
          .least = 1, .most = 255)
RS_OPTION(extract, TEXT, TABLE, "extract", "take the fields from the named groups of this regex",
          .info.argument = "REGEX", .least = 1)
RS_OPTION(widths, TEXT, TABLE, "widths", "split fields at these widths, in characters",
          .info.argument = "N,N,...", .least = 1)
RS_OPTION(table, FLAG, TABLE, "table", "detect the separator from the first rows",
          .info.letter = 't')
RS_OPTION(header, NUMBER, TABLE, "header", "the number of header rows; the last has the names",
          .info.argument = "N", .info.fallback = "detected", .words = {{"false", 0}, {"true", 1}})
RS_OPTION(schema, TEXT, TABLE, "schema", "the names of all columns, each with an optional type",
          .info.argument = "COLUMNS", .least = 1)
RS_OPTION(types, TEXT, TABLE, "types", "the types of some columns, by name",
          .info.argument = "COLUMNS", .least = 1)
RS_OPTION(columns, TEXT, TABLE, "columns",
          "the columns to read, in order, which may include _value, _path, _offset and _number",
          .info.argument = "NAMES", .least = 1)
RS_OPTION(null, BYTES, TABLE, "null", "read an unquoted field with this text as null",
          .info.argument = "BYTES", .info.aliases = "nullValue")
RS_OPTION(infer, NUMBER, TABLE, "infer", "the number of rows to infer types from, or all, or none",
          .info.argument = "N", .info.fallback = "all", .initial = UINT64_MAX,
          .words = {{"none", 0}, {"all", UINT64_MAX}})
RS_OPTION(decimal_mark, CHOICE, TABLE, "decimal-mark", "the decimal mark in numbers",
          .info.argument = "auto|.|,", .info.fallback = "auto")
RS_OPTION(bad_rows, CHOICE, TABLE, "bad-rows", "what to do with a row that does not fit the table",
          .info.argument = "error|skip|keep", .info.fallback = "error")

RS_OPTION(recursive, FLAG, INPUT, "recursive", "descend into subdirectories", .info.letter = 'r',
          .info.aliases = "mapreduce.input.fileinputformat.input.dir.recursive recursiveFileLookup")
RS_OPTION(members, TEXT, INPUT, "members", "read only these members of each zip or tar",
          .info.argument = "GLOB", .least = 1)
RS_OPTION(compression, CHOICE, INPUT, "compression",
          "the input's codec; auto looks at the first bytes, then the extension",
          .info.argument = "auto|none" RS_CODEC_CHOICES, .info.fallback = "auto")
RS_OPTION(encoding, TEXT, INPUT, "encoding",
          "the input's encoding, or bytes for data that is not text",
          .info.argument = "NAME", .least = 1, .most = 64, .is_name = true)
RS_OPTION(errors, CHOICE, INPUT, "errors", "what to do with bytes that are not valid text",
          .info.argument = "strict|replace", .info.fallback = "strict")
RS_OPTION(bad_files, CHOICE, INPUT, "bad-files",
          "what to do with a file that is missing, corrupt or cut short",
          .info.argument = "error|skip|skip-missing|skip-corrupt", .info.fallback = "error")
RS_OPTION(follow, FLAG, INPUT, "follow",
          "keep reading a file as it grows, even if it is rotated or truncated",
          .info.letter = 'f')
RS_OPTION(flush_after, SECONDS, INPUT, "flush-after",
          "deliver a waiting record once the input has been idle this long",
          .info.argument = "SECONDS", .info.fallback = "1 with follow, otherwise never",
          .initial = 1000, .most = 1000000)
RS_OPTION(range, RANGE, INPUT, "range", "read the records that start in this byte range of a file",
          .info.argument = "START:END")
RS_OPTION(shard, SHARD, INPUT, "shard",
          "divide the input into N nearly equal shares, and read share I, from 0",
          .info.argument = "I/N", .most = UINT32_MAX)

RS_OPTION(threads, NUMBER, TUNING, "threads", "the maximum number of threads", .info.letter = 'j',
          .info.argument = "N", .info.fallback = "the usable CPUs", .least = 1, .most = 1024)
RS_OPTION(chunk_size, SIZE, TUNING, "chunk-size", "how many bytes a thread takes at a time",
          .info.argument = "SIZE", .info.fallback = "automatic", .least = 1, .most = 256 * RS_MIB)
RS_OPTION(mmap, FLAG, TUNING, "mmap",
          "map cached files into memory; this is faster, but a file that shrinks raises SIGBUS", )
