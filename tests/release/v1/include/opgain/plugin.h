/*
 * The one interface through which instructions and devices reach a back end.
 *
 * A plug-in is a shared object that exports opgain_plugin_entry. The built-in simulator and gem5
 * load the same file. Whatever a plug-in hands out must stay valid while it is loaded.
 */
#ifndef OPGAIN_PLUGIN_H
#define OPGAIN_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OPGAIN_PLUGIN_VERSION 1
#define OPGAIN_PLUGIN_SYMBOL "opgain_plugin_entry"

/* Instructions */

#define OPGAIN_MAX_SOURCES 4
#define OPGAIN_MAX_RESULTS 2
#define OPGAIN_MAX_IMMEDIATES 4
#define OPGAIN_MAX_STATE 4        /* hidden words of one plug-in */
#define OPGAIN_MAX_TOTAL_STATE 16 /* hidden words of all plug-ins of one run */

typedef struct opgain_operands {
    uint32_t source[OPGAIN_MAX_SOURCES];
    uint32_t immediate[OPGAIN_MAX_IMMEDIATES]; /* zero-extended */
    uint32_t state[OPGAIN_MAX_STATE]; /* words in state_reads come in; the others are zero */
    uint32_t result[OPGAIN_MAX_RESULTS];
} opgain_operands;

typedef struct opgain_field {
    uint8_t shift; /* the lowest bit */
    uint8_t width;
} opgain_field;

/*
 * A word is this instruction when (word & mask) == match and its condition, bits 31..28, is not
 * 0xf. It is undefined when a register operand is pc or when its two results are one register.
 * It sets no flags.
 */
typedef struct opgain_instruction {
    const char *mnemonic;
    /* The operands in disassembly: %s0 is source 0, %r0 result 0, %i0 immediate 0. */
    const char *syntax;
    const char *unit; /* NAME in the machine keys units.NAME.* */
    uint32_t mask;    /* within bits 27..0 */
    uint32_t match;
    uint8_t source_count;
    uint8_t result_count;
    uint8_t immediate_count;
    uint8_t source_shift[OPGAIN_MAX_SOURCES]; /* the lowest bit of each four-bit register number */
    uint8_t result_shift[OPGAIN_MAX_RESULTS];
    opgain_field immediate[OPGAIN_MAX_IMMEDIATES];
    /* Bit i stands for the plug-in's hidden word i. Hidden words start as zero and are tracked
       like registers; only those in state_writes are kept. */
    uint8_t state_reads;
    uint8_t state_writes;
    /* Must be pure: gem5 also calls it on wrong paths, with any operands. */
    void (*execute)(opgain_operands *operands);
} opgain_instruction;

/* Devices */

#define OPGAIN_BUS_BASE 0xd0000000u
#define OPGAIN_BUS_SIZE 0x01000000u
#define OPGAIN_DEVICE_WINDOW 0x10000u

typedef struct opgain_parameter {
    const char *name;
    const char *value; /* numbers in decimal; truth as "true" or "false" */
} opgain_parameter;

typedef struct opgain_counter {
    const char *name;
    uint64_t value; /* never falls, so that a region's share is a difference */
} opgain_counter;

typedef struct opgain_reply {
    uint32_t data;  /* of a read */
    uint64_t ready; /* the device cycle in which the access ends; at least the cycle it came in */
} opgain_reply;

/*
 * Accesses have 1, 2 or 4 bytes, are aligned, and come once each, in program order.
 *
 * Cycles here are the device's own. An access that starts in core cycle c takes
 *     transfer = ceil((bus.latency + ceil(size / bus.bytes) - 1) * core.mhz / bus.mhz)
 * core cycles on the bus, reaches the device in its cycle
 *     cycle = floor((c + transfer) * coprocessor.mhz / core.mhz),
 * and blocks the core for a further ceil((ready - cycle) * core.mhz / coprocessor.mhz).
 */
typedef struct opgain_device {
    const char *name;
    uint32_t base; /* on the bus, and a multiple of OPGAIN_DEVICE_WINDOW */
    /* Returns NULL only when out of memory; bad parameters show through error. */
    void *(*create)(const opgain_parameter *parameters, size_t count);
    opgain_reply (*read)(void *self, uint32_t offset, uint32_t size, uint64_t cycle);
    opgain_reply (*write)(void *self, uint32_t offset, uint32_t size, uint32_t data,
                          uint64_t cycle);
    void (*finish)(void *self, uint64_t cycle); /* the program has exited */
    /* May be called at any time. The list stays valid until the next call of any function. */
    const opgain_counter *(*counters)(void *self, size_t *count);
    /* Asked after create, read, write and finish. Anything but NULL ends the run. */
    const char *(*error)(void *self);
    void (*destroy)(void *self);
} opgain_device;

/* The plug-in */

typedef struct opgain_plugin {
    uint32_t version; /* OPGAIN_PLUGIN_VERSION */
    const char *name;
    const opgain_instruction *instructions;
    size_t instruction_count;
    size_t state_words;
    const opgain_device *device; /* or NULL */
} opgain_plugin;

__attribute__((visibility("default"))) const opgain_plugin *opgain_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
