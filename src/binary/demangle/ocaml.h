/* OCaml's symbols: "camlShop__total_price_87" is Shop.total_price_87. */
#pragma once

#include "base/vector.h"

/* False, having added nothing, for any other symbol. */
bool demangle_ocaml(const char *symbol, char_vector *text);
