/* Makes 50,000 executable mappings and 10,000 threads, in turns, so that every thread sees new maps. */
#include <fcntl.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>

enum { THREADS = 10000, MAPPINGS_PER_THREAD = 5, PAGE_BYTES = 4096, SPINS = 1000000 };

static void *spin(void *unused)
{
    for (volatile int i = 0; i < SPINS; i++)
        continue;
    return unused;
}

int main(void)
{
    const int self = open("/proc/self/exe", O_RDONLY);
    for (int i = 0; i < THREADS; i++) {
        for (int j = 0; j < MAPPINGS_PER_THREAD; j++)
            if (mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, self, 0) == MAP_FAILED)
                return 1;
        pthread_t thread;
        if (pthread_create(&thread, NULL, spin, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    return 0;
}
