/* What a search has found of one binary. */
#pragma once

#include "binary/elf/elf_file.h"
#include "findings/finding.h"

/* The three may be one file, and any of them may be NULL. */
struct file_set {
    struct elf_file *image, *symbols, *dwarf;
    struct finding refusal;      /* of the first file that was turned down */
    struct finding link_refusal; /* the same of the files that the image's debuglink led to */
    struct finding absence;      /* why nothing could be read at the recorded path */
    struct finding doubt;        /* why the image may not be the one that ran */
    VECTOR(struct elf_file *) owned;
    struct arena arena;
};
