#include "converters/writer.h"

extern const struct writer folded_writer;
extern const struct writer chrome_writer;
extern const struct writer speedscope_writer;
extern const struct writer firefox_writer;
extern const struct writer html_writer;
extern const struct writer svg_writer;
extern const struct writer pprof_writer;
extern const struct writer report_writer;
extern const struct writer markdown_writer;
extern const struct writer llvm_writer;
extern const struct writer gcc_writer;

const struct writer *const writers[] = {
    &pprof_writer, &folded_writer, &chrome_writer,   &speedscope_writer, &firefox_writer, &html_writer,
    &svg_writer,   &report_writer, &markdown_writer, &llvm_writer,       &gcc_writer,     NULL,
};
