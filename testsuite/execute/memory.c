/* Accesses that may alias, block copies of every small size, and unaligned members.  */
/* { dg-do run } */

#include "check.h"

static int global;
static u8 source[48], copy[48];

APART static int through_pointers(int *a, int *b) { return *a = 1, *b = 2, *a; }
APART static int through_global(int *p) { return global = 1, ++*p, global; }
APART static u32 through_bytes(u32 *word, u8 *byte) { return *word = 0x01020304, byte[1] = 0xff, *word; }
APART static int through_indices(int *a, int i, int j) { return a[i + 1] = 5, a[j] = 6, a[i + 1]; }
APART static void accumulate(int *sum, const int *values, int count) { while (count--) *sum += *values++; }

static int *escaped;
APART static void write_escaped(void) { *escaped += 1; }

APART static void check_copy(int start, int size, int fill)
{
    for (int i = 0; i < COUNT(copy); i++) {
        CHECK(copy[i] == (i < start || i >= start + size ? 0 : fill ? fill : i - start + 2));
        copy[i] = 0;
    }
}

#define BLOCK(size) \
    __builtin_memcpy(copy + 3, source + 1, size), check_copy(3, size, 0); \
    __builtin_memset(copy + 8, 0xa5, size), check_copy(8, size, 0xa5)

struct __attribute__((packed)) unaligned { char tag; u16 half; i32 word; u64 wide; double real; };
APART static void advance(struct unaligned *u) { u->half++, u->word--, u->wide += 1, u->real *= 2; }

int main(void)
{
    int x = 0, three[3] = {1, 2, 3};
    u32 word;
    CHECK(through_pointers(&x, &x) == 2 && through_global(&global) == 2);
    CHECK(through_bytes(&word, (u8 *)&word) == 0x0102ff04);
    accumulate(three + 2, three, 3);
    CHECK(three[2] == 12 && through_indices(three, 0, 1) == 6);
    escaped = &x, x = 7, write_escaped();
    CHECK(x == 8);

    union { float real; u32 bits; u16 halves[2]; } pun = {HIDE(1.0f)};
    pun.halves[1] ^= 0x8000;
    CHECK(pun.bits == 0xbf800000 && pun.real == -1);

    for (int i = 0; i < COUNT(source); i++)
        source[i] = i + 1;
    BLOCK(0); BLOCK(1); BLOCK(2); BLOCK(3); BLOCK(4); BLOCK(7); BLOCK(8); BLOCK(15); BLOCK(16); BLOCK(33);
    __builtin_memmove(source + 1, source, 16);
    CHECK(source[1] == 1 && source[9] == 9 && source[16] == 16 && source[17] == 18);

    struct unaligned u[2] = {[1] = {1, 0xff, 0, 0xffffffff, 1.25}};
    advance(u + 1);
    CHECK(u[1].tag == 1 && u[1].half == 0x100 && u[1].word == -1 && u[1].wide == 0x100000000 && u[1].real == 2.5);
    return 0;
}
