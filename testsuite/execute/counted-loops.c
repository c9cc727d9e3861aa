/* Loops that tempt an optimizer: counters that wrap or step over their bound, no turns, early exits, and aliasing.
   Each is compiled twice, once with a volatile counter, which no loop pass can describe.  */
/* { dg-do run } */

#include "check.h"

static u32 words[64];
static u8 bytes[300];

static void reset(void)
{
    for (volatile u32 i = 0; i < COUNT(words); i++)
        words[i] = i * 2654435761u;
    for (volatile u32 i = 0; i < COUNT(bytes); i++)
        bytes[i] = i * 7 + 1;
}

static u64 digest(u64 hash)
{
    for (volatile u32 i = 0; i < COUNT(words); i++)
        hash = hash * 31 + words[i];
    for (volatile u32 i = 0; i < COUNT(bytes); i++)
        hash = hash * 31 + bytes[i];
    reset();
    return hash;
}

#define LOOP(name, type, ...) \
    APART static u64 name(type from, type to, u32 *p, u8 *q) \
    { type i = from; u64 sum = 0; __VA_ARGS__; return sum * 1000003 + i; } \
    APART static u64 name##_slowly(type from, type to, u32 *p, u8 *q) \
    { volatile type i = from; u64 sum = 0; __VA_ARGS__; return sum * 1000003 + i; }

#define SAME_AT(name, from, to, p, q) \
    do { \
        u64 wanted = digest(name##_slowly(from, to, p, q)); \
        CHECK(digest(name(from, to, p, q)) == wanted); \
    } while (0)
#define SAME(name, from, to) SAME_AT(name, from, to, words + 8, bytes + 8)

/* Small counts, from either side of the bound.  */
LOOP(up, int, for (; i < to; i++) sum += p[i] + p[i + 1])
LOOP(up_to, int, for (; i <= to; i++) p[i] += q[2 * i + 1])
LOOP(by_three, int, for (; i < to; i += 3) q[i] = q[i + 1] + q[i + 2])
LOOP(by_four, long, for (; i + 3 < to; i += 4) sum += p[i] ^ p[i + 3])
LOOP(down, int, for (i = to; i > from; i--) p[i] = p[i - 1])
LOOP(down_to, int, for (i = to; i >= from; i -= 2) sum = sum * 3 + q[i])
LOOP(at_least_once, int, do p[i] = i; while (++i < to))
LOOP(search, int, for (; i < to; i++) if (q[i] == 92) break)
LOOP(skipping, int, for (; i < to; i++) { if (q[i] & 1) continue; p[i] = sum++; })
LOOP(strided, int, for (; i < to; i++) sum += q[(i + 2) * (to + 2)])
LOOP(square, int, for (; i < to; i++) for (int j = i; j < to; j++) sum += p[j] * q[i + j])
LOOP(window, int, for (; i < from + 4; i++) sum += p[i] * to)
LOOP(only_counts, int, for (; i < to; i++) sum += 5)
LOOP(switched, int, for (; i < to; i++) if (from & 1) p[i]++; else q[i]--)
LOOP(clear, int, for (; i < to; i++) p[i] = 0)
LOOP(fill_down, int, for (i = to; i > from; i--) q[i] = from)
LOOP(smear, int, for (; i < to; i++) q[i + 1] = q[i])
LOOP(copy, int, for (; i < to; i++) bytes[i + 8] = ((u8 *) words)[i + 3])
LOOP(accumulate, int, for (; i < to; i++) *p += q[i])
LOOP(accumulate_sometimes, int, for (; i < to; i++) if (q[i] & 2) words[10] += p[i])
LOOP(reread, int, for (; i < to; i++) q[i] = words[2] + 1)
LOOP(narrow, int, for (; i < to; i++) sum += *q += 101)
LOOP(pointers, int, for (u32 *end = p + to, *r = p + from; r < end; r += 2) sum += *r + *q++)

static void small_counts(void)
{
    for (int from = -1; from < 3; from++)
        for (int to = -2; to < 15; to++) {
            SAME(up, from, to); SAME(up_to, from, to); SAME(by_three, from, to); SAME(by_four, from, to);
            SAME(down, from, to); SAME(down_to, from, to); SAME(at_least_once, from, to); SAME(search, from, to);
            SAME(skipping, from, to); SAME(strided, from, to); SAME(square, from, to); SAME(window, from, to);
            SAME(only_counts, from, to); SAME(switched, from, to); SAME(clear, from, to); SAME(fill_down, from, to);
            SAME(smear, from, to); SAME(copy, from, to); SAME(narrow, from, to); SAME(pointers, from, to);
            SAME(accumulate, from, to); SAME(accumulate_sometimes, from, to);
            SAME_AT(accumulate, from, to, words + 8, (u8 *) (words + 8) - 1);
            SAME_AT(reread, from, to, words, (u8 *) words + 5);
        }
}

/* Counters at the ends of their types.  */
LOOP(round_the_end, u32, for (; i != to; i++) sum += i + *p++)
LOOP(round_backward, u32, for (; i != to; i--) sum += i + *q++)
LOOP(unsigned_up, u32, for (; i < to; i++) sum += (u64) i + (i + 2) + *p++)
LOOP(wraps_at_once, u32, do sum += (u64) i + *p++; while (++i < to && ++*q < 80))
LOOP(steps_over, u32, for (; i < to; i += 4) { sum += i; if (++*q > 80) break; })
LOOP(never_false, u32, for (; i <= to; i++) { sum += i + *p++; if (++*q > 80) break; })
LOOP(never_equal, u32, for (; i != to; i += 6) { sum += i + *p++; if (++*q > 80) break; })
LOOP(signed_after_unsigned, u32, for (; i != to; i++) sum += (int) i + (long long) *p++)
LOOP(byte_counter, u8, for (; i != to; i++) sum += bytes[i])
LOOP(signed_edge, int, for (; i < to; i++) { sum += i + (long long) *p++; if (++*q > 80) break; })
LOOP(far_bound, unsigned long, for (i = 0; i < to; i++) if (p[i] == words[15]) break)
LOOP(passed_bound, int, for (i = 5; i != 2; i++) if (p[i] == words[20]) break)

static void edges(void)
{
    static const u32 centres[] = { 0, 0x80000000 };
    for (u32 centre = 0; centre < COUNT(centres); centre++)
        for (u32 from = centres[centre] - 5; from != centres[centre] + 2; from++)
            for (u32 to = from; to != from + 11; to++) {
                SAME(round_the_end, from, to); SAME(round_backward, to, from); SAME(unsigned_up, from, to);
                SAME(wraps_at_once, from, to); SAME(steps_over, from, to); SAME(never_false, from, to);
                SAME(never_equal, from, to); SAME(signed_after_unsigned, from, to); SAME(byte_counter, from, to);
                SAME(signed_edge, from, to);
            }
    for (int shift = 0; shift < 4; shift++)
        SAME(far_bound, 0, (~0ul >> shift) + 3);
    SAME(passed_bound, 0, 0);
}

/* Nothing may be loaded, or stored, that the loop would not have touched.  */
APART static int guarded(int count, const int *maybe_null, int *maybe_constant)
{
    int sum = 0;
    for (int i = 0; i < count; i++) {
        if (bytes[i] == 0)
            sum += *maybe_null;
        sum += *maybe_constant;
        if (bytes[i] == 2)
            ++*maybe_constant;
    }
    return sum;
}

int main(void)
{
    static const int three = 3;
    reset();
    CHECK(guarded(0, 0, 0) == 0 && guarded(9, 0, (int *) &three) == 27);
    small_counts();
    edges();
    return 0;
}
