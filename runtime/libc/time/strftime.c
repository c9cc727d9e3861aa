/* Dates as text, in the "C" locale. */

#include <time.h>

#include "support/common.h"

enum { YEAR_BASE = 1900, DATE_BYTES = sizeof "Thu Jan  1 00:00:00 1970\n" };

struct text {
    char *array;
    size_t size, used;
};

static void put(struct text *text, int character)
{
    if (text->used < text->size)
        text->array[text->used] = character;
    text->used++;
}

static void put_number(struct text *text, long value, int width, int padding)
{
    if (value < 0)
        put(text, '-'), width--;
    unsigned long magnitude = value < 0 ? -(unsigned long)value : (unsigned long)value, unit = 1;
    for (; magnitude / unit >= 10; width--)
        unit *= 10;
    while (--width > 0)
        put(text, padding);
    for (; unit; unit /= 10)
        put(text, '0' + magnitude / unit % 10);
}

/* Writes at most `most` letters of one of the names, each of which ends with a space. */
static void put_name(struct text *text, const char *names, unsigned index, int most)
{
    while (index && *names)
        index -= *names++ == ' ';
    if (!*names)
        put(text, '?');
    while (*names > ' ' && most--)
        put(text, *names++);
}

static int days_in(long year) { return 365 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)); }

/* A week of ISO 8601 belongs to the year of its Thursday. */
static int iso_week(const struct tm *date, long *year)
{
    int thursday = date->tm_yday - (date->tm_wday + 6) % 7 + 3;
    if (thursday < 0)
        thursday += days_in(--*year);
    else if (thursday >= days_in(*year))
        thursday -= days_in((*year)++);
    return thursday / 7 + 1;
}

static const char *abbreviation(int conversion)
{
    switch (conversion) {
    case 'c': return "%a %b %e %T %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'n': return "\n";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 't': return "\t";
    case 'T': case 'X': return "%H:%M:%S";
    case 'z': return "+0000";
    case 'Z': return "UTC";
    default: return NULL;
    }
}

static void convert(struct text *text, int conversion, const struct tm *date)
{
    long year = (unsigned long)date->tm_year + YEAR_BASE, value;
    int width = 2, padding = '0', week = conversion == 'V' || (conversion | 32) == 'g' ? iso_week(date, &year) : 0;
    int century = (year - (year < 0 ? 99 : 0)) / 100, letters = conversion >= 'a' ? 3 : -1;
    switch (conversion) {
    case 'a': case 'A':
        return put_name(text, "Sunday Monday Tuesday Wednesday Thursday Friday Saturday ", date->tm_wday, letters);
    case 'b': case 'B': case 'h':
        return put_name(text, "January February March April May June July August September October November December ",
                        date->tm_mon, letters);
    case 'p': return put_name(text, "AM PM ", date->tm_hour >= 12, -1);
    case 'C': value = century; break;
    case 'd': value = date->tm_mday; break;
    case 'e': value = date->tm_mday, padding = ' '; break;
    case 'g': case 'y': value = year - 100 * century; break;
    case 'G': case 'Y': value = year, width = 1; break;
    case 'H': value = date->tm_hour; break;
    case 'I': value = (date->tm_hour + 11) % 12 + 1; break;
    case 'j': value = date->tm_yday + 1, width = 3; break;
    case 'm': value = date->tm_mon + 1; break;
    case 'M': value = date->tm_min; break;
    case 'S': value = date->tm_sec; break;
    case 'u': value = (date->tm_wday + 6) % 7 + 1, width = 1; break;
    case 'U': value = (date->tm_yday + 7 - date->tm_wday) / 7; break;
    case 'V': value = week; break;
    case 'w': value = date->tm_wday, width = 1; break;
    case 'W': value = (date->tm_yday + 7 - (date->tm_wday + 6) % 7) / 7; break;
    default:
        if (conversion != '%')
            put(text, '%');
        return put(text, conversion);
    }
    put_number(text, value, width, padding);
}

static void expand(struct text *text, const char *format, const struct tm *date)
{
    for (; *format; format++) {
        if (*format != '%' || !format[1]) {
            put(text, *format);
            continue;
        }
        format += (format[1] == 'E' || format[1] == 'O') && format[2] ? 2 : 1;
        const char *longer = abbreviation(*format);
        if (longer)
            expand(text, longer, date);
        else
            convert(text, *format, date);
    }
}

size_t strftime(char *restrict array, size_t size, const char *restrict format, const struct tm *restrict date)
{
    struct text text = {.array = array, .size = size};
    expand(&text, format, date);
    put(&text, 0);
    return text.used <= size ? text.used - 1 : 0;
}

char *asctime_r(const struct tm *restrict date, char *restrict array)
{
    return date && strftime(array, DATE_BYTES, "%c\n", date) ? array : NULL;
}

char *asctime(const struct tm *date)
{
    static char array[DATE_BYTES];
    return asctime_r(date, array);
}

char *ctime_r(const time_t *restrict time, char *restrict array)
{
    return asctime_r(gmtime_r(time, &(struct tm){}), array);
}
char *ctime(const time_t *time) { return asctime(localtime(time)); }
