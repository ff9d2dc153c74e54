/* Runs a script in the Duktape of Debian's duktape-dev. usage: duktape_host SCRIPT ROUNDS */
#ifdef __clang_analyzer__ /* the library is not ours to check */
#include <duktape.h>
#else
#include "duktape.c"
#endif

int main(int count, char **words)
{
    static char script[1 << 16];
    FILE *file = count > 2 ? fopen(words[1], "r") : NULL;
    if (!file || !fread(script, 1, sizeof script - 1, file))
        return 2;
    duk_context *context = duk_create_heap_default();
    duk_push_int(context, (int)strtol(words[2], NULL, 10));
    duk_put_global_string(context, "rounds");
    const int failed = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));
    return failed;
}
