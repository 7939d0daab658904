/* Every clock tells the simulated time since the program began, which was at the start of 1970. */
#include "system.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

enum { THOUSAND = 1000, MILLION = 1000000, BILLION = 1000000000 };

/* Sleep takes no cycles. It puts the clocks forward, except those of processor time. */
static struct timespec slept;

static struct timespec busy(void)
{
    int64_t fields[2] = {0, 0};
    linux_call(CALL_CLOCK, 0, (uintptr_t)fields, 0);
    return (struct timespec){.tv_sec = (time_t)fields[0], .tv_nsec = (long)fields[1]};
}

static struct timespec sum(struct timespec a, struct timespec b)
{
    const int carry = a.tv_nsec + b.tv_nsec >= BILLION;
    return (struct timespec){.tv_sec = a.tv_sec + b.tv_sec + carry,
                             .tv_nsec = a.tv_nsec + b.tv_nsec - carry * BILLION};
}

static struct timeval coarse(struct timespec time)
{
    return (struct timeval){.tv_sec = time.tv_sec, .tv_usec = time.tv_nsec / THOUSAND};
}

static clock_t ticks(struct timespec time, clock_t per_second)
{
    return (clock_t)time.tv_sec * per_second + (clock_t)time.tv_nsec / (BILLION / per_second);
}

WEAK int clock_gettime(clockid_t clock, struct timespec *time)
{
    const int counts_sleep = clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
    *time = counts_sleep ? sum(busy(), slept) : busy();
    return 0;
}

WEAK int clock_getres(clockid_t clock, struct timespec *resolution)
{
    (void)clock;
    if (resolution != NULL)
        *resolution = (struct timespec){.tv_nsec = 1};
    return 0;
}

WEAK int timespec_get(struct timespec *time, int base)
{
    *time = sum(busy(), slept);
    return base == TIME_UTC ? base : 0;
}

WEAK int SYSTEM(gettimeofday)(struct timeval *time, void *zone)
{
    if (time != NULL)
        *time = coarse(sum(busy(), slept));
    if (zone != NULL)
        *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

WEAK clock_t clock(void)
{
    return ticks(busy(), MILLION);
}

WEAK clock_t SYSTEM(times)(struct tms *spent)
{
    const struct timespec time = busy();
    if (spent != NULL)
        *spent = (struct tms){.tms_utime = ticks(time, CLK_TCK)};
    return ticks(sum(time, slept), CLK_TCK);
}

WEAK int getrusage(int who, struct rusage *usage)
{
    *usage = (struct rusage){0};
    if (who == RUSAGE_SELF)
        usage->ru_utime = coarse(busy());
    return 0;
}

WEAK int nanosleep(const struct timespec *time, struct timespec *left)
{
    (void)left;
    if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= BILLION)
        return fail(EINVAL);
    slept = sum(slept, *time);
    return 0;
}

WEAK int usleep(useconds_t time)
{
    const struct timespec wait = {time / MILLION, (long)(time % MILLION * THOUSAND)};
    return nanosleep(&wait, NULL);
}

WEAK unsigned sleep(unsigned seconds)
{
    slept.tv_sec += seconds;
    return 0;
}
