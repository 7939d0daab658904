/* The way into printf, and its decimal reals. picolibc knows only a double's shortest digits, and
   rounding those again prints 2.675 as 2.68. */
#include "../formats.h"

enum { BILLION = 1000000000, MOST_LIMBS = 90 };

Printer __real_vfprintf;

int __wrap_vfprintf(FILE *file, const char *format, va_list arguments)
{
    return opgain_print(__real_vfprintf, false, file, format, arguments);
}

/* The value is 0.DIGITS times ten to the power `point`. Zero has no digits. */
typedef struct {
    char digits[9 * MOST_LIMBS];
    int count;
    int point;
} Decimal;

static void expand(uint64_t bits, Decimal *decimal)
{
    const int biased = (int)(bits >> 52 & 0x7ff);
    uint64_t mantissa = (bits & 0xfffffffffffff) | (uint64_t)(biased != 0) << 52;
    const int exponent = mantissa == 0 ? 0 : (biased == 0 ? 1 : biased) - 1075;
    uint32_t limbs[MOST_LIMBS];
    int length = 0;
    for (; mantissa != 0; mantissa /= BILLION)
        limbs[length++] = (uint32_t)(mantissa % BILLION);
    /* Halving is multiplying by five and moving the point. */
    for (int left = exponent < 0 ? -exponent : exponent; left > 0;) {
        uint32_t factor = 1;
        for (; left > 0 && factor < BILLION / 5; left--)
            factor *= exponent < 0 ? 5 : 2;
        uint64_t carry = 0;
        for (int i = 0; i < length; i++, carry /= BILLION) {
            carry += (uint64_t)limbs[i] * factor;
            limbs[i] = (uint32_t)(carry % BILLION);
        }
        if (carry != 0)
            limbs[length++] = (uint32_t)carry;
    }
    decimal->count = 0;
    for (int i = length - 1; i >= 0; i--)
        for (uint32_t unit = BILLION / 10; unit != 0; unit /= 10)
            if (decimal->count > 0 || limbs[i] >= unit)
                decimal->digits[decimal->count++] = (char)(limbs[i] / unit % 10);
    decimal->point = length == 0 ? 1 : decimal->count + (exponent < 0 ? exponent : 0);
}

static int digit(const Decimal *decimal, int index)
{
    return index >= 0 && index < decimal->count ? decimal->digits[index] : 0;
}

static void trim(Decimal *decimal)
{
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == 0)
        decimal->count--;
}

/* To the nearest, and from halfway to the even one. */
static void keep_digits(Decimal *decimal, int kept)
{
    trim(decimal);
    if (kept >= decimal->count)
        return;
    const int next = digit(decimal, kept);
    const bool beyond_half = decimal->count > kept + 1 || digit(decimal, kept - 1) % 2 != 0;
    decimal->count = kept < 0 ? 0 : kept;
    if (next > 5 || (next == 5 && beyond_half)) {
        while (decimal->count > 0 && decimal->digits[decimal->count - 1] == 9)
            decimal->count--;
        if (decimal->count == 0) {
            decimal->digits[decimal->count++] = 0;
            decimal->point++;
        }
        decimal->digits[decimal->count - 1]++;
    }
    trim(decimal);
}

static bool repeat(FILE *file, int character, int count)
{
    while (count-- > 0)
        if (putc(character, file) == EOF)
            return false;
    return true;
}

int opgain_print_decimal(FILE *file, const Conversion *it, uint64_t bits)
{
    Decimal decimal;
    expand(bits, &decimal);
    const int style = it->letter | 0x20;
    int places = it->precision < 0 ? 6 : it->precision;
    bool scientific = style == 'e';
    if (style == 'g') {
        const int significant = places == 0 ? 1 : places;
        keep_digits(&decimal, significant);
        scientific = decimal.point < -3 || decimal.point > significant;
        places = it->flags & ALTERNATE ? significant : decimal.count;
        places -= scientific ? 1 : decimal.point;
        places = places < 0 ? 0 : places;
    } else {
        keep_digits(&decimal, places + (scientific ? 1 : decimal.point));
    }

    const int point = scientific ? 1 : decimal.point;
    const int first = point > 0 ? 0 : point - 1;
    const int exponent = decimal.point > 0 ? decimal.point - 1 : 1 - decimal.point;
    const int exponent_digits = !scientific ? 0 : exponent > 99 ? 3 : 2;
    const int sign = bits >> 63 ? '-' : it->flags & PLUS ? '+' : it->flags & SPACE ? ' ' : 0;
    const bool dot = places > 0 || (it->flags & ALTERNATE);
    const int length =
        (sign != 0) + point - first + dot + places + 2 * scientific + exponent_digits;
    const int room = it->width > length ? it->width - length : 0;
    const int alignment = it->flags & LEFT ? LEFT : it->flags & ZEROS;

    bool fine = repeat(file, ' ', alignment == 0 ? room : 0) && repeat(file, sign, sign != 0) &&
                repeat(file, '0', alignment == ZEROS ? room : 0);
    for (int index = first; index < point + places; index++)
        fine = fine && repeat(file, '0' + digit(&decimal, index), 1) &&
               repeat(file, '.', dot && index == point - 1);
    fine = fine && repeat(file, it->letter == style ? 'e' : 'E', scientific) &&
           repeat(file, decimal.point > 0 ? '+' : '-', scientific) &&
           repeat(file, '0' + exponent / 100, exponent_digits == 3) &&
           repeat(file, '0' + exponent / 10 % 10, scientific) &&
           repeat(file, '0' + exponent % 10, scientific);
    return fine && repeat(file, ' ', alignment == LEFT ? room : 0) ? length + room : -1;
}
