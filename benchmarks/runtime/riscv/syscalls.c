/* What picolibc needs from a system. Every function is weak, so a program can bring its own. */
#include "linux.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

static int fail(int error)
{
    errno = error;
    return -1;
}

static int checked(int result)
{
    return result < 0 ? fail(-result) : result;
}

WEAK ssize_t read(int file, void *data, size_t size)
{
    return checked(linux_call(CALL_READ, (uintptr_t)file, (uintptr_t)data, size));
}

WEAK ssize_t write(int file, const void *data, size_t size)
{
    return checked(linux_call(CALL_WRITE, (uintptr_t)file, (uintptr_t)data, size));
}

WEAK void *sbrk(ptrdiff_t change)
{
    static uintptr_t top;
    if (top == 0)
        top = (uintptr_t)linux_call(CALL_BRK, 0, 0, 0);
    const uintptr_t old = top;
    const uintptr_t wanted = old + (uintptr_t)change;
    const int wrapped = (change < 0) != (wanted < old);
    if (wrapped || (uintptr_t)linux_call(CALL_BRK, wanted, 0, 0) != wanted)
        return (void *)fail(ENOMEM);
    top = wanted;
    return (void *)old;
}

WEAK void _exit(int status)
{
    linux_call(CALL_EXIT_GROUP, (uintptr_t)status, 0, 0);
    __builtin_unreachable();
}

/* abort() and a failed assert() end with the status that a shell would show. */
WEAK int kill(pid_t process, int signal)
{
    (void)process;
    _exit(128 + signal);
}

WEAK pid_t getpid(void)
{
    return 1;
}

WEAK int close(int file)
{
    return file >= 0 && file <= 2 ? 0 : fail(EBADF);
}

WEAK off_t lseek(int file, off_t offset, int whence)
{
    (void)file, (void)offset, (void)whence;
    return fail(ESPIPE);
}
