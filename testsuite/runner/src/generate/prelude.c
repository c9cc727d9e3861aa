typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef unsigned long ulong;
struct __attribute__((packed, may_alias)) packet { u16 n16; u32 n32; u64 n64; };

int putchar(int);

u8 bytes[64];
static i8 chars[64];
i16 halves[64];
i32 words[64];
static u32 counts[64];
i64 longs[64];
float singles[8] = {1.5f, -0.0f, 3e38f, 1e-40f, -7, 0.1f, 16777216, 0};
static double doubles[8] = {0.5, -2, 1e308, 5e-324, 2147483648.0, 0.1, -0.0, 3};
i32 global_word = 7;
int turns_in_memory = 11;
static u64 global_long = 9;
volatile u32 device;
static u64 hash;

static void mix(u64 value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }

/* Every NaN is the same here, since which one an operation gives is not fixed. */
static u64 bits_of(double value)
{
    union { double number; u64 bits; } both = {value};
    return value != value ? 1 : both.bits;
}

static __attribute__((noinline)) void fill_arrays(const volatile i64 *inputs, int count)
{
    for (int i = 0; i < 64; i++) {
        u64 value = inputs[i % count] ^ (i < count ? 0 : i);
        bytes[i] = value, chars[i] = value >> 3, halves[i] = value, words[i] = value, counts[i] = value >> 1;
        longs[i] = value;
    }
}

static __attribute__((noinline)) void show(void)
{
    for (int i = 0; i < 64; i++)
        mix(bytes[i] + 3ull * chars[i] + 5ull * halves[i] + 7ull * words[i] + 11ull * counts[i] + 13ull * longs[i]);
    for (int i = 0; i < 8; i++)
        mix(bits_of(singles[i]) + 3 * bits_of(doubles[i]));
    mix(global_word + global_long + device);
    for (int shift = 60; shift >= 0; shift -= 4)
        putchar("0123456789abcdef"[hash >> shift & 15]);
    putchar('\n');
}

