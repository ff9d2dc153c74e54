/* The header of a recording in file mode, with the events and the features to which it points. */
#pragma once

#include "ingest/audit.h"
#include "ingest/events/catalog.h"

enum { FILE_HEADER_BYTES = 104 };

struct file_layout {
    struct bytes records;
    uint64_t records_offset;
    bool is_cut;       /* inside the records */
    bool is_directory; /* more records are in files beside it */
};

/* Reads all but the records of a whole file. A failure is the audit's refusal. */
MUST_CHECK bool header_read(struct cursor file, struct catalog *catalog, struct audit *audit,
                            struct file_layout *layout);
