/* The CRC of one Ethernet frame. The baseline takes a word at a time through four tables. */
#include <opgain.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 1514 };

static union {
    uint8_t bytes[LENGTH];
    uint32_t words[LENGTH / 4];
} frame;

#ifdef ACCEL_CRC32

static void prepare(void) {}

__attribute__((noipa)) static uint32_t frame_crc(void)
{
    crcset(UINT32_MAX);
    for (int i = 0; i < LENGTH / 4; i++)
        crcword(frame.words[i]);
    for (int i = LENGTH / 4 * 4; i < LENGTH; i++)
        crcbyte(frame.bytes[i]);
    return ~crcget();
}

#else

/* table[k][b] is the remainder of the byte b followed by k zero bytes. */
static uint32_t table[4][256];

static void prepare(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 32; bit++) {
            remainder = remainder >> 1 ^ (remainder & 1 ? CRC32_POLYNOMIAL : 0);
            table[bit / 8][byte] = remainder;
        }
    }
}

__attribute__((noipa)) static uint32_t frame_crc(void)
{
    const uint32_t *t0 = table[0], *t1 = table[1], *t2 = table[2], *t3 = table[3];
    uint32_t byte = 0xff;
    /* With these in registers, a look-up is two instructions and not four. */
    __asm__("" : "+r"(t0), "+r"(t1), "+r"(t2), "+r"(t3), "+r"(byte));
    uint32_t crc = UINT32_MAX;
    for (int i = 0; i < LENGTH / 4; i++) {
        crc ^= frame.words[i];
        crc = t3[crc & byte] ^ t2[crc >> 8 & byte] ^ t1[crc >> 16 & byte] ^ t0[crc >> 24];
    }
    for (int i = LENGTH / 4 * 4; i < LENGTH; i++)
        crc = crc >> 8 ^ t0[(crc ^ frame.bytes[i]) & 0xff];
    return ~crc;
}

#endif

int main(int argc, char **argv)
{
    srand(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
    printf("%08lx ", (unsigned long)CRC32_POLYNOMIAL);
    for (int i = 0; i < LENGTH; i++) {
        frame.bytes[i] = rand();
        printf("%02x", frame.bytes[i]);
    }
    prepare();
    frame_crc(); /* warms the caches */

    opgain_begin(0);
    const uint32_t crc = frame_crc();
    opgain_end(0);

    printf(" %08lx\n", (unsigned long)crc);
    return 0;
}
