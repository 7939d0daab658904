/* GHASH on the engine, by DMA if it has that. */
#include "registers.h"

static uint32_t has_dma;

static void prepare(void)
{
    opgain_write_words(OPGAIN_ENGINE_BASE + ENGINE_KEY, key, 4);
    has_dma = opgain_read32(OPGAIN_ENGINE_BASE + ENGINE_HAS_DMA);
}

static inline void ghash(uint32_t *hash, const uint32_t *words, uint32_t length)
{
    if (has_dma) {
        const uint32_t job[] = {opgain_dma_address(words), length};
        opgain_write_words(OPGAIN_ENGINE_BASE + ENGINE_ADDRESS, job, 2);
        opgain_wait_for_interrupt();
    } else {
        for (const uint32_t *const end = words + length / 4; words < end; words += 4)
            opgain_write_words(OPGAIN_ENGINE_BASE + ENGINE_BLOCK, words, 4);
    }
    opgain_read_words(OPGAIN_ENGINE_BASE + ENGINE_HASH, hash, 4);
}
