#include <arpa/inet.h>
#include <byteswap.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <threads.h>

static thread_local char tag = 't';
static _Thread_local _Alignas(64) long long filled[3] = {1, 2, 3};
static __thread int zeroed[100];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void greet(void)
{
    puts("once");
}

__attribute__((constructor)) static void early(void)
{
    zeroed[99] += (int)filled[2];
}

/* On the host these are one type. */
unsigned twice(unsigned value);
uint32_t twice(uint32_t value)
{
    return 2 * value;
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        pthread_mutex_lock(&lock);
        pthread_once(&once, greet);
        filled[i] += zeroed[99]++ + tag++;
        pthread_mutex_unlock(&lock);
    }
    long long *volatile place = filled;
    printf("%c %lld %lld %d %d %d %u\n", tag, filled[0], filled[1], zeroed[0], zeroed[99],
           (int)((uintptr_t)place % 64), twice(UINT32_C(21)));

    void *volatile aligned = aligned_alloc(256, 512), *other = NULL;
    const int status = posix_memalign(&other, 4096, 10);
    printf("%d %d %d\n", (int)((uintptr_t)aligned % 256), status, (int)((uintptr_t)other % 4096));

    static atomic_uchar byte = 250;
    static _Atomic uint64_t wide = 1ULL << 40;
    static atomic_flag flag = ATOMIC_FLAG_INIT;
    static int plain = 6;
    uint64_t expected = 0;
    printf("%d ", atomic_fetch_add(&byte, 10));
    printf("%d ", byte ^= 1);
    printf("%d ", atomic_compare_exchange_strong(&wide, &expected, 5));
    printf("%d ", atomic_compare_exchange_strong(&wide, &expected, 5));
    printf("%llu ", (unsigned long long)(expected + atomic_exchange(&wide, 9)));
    printf("%d ", atomic_flag_test_and_set(&flag));
    printf("%d ", atomic_flag_test_and_set(&flag));
    atomic_thread_fence(memory_order_seq_cst);
    printf("%d ", __sync_sub_and_fetch(&plain, 2));
    printf("%d\n", __sync_val_compare_and_swap(&plain, 4, 8));

    char *line = NULL;
    size_t room = 0;
    const int length = (int)getline(&line, &room, stdin);
    printf("%d %s %x %x\n", length, line, (unsigned)htonl(1), (unsigned)bswap_16(1));
    printf("%d\n", (int)getrandom(line, 4, 0));
    free(line);
    return 0;
}
