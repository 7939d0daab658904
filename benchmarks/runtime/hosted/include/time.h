/* Adds what Linux has: POSIX's clocks, and a clock() that counts microseconds. */
#pragma GCC system_header
#include_next <time.h>

#ifndef OPGAIN_TIME_H
#define OPGAIN_TIME_H

#undef CLOCKS_PER_SEC
#define CLOCKS_PER_SEC 1000000
#undef CLK_TCK
#define CLK_TCK _CLOCKS_PER_SEC_

#ifndef CLOCK_MONOTONIC
#define CLOCK_MONOTONIC ((clockid_t)4)
#endif
#ifndef CLOCK_MONOTONIC_RAW
#define CLOCK_MONOTONIC_RAW ((clockid_t)5)
#endif
#ifndef CLOCK_PROCESS_CPUTIME_ID
#define CLOCK_PROCESS_CPUTIME_ID ((clockid_t)2)
#define CLOCK_THREAD_CPUTIME_ID ((clockid_t)3)
#endif
#ifndef TIME_UTC
#define TIME_UTC 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* An object that was compiled without this header keeps the library's clock and its rate. */
clock_t clock(void) __asm__("opgain_clock");
int timespec_get(struct timespec *, int);
#if __POSIX_VISIBLE
int clock_gettime(clockid_t, struct timespec *);
int clock_getres(clockid_t, struct timespec *);
int nanosleep(const struct timespec *, struct timespec *);
#endif

#ifdef __cplusplus
}
#endif

#endif
