/* printf, scanf, the strto family and the calendar, against the host's C library. */

#include "trials.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#ifdef __riscv
#define strtof128 strtold
#define print_quad(text, size, precision, conversion, value) \
    snprintf(text, size, (char[]){'%', '.', '*', 'L', conversion, 0}, precision, value)
#else
#define print_quad(text, size, precision, conversion, value) \
    ({ char format[16]; sprintf(format, "%%.%d%c", precision, conversion); strfromf128(text, size, format, value); })
#endif

static char text[6000], format[40];

static void random_format(const char *flags, const char *length, const char *conversions)
{
    char *end = stpcpy(format, "<%");
    for (; *flags; flags++)
        if (!below(4))
            *end++ = *flags;
    if (below(2))
        end += sprintf(end, "%u", 1 + below(24));
    if (below(2))
        end += below(8) ? sprintf(end, ".%u", below(below(8) ? 20 : 90)) : sprintf(end, ".");
    sprintf(end, "%s%c>%%%%", length, conversions[below(strlen(conversions))]);
}

#define PRINT(value) ({ size_t size = below(8) ? sizeof text : 1 + below(12); \
    NOTE(snprintf(text, size, format, value)), note_text(format), note_text(text), end_trial(); })

static double random_double(void)
{
    double value;
    random_real(&value, sizeof value, 0, 30);
    return below(4) ? value : below(100000) / (double)(1 << below(12));
}

static void printing(void)
{
    REPEAT(100) {
        long long whole;
        random_pattern(&whole, sizeof whole);
        whole >>= below(64);
        static const char *const lengths[] = {"", "h", "hh"};
        random_format("-+ 0", PICK(lengths), "diu"), PRINT((int)whole);
        random_format("-#0", PICK(lengths), "oxXb"), PRINT((int)whole);
        random_format("-+ #0", "ll", "duoxX"), PRINT(whole);
        random_format("-", "", "s"), PRINT("a string of text" + below(17));
        /* The host loses a digit of %#g when rounding carries. */
        double value = random_double();
        random_format("-+ #0", "", "fFeEaA"), PRINT(value);
        random_format("-+ 0", "", "gG"), PRINT(value);
    }
    REPEAT(4) {
        quad value;
        random_real(&value, sizeof value, 0, 200);
        int precision = below(45), conversion = "efga"[below(4)];
        NOTE(print_quad(text, sizeof text, precision, conversion, value)), note_text(text), end_trial();
    }
    int count;
    sprintf(text, "%*d|%-*.*s|%3c%n|%ls|%zu|%#g|%#.3g", -5, 1, 6, 2, "abc", 'x', &count, L"wide", sizeof(int), 1.5,
            1e-5);
    note_text(text), NOTE(count);
    end_group("printf");
}

#define READ(function) \
    ({ \
        char *end; \
        errno = 0; \
        __auto_type value = function(text, &end); \
        NOTE_REAL(value), NOTE((int)(end - text)), \
            NOTE((char)(errno == ERANGE && (value == 0 || value > 1 || value < -1))); \
    })

/* A number that is at, or just beside, the middle between two doubles or two floats. */
static void write_halfway(void)
{
    double value = random_double();
    quad other = below(2) ? nextafter(value, 0) : (value = (float)value, nextafterf(value, 0));
    print_quad(text, sizeof text, below(2) ? 790 : (int)below(40), 'e', (value + other) / 2);
    char *last = strchr(text, 'e');
    if (last && below(2))
        last[-1] = '1';
}

static void write_jumble(const char *const *parts, unsigned count)
{
    char *end = text;
    for (int part = 1 + below(6); part--;)
        end = stpcpy(end, parts[below(count)]);
}

static void reading(void)
{
    static const char *const reals[] = {
        "0", "1", "9", ".", "e", "E-", "e+3", "-", "+", " ", "0x", "p", "P-1", "f", "inf", "INITY", "nan", "(x_1)", "(",
        "000", "e-32", "e308", "e-45", "4932", "e-49", "7976931348623157", "123456789012345678901234567890123456789",
        "e99999999999",
    };
    static const char *const integers[] = {
        "0", "7", "-", "+", " ", "0x", "Z", "ff", "922337203685477580", "8", "1844674407370955161", "5", "6",
    };
    REPEAT(60) {
        below(4) ? write_jumble(reals, COUNT(reals)) : write_halfway();
        note_text(text), READ(strtof), READ(strtod);
        if (trial % 8 == 0)
            READ(strtof128);
        end_trial();
    }
    end_group("strtod");
    REPEAT(100) {
        static const int bases[] = {0, 0, 10, 10, 16, 8, 2, 36};
        write_jumble(integers, COUNT(integers));
        char *end;
        int base = PICK(bases);
        note_text(text), NOTE(base);
        errno = 0, NOTE(strtoll(text, &end, base)), NOTE((int)(end - text)), NOTE((char)(errno == ERANGE));
        errno = 0, NOTE(strtoull(text, &end, base)), NOTE((int)(end - text)), NOTE((char)(errno == ERANGE));
        /* A long is not as wide everywhere. */
        long long wide = strtoll(text, NULL, base);
        long narrow = strtol(text, NULL, base);
        NOTE((char)(narrow == (wide > __LONG_MAX__ ? __LONG_MAX__ : wide < -__LONG_MAX__ ? -__LONG_MAX__ - 1 : wide)));
        end_trial();
    }
    end_group("strtol");
}

static void scanning(void)
{
    static const char *const words[] = {"12",    "-7", " ", "  ", "0x1f", "017", "abc",
                                        "1.5e3", ",",  "%", "]",  "+.25", "\n",  "z"};
    static const char *const directives[] = {
        "%d",     "%i",     "%2u", "%hhx", "%ho", "%lld", "%s",  "%2s",  "%c",    "%[a-c0-9]",
        "%[^, ]", "%3[]1]", "%f",  "%lg",  "%n",  " %c",  ",%d", "%%%d", "%*d%s",
    };
    REPEAT(150) {
        _Alignas(8) char results[3][40] = {0};
        write_jumble(words, COUNT(words));
        char *end = format;
        for (int part = 1 + below(3); part--;)
            end = stpcpy(end, PICK(directives));
        /* The host takes an incomplete number for a shorter one, and sees no conversion in one that is suppressed. */
        if ((strstr(text, "0x") || strchr(text, 'e')) && (strstr(format, "%2") || strstr(format, "%3")))
            continue;
        int count = sscanf(text, format, results[0], results[1], results[2]);
        note_text(text), note_text(format), NOTE(count < 0 && strchr(format, '*') ? 0 : count),
            note(results, sizeof results);
        end_trial();
    }
    end_group("scanf");
}

static void calendar(void)
{
    REPEAT(12) {
        time_t time = (int32_t)random_bits();
        time *= 1 + below(12);
        if (below(2))
            time = (time_t)below(60) * 31556952 + (time & 0xfffff) - 0x80000;
        struct tm date = *gmtime(&time);
        strftime(text, sizeof text,
                 "%a %A %b %B %c %C %d %D %e %F %g %G %H %I %j %m %M %p %r %R %S %T %u %U %V %w %W %x %Ey %Y%n%%",
                 &date);
        note_text(text), note_text(asctime(&date));
        date.tm_mon += (int)below(60) - 30, date.tm_mday -= below(999), date.tm_sec += below(99999);
        NOTE(timegm(&date)), NOTE(date.tm_yday), NOTE(date.tm_wday),
            NOTE((int)strftime(text, 10 + below(2), "%F", &date));
        end_trial();
    }
    end_group("calendar");
}

int main(void)
{
    printing();
    reading();
    scanning();
    calendar();
    return 0;
}
