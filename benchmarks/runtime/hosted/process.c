/* The rest of what the C and C++ libraries need from a system: one process, and its heap. */
#include "system.h"

#include <stddef.h>
#include <time.h>
#include <unistd.h>

WEAK void *SYSTEM(sbrk)(ptrdiff_t change)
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
WEAK int SYSTEM(kill)(pid_t process, int signal)
{
    (void)process;
    _exit(128 + signal);
}

WEAK pid_t SYSTEM(getpid)(void)
{
    return 1;
}

WEAK long sysconf(int name)
{
    switch (name) {
    case _SC_CLK_TCK:
        return CLK_TCK;
    case _SC_PAGESIZE:
        return 4096;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN:
        return 1;
    default:
        return fail(EINVAL);
    }
}

/* The same bytes in every run, since a job must be deterministic. */
WEAK int getentropy(void *buffer, size_t size)
{
    static uint32_t state;
    for (unsigned char *byte = buffer; size > 0; size--) {
        state = state * 1664525 + 1013904223;
        *byte++ = (unsigned char)(state >> 24);
    }
    return 0;
}

WEAK ssize_t getrandom(void *buffer, size_t size, unsigned flags)
{
    (void)flags;
    return getentropy(buffer, size) == 0 ? (ssize_t)size : -1;
}

/* The libraries mention these. They ignore their arguments, which the calling convention allows. */
#define REFUSED(name, result) REFUSED_AS(name, result)
#define REFUSED_AS(name, result)                                                                   \
    WEAK int refused_##name(void) __asm__(#name);                                                  \
    int refused_##name(void)                                                                       \
    {                                                                                              \
        errno = ENOSYS;                                                                            \
        return result;                                                                             \
    }

REFUSED(SYSTEM(execve), -1)
REFUSED(SYSTEM(fcntl), -1)
REFUSED(SYSTEM(fork), -1)
REFUSED(SYSTEM(link), -1)
REFUSED(SYSTEM(wait), -1)
REFUSED(chdir, -1)
REFUSED(fchmod, -1)
REFUSED(fchmodat, -1)
REFUSED(getcwd, 0)
REFUSED(pathconf, -1)
REFUSED(readlink, -1)
REFUSED(sigprocmask, -1)
REFUSED(symlink, -1)
REFUSED(truncate, -1)
