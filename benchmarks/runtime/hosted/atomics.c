/* The functions that the compiler calls for atomics. With one thread and no interrupts, plain
   accesses are atomic. They ignore the memory orders that follow their arguments. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

/* The compiler reserves these names, so each is given to the assembler alone. */
#define DEFINE(result, name, parameters)                                                           \
    __attribute__((weak)) result plain##name parameters __asm__(#name);                            \
    result plain##name parameters

#define UPDATE(word, name, expression, result)                                                     \
    DEFINE(word, name, (word * place, word operand))                                               \
    {                                                                                              \
        const word old = *place;                                                                   \
        *place = (word)(expression);                                                               \
        return result;                                                                             \
    }

#define OPERATION(word, size, name, expression)                                                    \
    UPDATE(word, __atomic_fetch_##name##_##size, expression, old)                                  \
    UPDATE(word, __atomic_##name##_fetch_##size, expression, *place)                               \
    UPDATE(word, __sync_fetch_and_##name##_##size, expression, old)                                \
    UPDATE(word, __sync_##name##_and_fetch_##size, expression, *place)

#define SIZE(word, size)                                                                           \
    OPERATION(word, size, add, old + operand)                                                      \
    OPERATION(word, size, sub, old - operand)                                                      \
    OPERATION(word, size, and, (old & operand))                                                    \
    OPERATION(word, size, or, old | operand)                                                       \
    OPERATION(word, size, xor, old ^ operand)                                                      \
    OPERATION(word, size, nand, ~(old & operand))                                                  \
    UPDATE(word, __atomic_exchange_##size, operand, old)                                           \
    UPDATE(word, __sync_lock_test_and_set_##size, operand, old)                                    \
    DEFINE(word, __atomic_load_##size, (const word *place))                                        \
    {                                                                                              \
        return *place;                                                                             \
    }                                                                                              \
    DEFINE(void, __atomic_store_##size, (word * place, word value))                                \
    {                                                                                              \
        *place = value;                                                                            \
    }                                                                                              \
    DEFINE(void, __sync_lock_release_##size, (word * place))                                       \
    {                                                                                              \
        *place = 0;                                                                                \
    }                                                                                              \
    DEFINE(word, __sync_val_compare_and_swap_##size, (word * place, word expected, word wanted))   \
    {                                                                                              \
        const word old = *place;                                                                   \
        *place = old == expected ? wanted : old;                                                   \
        return old;                                                                                \
    }                                                                                              \
    DEFINE(bool, __sync_bool_compare_and_swap_##size, (word * place, word expected, word wanted))  \
    {                                                                                              \
        const word old = *place;                                                                   \
        *place = old == expected ? wanted : old;                                                   \
        return old == expected;                                                                    \
    }                                                                                              \
    DEFINE(bool, __atomic_compare_exchange_##size, (word * place, word * expected, word wanted))   \
    {                                                                                              \
        const bool equal = *place == *expected;                                                    \
        if (equal)                                                                                 \
            *place = wanted;                                                                       \
        else                                                                                       \
            *expected = *place;                                                                    \
        return equal;                                                                              \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

SIZE(uint8_t, 1)
SIZE(uint16_t, 2)
SIZE(uint32_t, 4)
SIZE(uint64_t, 8)

DEFINE(void, __sync_synchronize, (void)) {}

DEFINE(bool, __atomic_is_lock_free, (void))
{
    return true;
}

DEFINE(void, __atomic_load, (size_t size, const void *place, void *value))
{
    memcpy(value, place, size);
}

DEFINE(void, __atomic_store, (size_t size, void *place, const void *value))
{
    memcpy(place, value, size);
}

/* `value` and `old` may be the same. */
DEFINE(void, __atomic_exchange, (size_t size, char *place, const char *value, char *old))
{
    for (size_t i = 0; i < size; i++) {
        const char held = place[i];
        place[i] = value[i];
        old[i] = held;
    }
}

DEFINE(bool, __atomic_compare_exchange, (size_t size, void *place, void *expected, void *wanted))
{
    const bool equal = memcmp(place, expected, size) == 0;
    memcpy(equal ? place : expected, equal ? wanted : place, size);
    return equal;
}
