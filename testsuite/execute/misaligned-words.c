/* Words at every misalignment, alone and in runs, with a store between two that share an aligned word. */
/* { dg-do run } */
#define APART __attribute__((noipa))
typedef unsigned long long u64;
typedef struct __attribute__((packed, may_alias)) { u64 value; } Long;
typedef struct __attribute__((packed, may_alias)) { int value; } Word;

APART u64 alone(const char *p) { return ((const Long *)p)->value; }
APART u64 run(const char *p) { const Long *l = (const Long *)(p + 3); return l[0].value + 3 * l[2].value + 5 * l[1].value; }
APART long long words(const char *p) { const Word *w = (const Word *)p; return w[0].value + 3ll * w[1].value + w[3].value; }
APART u64 stored(char *p, char *q) { u64 first = ((Long *)p)[0].value; *q = 77; return first ^ ((Long *)p)[1].value; }

static u64 by_bytes(const volatile char *p, int count)
{
    u64 value = 0;
    while (count--)
        value = value << 8 | (unsigned char)p[count];
    return value;
}

int main(void)
{
    _Alignas(8) char bytes[48];
    for (char *p = bytes; p < bytes + 9; p++) {
        for (int i = 0; i < 48; i++)
            bytes[i] = 131 + 29 * i;
        if (alone(p) != by_bytes(p, 8) || run(p) != by_bytes(p + 3, 8) + 3 * by_bytes(p + 19, 8) + 5 * by_bytes(p + 11, 8)
            || words(p) != (int)by_bytes(p, 4) + 3ll * (int)by_bytes(p + 4, 4) + (int)by_bytes(p + 12, 4))
            return 1;
        u64 seen = stored(p, p + 8);
        if (seen != (by_bytes(p, 8) ^ by_bytes(p + 8, 8)))
            return 2;
    }
}
