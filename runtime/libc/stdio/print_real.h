/* The floating-point conversions of printf.c. They are exact, and do no floating-point arithmetic.

   The mantissa is laid into a fixed-point number of 16-bit pieces, which is as long as the exponent makes it. Dividing
   its whole part by ten gives digits from the point leftwards, and multiplying its fraction by ten gives them
   rightwards. */

/* A number's significant digits, as values. It has zeros before and after them. */
struct digits {
    unsigned char *first;
    /* How many there are, and how many of the places from the first are before the point. */
    int count, point;
    /* Something that is not zero follows them. */
    bool is_inexact;
};

INLINE void round_digits(struct digits *digits, int wanted, unsigned base, bool is_negative)
{
    unsigned char *first = digits->first;
    if (digits->count <= wanted)
        return;
    unsigned rest = digits->is_inexact;
    while (--digits->count > wanted)
        rest |= first[digits->count];
    first[-1] = 0;
    unsigned char *last = first + wanted - 1;
    int mode = rounding_mode();
    if (2 * last[1] + (rest != 0) + ROUNDING_BIAS(mode, is_negative, *last & 1, base) < 2 * base)
        return;
    while (++*last == base)
        *last-- = 0;
    if (last < first)
        digits->first--, digits->count++, digits->point++;
}

/* Makes the digits of the whole part, backwards from `digits->first`. */
INLINE void whole_digits(struct digits *digits, uint16_t *lowest, uint16_t *end)
{
    for (;;) {
        while (end != lowest && !end[-1])
            end--;
        if (end == lowest)
            break;
        uint32_t rest = 0;
#pragma GCC unroll 1
        for (uint16_t *piece = end; piece-- != lowest;) {
            rest = rest << 16 | *piece;
            uint32_t quotient = tenth(rest);
            *piece = quotient, rest -= 10 * quotient;
        }
        *--digits->first = rest;
        digits->count++;
    }
    digits->point = digits->count;
}

/* Adds digits of the fraction until there is one more than is wanted: after the point, or else in all. */
INLINE void fraction_digits(struct digits *digits, uint16_t *lowest, uint16_t *end, int wanted, bool is_fixed)
{
    for (;;) {
        while (lowest != end && !*lowest)
            lowest++;
        digits->is_inexact = lowest != end;
        if (lowest == end || digits->count - (is_fixed ? digits->point : 0) > wanted)
            break;
        uint32_t carry = 0;
#pragma GCC unroll 1
        for (uint16_t *piece = lowest; piece != end; piece++, carry >>= 16)
            *piece = carry += *piece * 10;
        if (is_fixed || carry || digits->count)
            digits->first[digits->count++] = carry;
        else
            digits->point--;
    }
}

/* Writes the digits with `places` after the point, and then the exponent if there is a letter for it. */
INLINE void lay_out(struct output *output, struct field *field, const struct digits *digits, int places, int letter,
                    int exponent)
{
    char tail[sizeof "p+16383"], *end = tail + sizeof tail, *text = end;
    if (letter) {
        int fewest = (letter | 32) == 'e' ? 2 : 1;
        for (uint32_t rest = exponent < 0 ? -exponent : exponent; rest || end - text < fewest; rest = tenth(rest))
            *--text = '0' + rest - 10 * tenth(rest);
        *--text = exponent < 0 ? '-' : '+';
        *--text = letter;
    }
    int point = digits->point, before = point > 0 ? point : 1;
    bool has_point = places || HAS(field, '#', ALTERNATE);
    int padding = open_field(output, field, before + has_point + places + (end - text));
#pragma GCC unroll 1
    for (int place = -before; place < places; place++) {
        unsigned index = point + place, digit = index < (unsigned)digits->count ? digits->first[index] : 0;
        put(output, USES_LETTER('a') ? digit_character(digit, letter) : '0' + (int)digit);
        if (place == -1 && has_point)
            put(output, '.');
    }
    while (text != end)
        put(output, *text++);
    if (HAS_LEFT(field))
        repeat(output, ' ', padding);
}

INLINE int without_last_zeros(const struct digits *digits)
{
    int count = digits->count;
    while (count && !digits->first[count - 1])
        count--;
    return count;
}

[[gnu::noinline]] static void print_real(struct output *output, struct field *field, int conversion, bool is_quad,
                                         va_list *arguments)
{
    enum { USUAL_PRECISION = 6, DIGITS_IN_PIECE = 5, MOST_PIECES = USES('L') ? 8 : 4 };
    union {
        uint16_t pieces[MOST_PIECES];
        double narrow;
#if USES('L')
        long double wide;
#endif
    } value;
#if USES('L')
    if (is_quad)
        value.wide = va_arg(*arguments, long double);
    else
#endif
        value.narrow = va_arg(*arguments, double);

    /* The top piece has the sign, the exponent, and in a double four bits of the fraction. */
    is_quad = USES('L') && is_quad;
    int count = is_quad ? 8 : 4, head_bits = is_quad ? 0 : 4, special = INT16_MAX >> head_bits;
    unsigned head = value.pieces[count - 1];
    int biased = (head & INT16_MAX) >> head_bits, exponent = biased + !biased - special / 2;
    bool is_negative = head >> 15;
    set_sign(field, is_negative);
    value.pieces[count - 1] = (head & ((1 << head_bits) - 1)) | (biased && biased != special) << head_bits;
    unsigned any_bits = 0;
    for (int index = 0; index < count; index++)
        any_bits |= value.pieces[index];

    if (biased == special) {
        field->flags &= ~ZEROS;
        int padding = open_field(output, field, 3);
        for (uint32_t name = any_bits ? 'n' | 'a' << 8 | 'n' << 16 : 'i' | 'n' << 8 | 'f' << 16; name; name >>= 8)
            put(output, in_case(name, conversion));
        if (HAS_LEFT(field))
            repeat(output, ' ', padding);
        return;
    }

    bool is_hexadecimal = IS_LETTER(conversion, 'a'), is_general = IS_LETTER(conversion, 'g');
    bool is_fixed = !is_hexadecimal && !is_general && !IS_LETTER(conversion, 'e');
    int fraction_bits = 16 * (count - 1) + head_bits, precision = field->precision;
    if (precision < 0)
        precision = is_hexadecimal ? fraction_bits / 4 : USUAL_PRECISION;
    /* From here on, the precision of %g counts the digits after the first, as that of %e does. */
    precision -= is_general && precision;

    int scale = exponent - fraction_bits, lowest = scale >> 4, top = lowest + count + 1;
    int fraction = lowest < 0 ? -lowest : 0, whole = top > 0 ? top : 0;
    /* Each bit of a fraction adds one digit. */
    int most_after = precision < 16 * fraction ? precision : 16 * fraction;
    uint16_t pieces[fraction + whole];
    unsigned char room[1 + DIGITS_IN_PIECE * whole + (is_hexadecimal ? fraction_bits / 4 : most_after) + 2];
    struct digits digits = {.first = room + 1 + DIGITS_IN_PIECE * whole};
    if (is_hexadecimal) {
        for (int bit = fraction_bits; bit >= 0; bit -= 4)
            digits.first[digits.count++] = value.pieces[bit / 16] >> bit % 16 & 15;
        digits.point = 1;
        field->prefix |= ('0' | in_case('x', conversion) << 8) << (field->prefix ? 8 : 0);
    } else {
        uint32_t carry = 0;
#pragma GCC unroll 1
        for (int place = -fraction; place < whole; place++, carry >>= 16) {
            if ((unsigned)(place - lowest) < (unsigned)count)
                carry |= (uint32_t)value.pieces[place - lowest] << (scale & 15);
            pieces[fraction + place] = carry;
        }
        whole_digits(&digits, pieces + fraction, pieces + fraction + whole);
        fraction_digits(&digits, pieces, pieces + fraction, precision + !is_fixed, is_fixed);
    }
    if (precision < digits.count)
        round_digits(&digits, precision + (is_fixed ? digits.point : 1), is_hexadecimal ? 16 : 10, is_negative);

    int letter = 0;
    if (!is_fixed) {
        exponent = !any_bits ? 0 : is_hexadecimal ? exponent : digits.point - 1;
        if (is_general && exponent >= -4 && exponent <= precision)
            precision -= exponent, digits.point = exponent + 1;
        else
            letter = in_case(is_hexadecimal ? 'p' : 'e', conversion), digits.point = 1;
        if (is_general ? !HAS(field, '#', ALTERNATE) : is_hexadecimal && field->precision < 0) {
            precision = without_last_zeros(&digits) - digits.point;
            precision = precision < 0 ? 0 : precision;
        }
    }
    lay_out(output, field, &digits, precision, letter, exponent);
}
