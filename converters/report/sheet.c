#include "converters/report/sheet.h"

void sheet_deinit(struct sheet *sheet)
{
    vector_each (table, &sheet->tables) {
        vector_free(&table->columns);
        vector_free(&table->rows);
    }
    vector_free(&sheet->tables);
    vector_free(&sheet->culprits);
    vector_free(&sheet->notes);
    vector_free(&sheet->cautions);
    vector_free(&sheet->chains);
    arena_free(&sheet->arena);
    *sheet = (struct sheet){0};
}
