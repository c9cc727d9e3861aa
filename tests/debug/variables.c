/* Each call of `probe` is a stop, at which every frame must look as it does in GCC's unoptimized build.
   Every variable is set before it is in scope at a stop.  */
typedef unsigned char byte;
enum color { RED, GREEN = 5, BLUE = -2 };
struct point { int x, y; };
struct mixed { byte tag; short half; unsigned low : 3; int high : 9; double real; };
struct large { long long words[4]; enum color color; };
union view { float real; unsigned bits; };

volatile int sink, seed = 7;

__attribute__((noipa)) void probe(void) { sink++; }
__attribute__((noipa)) int opaque(int value) { return value; }
__attribute__((noipa)) void touch(void *memory) { sink += memory != 0; }

static inline int scaled(int value, int factor)
{
    int product = value * factor;
    probe();
    product += factor;
    probe();
    return product ^ value;
}

static int nested(int outer)
{
    int twice = outer * 2;
    twice = scaled(twice, 3) + scaled(outer, twice);
    return twice + outer;
}

__attribute__((noinline)) int loops(int count, int step)
{
    int total = 0, previous = -1;
    for (int index = 0; index < count; index++) {
        int square = index * index;
        probe();
        previous = total;
        total += square + step;
        if (total & 1) {
            int total = previous - 1;
            probe();
            sink = total;
        }
    }
    for (int turn = 0; turn < 3; turn++) {
        total += opaque(turn);
        probe();
    }
    probe();
    return total + previous;
}

__attribute__((noinline)) long long widths(long long wide, byte small, signed char negative, float single, double real)
{
    long long sum = wide * 3 + small;
    unsigned masked = opaque(0x1234) & 0xff0;
    long extended = (int)(wide >> 3);
    probe();
    sink = (byte)(masked + 1) + (int)extended;
    real = real * 2 + single;
    probe();
    return sum + negative + (long long)real + (long long)single + wide;
}

__attribute__((noinline)) int records(struct point point, struct large large)
{
    static int calls = 40;
    struct point moved = { point.y, point.x + 1 };
    struct mixed mixed = { 1, -2, 5, -100, 0.5 };
    union view view = { 1.5f };
    int table[3] = { 1, 2, point.x };
    calls += seed;
    touch(table), touch(&mixed), touch(&view), touch(&calls), touch(&large);
    probe();
    moved.x = opaque(moved.x + moved.y);
    probe();
    return moved.x + moved.y + table[2] + large.color + point.x;
}

__attribute__((noinline)) int branches(int choice)
{
    int constant = 11, chosen = 0;
    probe();
    if (choice > 2) {
        constant = 12, chosen = opaque(1);
        probe();
    } else {
        constant = 13, chosen = opaque(2);
        probe();
    }
    probe();
    if (choice > 2)
        chosen += opaque(3);
    probe();
    return chosen + choice;
}

__attribute__((noinline)) int crowded(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
    int k = opaque(a + j), l = opaque(b + i), m = opaque(c * h), n = opaque(d - g), o = opaque(e ^ f);
    while (j-- > 8) {
        probe();
        k += l, l += m, m += n, n += o, o += a;
    }
    probe();
    return opaque(a + b) + c * d + e * f + g * h + i * j + k * l + m * n + o;
}

__attribute__((noinline)) int dynamic(int length)
{
    _Alignas(64) int aligned[2] = { length, 9 };
    int result = 0;
    touch(aligned), touch(__builtin_alloca(length));
    probe();
    result = aligned[0];
    return result;
}

__attribute__((noinline)) int recursive(int depth)
{
    int below = 0;
    if (depth > 0)
        below = recursive(depth - 1);
    probe();
    return opaque(below) * 2 + depth;
}

int main(void)
{
    sink = nested(seed);
    sink = loops(seed - 3, seed);
    sink = widths(0x123456789aLL * seed, seed + 200, -seed, seed * 0.25f, seed * 1.5);
    sink = records((struct point){ seed, -seed }, (struct large){ { 1, -2, 3, seed }, BLUE });
    sink = branches(seed);
    sink = branches(seed - 6);
    sink = crowded(seed, 2, 3, 4, 5, 6, 7, 8, 9, seed + 3);
    sink = dynamic(seed);
    sink = recursive(seed - 5);
    return 0;
}
