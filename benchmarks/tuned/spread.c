#include <stdint.h>

#define SPREAD_2(n) (n), (n) + 0x1, (n) + 0x4, (n) + 0x5
#define SPREAD_4(n) SPREAD_2(n), SPREAD_2((n) + 0x10), SPREAD_2((n) + 0x40), SPREAD_2((n) + 0x50)
#define SPREAD_6(n) SPREAD_4(n), SPREAD_4((n) + 0x100), SPREAD_4((n) + 0x400), SPREAD_4((n) + 0x500)

const uint32_t spread_bytes[256] = {SPREAD_6(0), SPREAD_6(0x1000), SPREAD_6(0x4000),
                                    SPREAD_6(0x5000)};
