/* picolibc keeps no list of streams, so neither exit nor fflush(NULL) would write them out. */
#include <stdio.h>

enum { MOST_STREAMS = 260 };

FILE *__real_fdopen(int descriptor, const char *mode);
int __real_fclose(FILE *stream);
int __real_fflush(FILE *stream);

static FILE *streams[MOST_STREAMS];
static int used;

FILE *__wrap_fdopen(int descriptor, const char *mode)
{
    int slot = 0;
    while (slot < used && streams[slot] != NULL)
        slot++;
    if (slot == MOST_STREAMS)
        return NULL;
    used += slot == used;
    return streams[slot] = __real_fdopen(descriptor, mode);
}

int __wrap_fclose(FILE *stream)
{
    for (int slot = 0; slot < used; slot++)
        if (streams[slot] == stream)
            streams[slot] = NULL;
    return __real_fclose(stream);
}

int __wrap_fflush(FILE *stream)
{
    if (stream != NULL)
        return __real_fflush(stream);
    int status = __real_fflush(stdout) | __real_fflush(stderr);
    for (int slot = 0; slot < used; slot++)
        if (streams[slot] != NULL)
            status |= __real_fflush(streams[slot]);
    return status;
}

/* After the program's own destructors. */
__attribute__((destructor(101))) static void flush_at_exit(void)
{
    __wrap_fflush(NULL);
}
