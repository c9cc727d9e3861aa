/* The handler of -fsanitize=float-cast-overflow. It has a file to itself, since it alone needs printf. */
#include <stddef.h>

#include "report.h"

int snprintf(char *, size_t, const char *, ...);

struct conversion {
    struct place place;
    const struct type *from, *to;
};

/* Older support libraries cannot convert a _Float16. Its fields move to those of a float, which is then scaled. */
static float of_half(uint16_t bits)
{
    bool is_special = (bits & 0x7c00) == 0x7c00;
    union {
        uint32_t bits;
        float real;
    } wide = {(uint32_t)(bits & 0x8000) << 16 | (uint32_t)(bits & 0x7fff) << 13 | (is_special ? 0x7f800000 : 0)};
    return wide.real * 0x1p112f;
}

HANDLER(float_cast_overflow, (data, real), struct conversion *data, value real)
{
    unsigned bits = bits_of(data->from);
    const void *bytes = bytes_of(data->from, &real);
    double number = bits == 16   ? of_half(real)
                    : bits == 32 ? *(const float *)bytes
                    : bits == 64 ? *(const double *)bytes
                                 : (double)*(const long double *)bytes;
    char text[32];
    snprintf(text, sizeof text, "%g", number);
    __ubsan_describe(&data->place, "%s is outside the range of representable values of type %t", text, data->to);
}
