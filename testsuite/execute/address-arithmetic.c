/* Addresses of functions, objects and locals are operands like any other, though the linker alone knows them.  */
/* { dg-do run } */

#define CHECK(condition) if (!(condition)) __builtin_abort()

int table[4];
volatile long small = 2;

__attribute__((noinline)) int compare(void)
{
    int local;
    return ((long)compare != 2) + 2 * ((unsigned long)table <= 2) + 4 * ((unsigned long)&local > (unsigned long)small)
           + 8 * ((long)table == (long)compare) + 16 * ((unsigned long)table >= 3);
}

/* The default of this switch is the block that the switch ends.  */
__attribute__((noinline)) int wait_for_case(volatile int *state)
{
    for (;;)
        switch (*state) {
        case 0: return 10;
        case 1: return 11;
        case 7: return 17;
        }
}

int main(void)
{
    int state = 7;
    CHECK(compare() == 21);
    CHECK(wait_for_case(&state) == 17);
    return 0;
}
