/*
 * Takes out of a name what an edit elsewhere in the file would change, so that two profiles can be compared:
 * the line that py-spy and rbspy put in every name, and the number of a lambda on the JVM.
 */
#pragma once

/* NULL if there is nothing to take out. The caller frees it. */
char *name_without_numbering(const char *name);
