/* Whether two profiles were recorded alike. If not, a comparison shows that as well as what the program did.
 */
#pragma once

#include "views/view.h"

/* Adds a finding for each difference. The base must not have been scaled yet. */
void likeness_check(struct series now, struct series base, struct findings *differences);
