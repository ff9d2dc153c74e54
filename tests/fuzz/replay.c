/* Stands in for libFuzzer: runs a target once on each file that is named. */
#include <stdio.h>

#include "fuzz.h"
#include "io/file.h"

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "%s\n", arguments[i]);
        char_vector content = {0};
        const bool is_read = file_read_text(arguments[i], &content);
        if (is_read)
            LLVMFuzzerTestOneInput((const uint8_t *)content.items, content.count);
        vector_free(&content);
        if (!is_read)
            return 1;
    }
    return 0;
}
