#include "binary/find/debuginfod.h"

#include <stdlib.h>

#if __has_include(<elfutils/debuginfod.h>) && !defined(PERFCONV_STATIC)

#include <elfutils/debuginfod.h>
#include <pthread.h>
#include <unistd.h>

#include "binary/find/on_demand.h"

/* Never closed: curl cannot be unloaded while other threads run. */
static void *load_library(void)
{
    return library_load(DEBUGINFOD_SONAME);
}

char *debuginfod_fetch(const char *build_id_hex, enum fetched_part part)
{
    /* Clients that create the cache directory at the same moment make each other fail. */
    static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
    void *library = load_library();
    if (!library)
        return NULL;
    pthread_mutex_lock(&cache_lock);
    char *path = NULL;
    debuginfod_client *client = LIBRARY_FUNCTION(library, debuginfod_begin)();
    if (client) {
        __typeof__(&debuginfod_find_debuginfo) find =
            part == FETCH_IMAGE ? LIBRARY_FUNCTION(library, debuginfod_find_executable)
                                : LIBRARY_FUNCTION(library, debuginfod_find_debuginfo);
        const int fd = find(client, (const unsigned char *)build_id_hex, 0, &path);
        if (fd >= 0)
            close(fd);
        LIBRARY_FUNCTION(library, debuginfod_end)(client);
    }
    pthread_mutex_unlock(&cache_lock);
    return path;
}

struct finding debuginfod_problem(void)
{
    const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!urls || !*urls)
        return (struct finding){.code = FINDING_DEBUGINFOD_WITHOUT_SERVER};
    return (struct finding){.code = load_library() ? FINDING_NONE : FINDING_DEBUGINFOD_WITHOUT_LIBRARY,
                            .subject = DEBUGINFOD_SONAME};
}

#else

char *debuginfod_fetch(const char *build_id_hex, enum fetched_part part)
{
    (void)build_id_hex, (void)part;
    return NULL;
}

struct finding debuginfod_problem(void)
{
    return (struct finding){.code = FINDING_DEBUGINFOD_NOT_BUILT};
}

#endif
