/* The handlers of -fsanitize=undefined. Their reports read as GCC's do, since scripts search for them. */
#include "report.h"

struct one_type {
    struct place place;
    const struct type *type;
};

struct two_types {
    struct place place;
    const struct type *first, *second;
};

static void overflow(struct one_type *data, value left, const char *operator, value right)
{
    __ubsan_describe(&data->place, "%ssigned integer overflow: %v %s %v cannot be represented in type %t",
                     data->type->detail & 1 ? "" : "un", data->type, left, operator, data->type, right, data->type);
}

HANDLER(add_overflow, (data, left, right), struct one_type *data, value left, value right)
{
    overflow(data, left, "+", right);
}

HANDLER(sub_overflow, (data, left, right), struct one_type *data, value left, value right)
{
    overflow(data, left, "-", right);
}

HANDLER(mul_overflow, (data, left, right), struct one_type *data, value left, value right)
{
    overflow(data, left, "*", right);
}

HANDLER(negate_overflow, (data, operand), struct one_type *data, value operand)
{
    __ubsan_describe(&data->place,
                     "negation of %v cannot be represented in type %t; "
                     "cast to an unsigned type to negate this value to itself",
                     data->type, operand, data->type);
}

HANDLER(divrem_overflow, (data, left, right), struct one_type *data, value left, value right)
{
    if (is_negative(data->type, right))
        __ubsan_describe(&data->place, "division of %v by -1 cannot be represented in type %t", data->type, left,
                         data->type);
    else
        __ubsan_describe(&data->place, "division by zero");
}

static bool is_below(const struct type *type, value number, unsigned limit)
{
    const unsigned char *bytes = bytes_of(type, &number);
    for (unsigned i = 1; i < bits_of(type) / 8; i++)
        if (bytes[i])
            return false;
    return bytes[0] < limit;
}

HANDLER(shift_out_of_bounds, (data, left, count), struct two_types *data, value left, value count)
{
    uintptr_t bits = bits_of(data->first);
    if (is_negative(data->second, count))
        __ubsan_describe(&data->place, "shift exponent %v is negative", data->second, count);
    else if (!is_below(data->second, count, bits))
        __ubsan_describe(&data->place, "shift exponent %v is too large for %u-bit type %t", data->second, count, bits,
                         data->first);
    else if (is_negative(data->first, left))
        __ubsan_describe(&data->place, "left shift of negative value %v", data->first, left);
    else
        __ubsan_describe(&data->place, "left shift of %v by %v places cannot be represented in type %t", data->first,
                         left, data->second, count, data->first);
}

HANDLER(out_of_bounds, (data, index), struct two_types *data, value index)
{
    __ubsan_describe(&data->place, "index %v out of bounds for type %t", data->second, index, data->first);
}

HANDLER(vla_bound_not_positive, (data, length), struct one_type *data, value length)
{
    __ubsan_describe(&data->place, "variable length array bound evaluates to non-positive value %v", data->type,
                     length);
}

HANDLER(load_invalid_value, (data, loaded), struct one_type *data, value loaded)
{
    __ubsan_describe(&data->place, "load of value %v, which is not a valid value for type %t", data->type, loaded,
                     data->type);
}

struct access {
    struct place place;
    const struct type *type;
    unsigned char alignment_log2;
    enum : unsigned char { LOAD, STORE } use;
};

HANDLER(type_mismatch_v1, (data, address), struct access *data, uintptr_t address)
{
    const char *use = data->use == LOAD ? "load of" : data->use == STORE ? "store to" : "member access within";
    uintptr_t alignment = (uintptr_t)1 << data->alignment_log2;
    if (!address)
        __ubsan_describe(&data->place, "%s null pointer of type %t", use, data->type);
    else if (address & (alignment - 1))
        __ubsan_describe(&data->place, "%s misaligned address %x for type %t, which requires %u byte alignment", use,
                         address, data->type, alignment);
    else
        __ubsan_describe(&data->place, "%s address %x with insufficient space for an object of type %t", use, address,
                         data->type);
}

HANDLER(pointer_overflow, (place, base, result), struct place *place, uintptr_t base, uintptr_t result)
{
    if (!base)
        __ubsan_describe(place, "applying non-zero offset %x to null pointer", result);
    else if (!result)
        __ubsan_describe(place, "applying non-zero offset to non-null pointer %x produced null pointer", base);
    else
        __ubsan_describe(place, "pointer index expression with base %x overflowed to %x", base, result);
}

struct argument {
    struct place place, attribute;
    int position;
};

HANDLER(nonnull_arg, (data), struct argument *data)
{
    __ubsan_describe(&data->place, "null pointer passed as argument %u, which is declared to never be null",
                     (uintptr_t)data->position);
}

HANDLER(nonnull_return_v1, (attribute, place), [[maybe_unused]] struct place *attribute, struct place *place)
{
    __ubsan_describe(place, "null pointer returned from function declared to never return null");
}

struct builtin {
    struct place place;
    bool is_leading;
};

HANDLER(invalid_builtin, (data), struct builtin *data)
{
    __ubsan_describe(&data->place, "passing zero to %s, which is not a valid argument",
                     data->is_leading ? "clz()" : "ctz()");
}

void __ubsan_handle_builtin_unreachable(struct place *place)
{
    __ubsan_describe(place, "execution reached an unreachable program point");
    __ubsan_halt();
}
