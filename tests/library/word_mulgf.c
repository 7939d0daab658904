/* MULGF's driver, as the hook word-multiply compiles it. */
#include "../../extensions/mulgf/mulgf_driver.c" /* NOLINT(bugprone-suspicious-include) */

#define WORD_MAC_FROM_MUL
#include "field/word_products.h"
