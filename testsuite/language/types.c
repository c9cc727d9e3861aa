/* Layouts, types and constants that the checker alone decides. */
#define IS(type, ...) _Static_assert(_Generic((__VA_ARGS__), type: 1, default: 0), #__VA_ARGS__)
#define HOLDS(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__)
#define LAYOUT(size, alignment, ...) HOLDS(sizeof(__VA_ARGS__) == size && _Alignof(__VA_ARGS__) == alignment)

LAYOUT(8, 4, struct { char a; int b : 25; });
LAYOUT(5, 1, struct __attribute__((packed)) { char a; int b : 25; });
LAYOUT(5, 1, struct { char a; int : 0; char b; });
LAYOUT(16, 8, struct { char a; long long b : 60; });
LAYOUT(32, 16, struct { char a; long double b; });
LAYOUT(4, 2, struct __attribute__((packed)) { char a; short b __attribute__((aligned(2))); });
LAYOUT(8, 8, _Atomic struct { int a, b; });
enum __attribute__((packed)) small { SMALL = 255 };
enum large { NEGATIVE = -1, LARGE = 0x80000000 };
LAYOUT(1, 1, enum small);
LAYOUT(8, 8, enum large);
#pragma pack(push, 2)
LAYOUT(10, 2, struct { char a; double b; });
LAYOUT(6, 2, struct { char a; int b : 30; });
#pragma pack(pop)

struct bits { unsigned narrow : 31, full : 32; } bits;
IS(int, +bits.narrow);
IS(unsigned, +bits.full);
IS(unsigned, +(unsigned)bits.narrow);
IS(unsigned, 0x80000000);
IS(unsigned long long, 1LL + 1ULL);
IS(_Float64, 1.0 + 1.0f64);
IS(_Complex double, 1.0 + 1.0fi);
IS(int *, 1 ? (void *)0 : (int *)0);
IS(void *, 1 ? (void *)(bits.full * 0L) : (int *)0);
IS(const volatile int *, 1 ? (const int *)0 : (volatile int *)0);

HOLDS(-7 / 2 == -3 && -7 % 2 == -1 && -1 >> 1 == -1 && -1 > 0u);
HOLDS('\377' == 255 && u'\u20ac' == 0x20ac && sizeof(u"\U0001f600") == 6 && sizeof("\u20ac") == 4);
HOLDS((long long)0x1.0000000000000002p62L == (1LL << 62) && 0x1.0000000000000002p62L > 0x1p62L);
HOLDS(__builtin_clz(1) == 31 && __builtin_clrsb(-1) == 31 && __builtin_ffs(0) == 0 && __builtin_bswap16(0x102) == 0x201);
HOLDS(__builtin_mul_overflow_p(65536, 32768, 0) && !__builtin_mul_overflow_p(65536, 32768, 0u));
HOLDS(__builtin_isinf_sign(-__builtin_inff()) == -1 && __builtin_strlen("ab\0c") == 2);
HOLDS(__builtin_offsetof(struct { char a; struct { int b[4]; }; }, b[2]) == 12);
