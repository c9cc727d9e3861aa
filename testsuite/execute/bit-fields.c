/* Bit-fields: layout, signedness, wrapping, promotion, and neighbours left alone.  */
/* { dg-do run } */

#include "check.h"

struct mixed { u32 a : 1; i32 b : 3; u32 c : 12; u32 : 0; i64 d : 40; u64 e : 24; _Bool f : 1; u8 after; };
struct __attribute__((packed)) straddling { u32 a : 7; i64 b : 61; u32 c : 31; };

APART static void bump(struct mixed *m) { m->a++, m->b++, m->c += 4095, m->d -= 1, m->e <<= 4, m->f = m->c & 2; }
APART static void set(struct straddling *s, i64 b) { s->b = b; }

int main(void)
{
    static struct mixed m = {1, 3, 7, -0x7fffffffff, 0xabcdef, 0, 99};
    bump(&m);
    CHECK(m.a == 0 && m.b == -4 && m.c == 6 && m.d == -0x8000000000 && m.e == 0xbcdef0 && m.f == 1 && m.after == 99);
    CHECK(sizeof m == 24 && m.c - 7 < 0 && (m.b = HIDE(13)) == -3 && (m.c = HIDE(-1)) == 4095 && m.a == 0);

    struct straddling s = {127, 0, 0x7fffffff};
    set(&s, -0x0123456789abcdef);
    CHECK(sizeof s == 13 && s.a == 127 && s.b == -0x0123456789abcdef && s.c == 0x7fffffff);

    union { struct { u32 low : 4, middle : 20; i32 high : 8; }; u32 word; } view = {.word = HIDE(0x87654321)};
    CHECK(view.low == 1 && view.middle == 0x65432 && view.high == -0x79);
    view.middle ^= 0xfffff;
    CHECK(view.word == 0x879abcd1);

    volatile struct mixed device = {.c = 5};
    device.b = -1, device.c |= 0x800;
    CHECK(device.a == 0 && device.b == -1 && device.c == 0x805);
    return 0;
}
