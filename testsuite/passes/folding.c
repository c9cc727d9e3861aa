/* Every condition here must be decided at compile time.
   { dg-options "-O2" }
   { dg-final { scan-assembler-not "missed" } } */

void missed(void);
void opaque(void);
#define PROVE(condition) if (!(condition)) missed()

void algebra(int x, int y, unsigned u)
{
    PROVE(x + y - y == x);
    PROVE(x + 1 > x);
    PROVE((x ^ y ^ x) == y);
    PROVE(x * 3 + x == x * 4);
    PROVE(u / 8 == u >> 3);
    PROVE((u << 8 | u >> 24) == (u >> 24) + (u << 8));
    PROVE((u << 24 | (u & 0xff00) << 8 | (u >> 8 & 0xff00) | u >> 24) == __builtin_bswap32(u));
}

void bits_and_ranges(unsigned char byte, unsigned u, int x)
{
    PROVE(byte + byte < 511);
    PROVE((u << 3 & 7) == 0);
    PROVE(u % 10 < 10);
    if (x > 5 && x < 100)
        PROVE(x * 2 != 0 && x != 200);
    for (int i = 0; i < x; i += 4) {
        PROVE(i >= 0 && i % 4 == 0);
        opaque();
    }
}

void conditions(int x, int y)
{
    int stays = 1;
    if (x < y) {
        opaque();
        PROVE(x != y && y >= x);
    }
    while (x--)
        if (stays != 1)
            stays = y;
    PROVE(stays == 1);
}

struct point { int x, y; };
union number { float real; unsigned bits; unsigned char bytes[4]; };

void aggregates(int x)
{
    struct point first = { x, 2 }, second = first;
    union number one = { 1.0f };
    PROVE(second.x == x && second.y == 2);
    PROVE(one.bits == 0x3f800000 && one.bytes[3] == 0x3f);
}

static const short table[] = { 10, -20, 30 };
static int never_written = 7;
static int counter;

int memory(int *restrict first, int *restrict second, float *real, char *byte, int choice)
{
    counter++;
    int seen = counter;
    *first = 1;
    *second = 2;
    *real = 3;
    *byte = 4;
    PROVE(*first == 1 && counter == seen);
    PROVE(table[1] == -20 && never_written == 7);
    if (choice)
        *first = 5;
    else
        *first = 6;
    return *first;
}

static int twice(int x) { return 2 * x; }
static int apply(int (*function)(int), int x) { return function(x); }
static inline int is_constant(int x) { return __builtin_constant_p(x); }
static inline unsigned long room(void *pointer) { return __builtin_object_size(pointer, 0); }
static __attribute__((noinline)) int peek(int *pointer) { return *pointer; }

int calls(int x, int *pointer)
{
    char buffer[20];
    PROVE(apply(twice, 4) == 8);
    PROVE(is_constant(3) && !is_constant(x));
    PROVE(room(buffer + 4) == 16);
    *pointer = 1;
    x = peek(pointer);
    PROVE(*pointer == 1);
    return x;
}
