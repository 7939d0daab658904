/* The three standard streams, which picolibc leaves to the system. */
#include <stdio-bufio.h>
#include <unistd.h>

#define STREAM(name, descriptor, direction, buffering)                                             \
    static char name##_buffer[1024];                                                               \
    static struct __file_bufio name##_file =                                                       \
        FDEV_SETUP_BUFIO(descriptor, name##_buffer, sizeof name##_buffer, read, write, lseek,      \
                         close, direction, buffering);                                             \
    __attribute__((weak)) FILE *const name = &name##_file.xfile.cfile.file

STREAM(stdin, 0, __SRD, 0);
STREAM(stdout, 1, __SWR, __BLBF);
STREAM(stderr, 2, __SWR, __BLBF);

/* The lowest priority that is not the compiler's own runs after the program's destructors. */
__attribute__((destructor(101))) static void flush_streams(void)
{
    fflush(stdout);
    fflush(stderr);
}
