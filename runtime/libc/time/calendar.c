/* Clocks, and the Gregorian calendar in UTC. */

#include <errno.h>
#include <limits.h>
#include <time.h>

#include "libc/system/system.h"
#include "support/common.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, YEAR_BASE = 1900 };

/* The calendar repeats every 400 years, a whole number of weeks. One such era began in 2000, on a Saturday. */
enum { ERA_YEARS = 400, ERA_DAYS = 146097, ERA_START_YEAR = 2000, ERA_START_DAY = 10957, ERA_START_WEEKDAY = 6 };

clock_t clock(void)
{
    struct tms times;
    return _times(&times) == (clock_t)-1 ? (clock_t)-1 : times.tms_utime + times.tms_stime;
}

time_t time(time_t *result)
{
    struct timeval now;
    if (_gettimeofday(&now, NULL) < 0)
        now.tv_sec = -1;
    if (result)
        *result = now.tv_sec;
    return now.tv_sec;
}

int timespec_get(struct timespec *result, int base)
{
    struct timeval now;
    if (base != TIME_UTC || _gettimeofday(&now, NULL) < 0)
        return 0;
    *result = (struct timespec){now.tv_sec, now.tv_usec * 1000};
    return base;
}

/* Nothing sets the time, so it serves as the steady clock too. */
int clock_gettime(int clock, struct timespec *result)
{
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) {
        errno = EINVAL;
        return -1;
    }
    return timespec_get(result, TIME_UTC) ? 0 : -1;
}

double difftime(time_t end, time_t start)
{
    return end >= start ? (double)((uint64_t)end - start) : -(double)((uint64_t)start - end);
}

/* Divides, rounding down, and returns the remainder. */
static unsigned take_remainder(int64_t *value, int divisor)
{
    if (FOR_SPEED && *value >= 0 && *value < divisor) {
        unsigned remainder = *value;
        *value = 0;
        return remainder;
    }
    int64_t quotient = FOR_SPEED && *value == (int32_t)*value ? (int32_t)*value / divisor : *value / divisor;
    int remainder = *value - quotient * divisor;
    *value = quotient - (remainder < 0);
    return remainder < 0 ? remainder + divisor : remainder;
}

/* The days from the start of an era to that of a month in it. */
static inline unsigned days_before(unsigned year, unsigned month)
{
    static const unsigned short before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    unsigned februaries = year + (month >= 2);
    return 365 * year + (februaries + 3) / 4 - (februaries > 100) - (februaries > 200) - (februaries > 300)
           + before[month];
}

struct tm *gmtime_r(const time_t *restrict time, struct tm *restrict date)
{
    int64_t eras = *time;
    unsigned second = take_remainder(&eras, DAY);
    eras -= ERA_START_DAY;
    unsigned day = take_remainder(&eras, ERA_DAYS), year = day / 366, month = 11;
    while (days_before(year + 1, 0) <= day)
        year++;
    /* No month is shorter than 28 days, and few are that short. */
    if (FOR_SPEED && (month = (day - days_before(year, 0)) / 32 + 1) > 11)
        month = 11;
    while (days_before(year, month) > day)
        month--;
    int64_t full_year = eras * ERA_YEARS + year + (ERA_START_YEAR - YEAR_BASE);
    if (full_year < INT_MIN || full_year > INT_MAX) {
        errno = EOVERFLOW;
        return NULL;
    }
    *date = (struct tm){
        .tm_sec = second % MINUTE,
        .tm_min = second % HOUR / MINUTE,
        .tm_hour = second / HOUR,
        .tm_mday = 1 + day - days_before(year, month),
        .tm_mon = month,
        .tm_year = full_year,
        .tm_wday = (day + ERA_START_WEEKDAY) % 7,
        .tm_yday = day - days_before(year, 0),
    };
    return date;
}

struct tm *gmtime(const time_t *time)
{
    static struct tm date;
    return gmtime_r(time, &date);
}

time_t mktime(struct tm *date)
{
    int64_t eras = date->tm_mon;
    unsigned month = take_remainder(&eras, 12);
    eras += (int64_t)date->tm_year + (YEAR_BASE - ERA_START_YEAR);
    unsigned year = take_remainder(&eras, ERA_YEARS);
    int64_t days = eras * ERA_DAYS + ERA_START_DAY + days_before(year, month) + date->tm_mday - 1;
    time_t time = ((days * 24 + date->tm_hour) * 60 + date->tm_min) * 60 + date->tm_sec;
    return gmtime_r(&time, date) ? time : -1;
}

ALIAS(localtime_r, gmtime_r);
ALIAS(localtime, gmtime);
ALIAS(timegm, mktime);
