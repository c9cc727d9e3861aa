/* Without optimization, what one insn became is repeated for others of its shape. */
/* { dg-do run } */
/* { dg-options "-O0" } */
struct pair { long first, second; };
long left = 3, right[2] = { 5, 7 };
static const long own = 11;

static long through(long *pointer) { return *pointer; }
static long displaced(struct pair *pair) { return pair->second; }
static long same(long value) { return ({ long copy = value; copy; }) - value; }
static long different(long first, long second) { return first - second; }
static long reversed(long first, long second) { return first > second; }
static long with_zero(long value) { long zero = 0; return zero - value; }

static long far_in_the_frame(void)
{
    volatile long near = 1;
    long room[1000];
    room[999] = 2;
    return near + room[999];
}

int main(void)
{
    struct pair pair = { 1, 2 };
    return through(&pair.first) != 1 || displaced(&pair) != 2 || left + right[1] + own != 21 || same(4) != 0
        || different(9, 4) != 5 || reversed(1, 2) || !reversed(2, 1) || with_zero(6) != -6 || far_in_the_frame() != 3;
}
