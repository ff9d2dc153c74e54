/* Runs a script in the Duktape of Debian's duktape-dev. usage: duktape_host SCRIPT ROUNDS */
#include "duktape.c"

int main(int count, char **words)
{
    static char script[1 << 16];
    FILE *file = count > 2 ? fopen(words[1], "r") : NULL;
    if (!file || !fread(script, 1, sizeof script - 1, file))
        return 2;
    duk_context *context = duk_create_heap_default();
    duk_push_int(context, atoi(words[2]));
    duk_put_global_string(context, "rounds");
    const int failed = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));
    return failed;
}
