#include "binary/demangle/ocaml.h"

#include "base/line_words.h"
#include "base/text.h"

bool demangle_ocaml(const char *symbol, char_vector *text)
{
    /* A module's name begins with a capital. Those of the runtime's own functions begin "caml_". */
    const char *at = text_starts_with(symbol, "caml") ? symbol + strlen("caml") : "";
    if (*at < 'A' || *at > 'Z' || (!strstr(at, "__") && !strchr(at, '.')))
        return false;
    while (*at) {
        const int high = *at == '$' ? hex_digit_value(at[1]) : -1,
                  low = high < 2 ? -1 : hex_digit_value(at[2]);
        const bool is_separator = text_starts_with(at, "__");
        vector_push(text, low >= 0 ? (char)(high << 4 | low) : is_separator ? '.' : *at);
        at += low >= 0 ? 3 : is_separator ? 2 : 1;
    }
    return true;
}
