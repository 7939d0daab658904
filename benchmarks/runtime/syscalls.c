/*
 * What newlib needs from a system, on four Linux calls. There are three streams, a heap, and no
 * files or clock. Every function is weak, so a program can bring its own.
 */
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#define WEAK __attribute__((weak))

enum { CALL_READ = 3, CALL_WRITE = 4, CALL_BRK = 45, CALL_EXIT_GROUP = 248 };

static int call(int number, uintptr_t first, uintptr_t second, uintptr_t third)
{
    register uintptr_t r0 __asm__("r0") = first;
    register uintptr_t r1 __asm__("r1") = second;
    register uintptr_t r2 __asm__("r2") = third;
    register int r7 __asm__("r7") = number;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
    return (int)r0;
}

static int fail(int error)
{
    errno = error;
    return -1;
}

static int is_stream(int file)
{
    return file >= 0 && file <= 2;
}

static int transfer(int number, int file, const void *data, size_t size)
{
    if (!is_stream(file))
        return fail(EBADF);
    const int done = call(number, (uintptr_t)file, (uintptr_t)data, size);
    return done < 0 ? fail(-done) : done;
}

WEAK int _read(int file, void *data, size_t size)
{
    return transfer(CALL_READ, file, data, size);
}

WEAK int _write(int file, const void *data, size_t size)
{
    return transfer(CALL_WRITE, file, data, size);
}

WEAK void *_sbrk(ptrdiff_t change)
{
    static uintptr_t top;
    if (top == 0)
        top = (uintptr_t)call(CALL_BRK, 0, 0, 0);
    const uintptr_t old = top;
    const uintptr_t wanted = old + (uintptr_t)change;
    const int wrapped = (change < 0) != (wanted < old);
    if (wrapped || (uintptr_t)call(CALL_BRK, wanted, 0, 0) != wanted)
        return (void *)fail(ENOMEM);
    top = wanted;
    return (void *)old;
}

WEAK __attribute__((noreturn)) void _exit(int status)
{
    call(CALL_EXIT_GROUP, (uintptr_t)status, 0, 0);
    __builtin_unreachable();
}

/* abort() and a failed assert() end with the status that a shell would show. */
WEAK int _kill(int process, int signal)
{
    (void)process;
    _exit(128 + signal);
}

WEAK int _getpid(void)
{
    return 1;
}

WEAK int _fstat(int file, struct stat *status)
{
    if (!is_stream(file))
        return fail(EBADF);
    *status = (struct stat){.st_mode = S_IFCHR};
    return 0;
}

WEAK int _isatty(int file)
{
    return is_stream(file);
}

WEAK int _close(int file)
{
    return is_stream(file) ? 0 : fail(EBADF);
}

/* These ignore their arguments, which the calling convention allows. */
#define REFUSED(name, error)                                                                       \
    WEAK int name(void)                                                                            \
    {                                                                                              \
        return fail(error);                                                                        \
    }

REFUSED(_lseek, ESPIPE)
REFUSED(_open, ENOENT)
REFUSED(_stat, ENOENT)
REFUSED(_link, ENOENT)
REFUSED(_unlink, ENOENT)
REFUSED(_times, ENOSYS)
REFUSED(_gettimeofday, ENOSYS)
REFUSED(_getentropy, ENOSYS)
