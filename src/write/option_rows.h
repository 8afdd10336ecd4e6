/* Every writing option, once, in the form of base/option_rows.h. This file has no guard, on
 * purpose. */
// clang-format off

RS_OPTION(format, CHOICE, FORMAT, "format",
          "the output format; json needs the rule json, and csv and tsv need a table",
          .info.argument = "text|jsonl|json|csv|tsv", .info.fallback = "text, or csv for a table")
RS_OPTION(output_delimiter, BYTES, FORMAT, "output-delimiter", "write this after each record",
          .info.letter = 'o', .info.argument = "BYTES")
RS_OPTION(output_separator, BYTES, FORMAT, "output-separator", "write this between fields",
          .info.argument = "BYTES", .least = 1, .most = 255)
RS_OPTION(with, TEXT, FORMAT, "with", "put any of path,number,offset before each record",
          .info.argument = "COLUMNS")

RS_OPTION(size, SIZE, STORAGE, "size", "the largest size of a part, before compression",
          .info.argument = "SIZE", .info.fallback = "128M", .least = 1)
RS_OPTION(records, NUMBER, STORAGE, "records", "the largest number of records in a part",
          .info.argument = "N", .least = 1)
RS_OPTION(parts, NUMBER, STORAGE, "parts", "write this many parts, with equal numbers of records",
          .info.argument = "N", .least = 1, .most = RS_MOST_PARTS)
RS_OPTION(header, NUMBER, STORAGE, "header", "repeat each file's first N records in each part",
          .info.argument = "N", .info.fallback = "0")
RS_OPTION(suffix, TEXT, STORAGE, "suffix", "add this to the name of each part",
          .info.argument = "TEXT", .most = RS_LONGEST_SUFFIX)
RS_OPTION(compress, CHOICE, STORAGE, "compress", "the codec to write; auto goes by the extension",
          .info.argument = "auto|none" RS_WRITTEN_CODECS(RS_CODEC_CHOICE), .info.fallback = "auto")

RS_OPTION(overwrite, FLAG, CALLER, "overwrite", "replace a file that exists", )
RS_OPTION(raw, FLAG, CALLER, "raw",
          "without format or output-delimiter, write the decoded input as it is", )
RS_OPTION(own_delimiters, FLAG, CALLER, "own-delimiters",
          "without output-delimiter, end each record so that the input's rule reads it", )
RS_OPTION(limit, NUMBER, CALLER, "limit", "stop after this many records", .info.argument = "N")
RS_OPTION(file_limit, NUMBER, CALLER, "file-limit",
          "leave each file after this many records, and any context", .info.argument = "N")
RS_OPTION(context_of, TEXT, CALLER, "context-of",
          "also write the records around those that the last filter of this name keeps",
          .info.argument = "OPTION")
RS_OPTION(before, NUMBER, CALLER, "before", "so many records of context precede each",
          .info.argument = "N")
RS_OPTION(after, NUMBER, CALLER, "after", "so many records of context follow each",
          .info.argument = "N")
RS_OPTION(colons, FLAG, CALLER, "colons",
          "in text, end each column of with by a colon, or in context by a dash", )
RS_OPTION(unbuffered, FLAG, CALLER, "unbuffered", "write each batch as soon as it comes", )
RS_OPTION(terminal, FLAG, CALLER, "terminal", "write control characters as escapes", )
RS_OPTION(highlight, TEXT, CALLER, "highlight",
          "colour the matches of the last filter of this name", .info.argument = "OPTION")
