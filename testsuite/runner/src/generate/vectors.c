/* Every array has room for three elements a turn. */
#define TURNS 150
#define ROOM (3 * TURNS + 16)
#define ARRAYS(type) _Alignas(8) type type##_0[ROOM], type##_1[ROOM], type##_2[ROOM]
ARRAYS(i8); ARRAYS(u8); ARRAYS(i16); ARRAYS(u16); ARRAYS(i32); ARRAYS(u32); ARRAYS(i64); ARRAYS(u64);
ARRAYS(float); ARRAYS(double);
#define EACH(type, action) action(type##_0) action(type##_1) action(type##_2)
#define INTEGERS(action) EACH(i8, action) EACH(u8, action) EACH(i16, action) EACH(u16, action) \
    EACH(i32, action) EACH(u32, action) EACH(i64, action) EACH(u64, action)

static u64 noise;
static u64 next_value(void)
{
    noise = noise * 6364136223846793005ull + 1442695040888963407ull;
    return noise >> 61 == 0 ? (i64)noise >> 20 & 3 : noise >> 61 == 1 ? -(noise >> 20 & 3) : noise ^ noise >> 31;
}

static __attribute__((noinline)) void fill_all(void)
{
#define FILL(array) array[i] = next_value();
#define FILL_REAL(array) array[i] = (i16)next_value() / 16.0f;
    for (int i = 0; i < ROOM; i++) {
        INTEGERS(FILL) EACH(float, FILL_REAL) EACH(double, FILL_REAL)
    }
}

static __attribute__((noinline)) void show_all(void)
{
#define MIX(array) sum = sum * 33 + array[i];
#define MIX_REAL(array) sum = sum * 33 + bits_of(array[i]);
    for (int i = 0; i < ROOM; i++) {
        u64 sum = 0;
        INTEGERS(MIX) EACH(float, MIX_REAL) EACH(double, MIX_REAL)
        mix(sum);
    }
    show();
}

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))
