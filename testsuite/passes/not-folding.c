/* What looks as if it could be folded, and must not be.
   { dg-do run } */

#define CHECK(condition) if (!(condition)) __builtin_abort()
#define OPAQUE __attribute__((noipa))

OPAQUE char *same(char *pointer) { return pointer; }

/* A difference of pointers into one object indexes another. */
OPAQUE int distance_as_index(char *out)
{
    char buffer[8];
    char *inside = same(buffer + 7);
    out[1] = 1;
    out[buffer + 8 - inside] = 2;
    return out[1];
}

/* The address names another element in each turn. */
OPAQUE int previous_turn(int *array, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++) {
        sum += array[i];
        array[i] = 100;
    }
    return sum;
}

OPAQUE int wraps(int x) { return (int)((unsigned)x + 1) > x; }
OPAQUE double plus_zero(double x) { return x + 0.0; }
OPAQUE int equals_itself(double x) { return x == x; }

static int read_through(int *pointer, int depth)
{
    int local = depth;
    return depth == 0 ? *pointer : read_through(&local, depth - 1);
}

static unsigned factorial(unsigned n) { return n < 2 ? 1 : n * factorial(n - 1); }

static int hidden;
static __attribute__((noinline)) void bump(void) { hidden++; }

OPAQUE int across_call(void)
{
    hidden = 1;
    bump();
    return hidden;
}

int main(void)
{
    char bytes[2];
    int array[] = { 1, 2, 3 };
    volatile int three = 3;

    CHECK(distance_as_index(bytes) == 2);
    CHECK(previous_turn(array, 3) == 6);
    CHECK(!wraps(__INT_MAX__));
    CHECK(!__builtin_signbit(plus_zero(-0.0)));
    CHECK(!equals_itself(__builtin_nan("")));
    CHECK(read_through(array, three) == 1);
    CHECK(factorial(three + 2) == 120);
    CHECK(across_call() == 2);
    return 0;
}
