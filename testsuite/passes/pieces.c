/* Part of a word is loaded alone, and bytes that go one by one are swapped on the way. */
/* { dg-do run } */
/* { dg-options "-O2" } */
#define APART __attribute__((noipa))
typedef unsigned long long u64;
struct __attribute__((packed)) header { unsigned short kind; unsigned length; u64 stamp; };

APART unsigned second_byte(const unsigned *p) { return *p >> 8 & 255; }
APART unsigned middle_half(const unsigned *p) { return *p >> 8 & 0xffff; }
APART unsigned upper_half(const unsigned *p) { return *p >> 16; }
APART int signed_top(const int *p) { return *p >> 24; }
APART int signed_top_of_half(const short *p) { return *p >> 8; }
APART unsigned with_the_sign(const short *p) { return (unsigned)*p >> 8; }
APART unsigned masked_with_the_sign(const short *p) { return *p >> 8 & 0xffff; }
APART long long upper_word(const long long *p) { return *p >> 32; }
APART u64 unsigned_upper_word(const u64 *p) { return *p >> 32; }
APART unsigned before_a_store(unsigned *p) { unsigned old = *p; *p = 0; return old >> 24; }

APART unsigned kind(const struct header *h) { return __builtin_bswap16(h->kind); }
APART unsigned length(const struct header *h) { return __builtin_bswap32(h->length); }
APART u64 stamp(const struct header *h) { return __builtin_bswap64(h->stamp); }
APART void fill(struct header *h, unsigned short kind, unsigned length, u64 stamp)
{
    h->kind = __builtin_bswap16(kind), h->length = __builtin_bswap32(length), h->stamp = __builtin_bswap64(stamp);
}
APART void turn(struct header *h) { h->length = __builtin_bswap32(h->length); }

int main(void)
{
    unsigned word = 0x8192a3b4;
    short half = -0x1234;
    long long both = -0x123456789abcdef0;
    if (second_byte(&word) != 0xa3 || middle_half(&word) != 0x92a3 || upper_half(&word) != 0x8192
        || signed_top((int *)&word) != -0x7f || signed_top_of_half(&half) != -0x13 || with_the_sign(&half) != 0xffffed
        || masked_with_the_sign(&half) != 0xffed || upper_word(&both) != -0x12345679
        || unsigned_upper_word((u64 *)&both) != 0xedcba987 || before_a_store(&word) != 0x81)
        return 1;

    struct header h;
    fill(&h, 0x8182, 0x83848586, 0x8788898a8b8c8d8e);
    if (__builtin_memcmp(&h, "\x81\x82\x83\x84\x85\x86\x87\x88\x89\x8a\x8b\x8c\x8d\x8e", sizeof h))
        return 2;
    if (kind(&h) != 0x8182 || length(&h) != 0x83848586 || stamp(&h) != 0x8788898a8b8c8d8e)
        return 3;
    turn(&h);
    return h.length != 0x83848586;
}

/* { dg-final { scan-assembler {second_byte:[^:]*lbu\s+a0,1\(a0\)} } } */
/* { dg-final { scan-assembler {\nlength:[^:]*lbu\s+\w+,2\(a0\)} } } */
/* { dg-final { scan-assembler-not {\nlength:[^:]*\ssrli} } } */
