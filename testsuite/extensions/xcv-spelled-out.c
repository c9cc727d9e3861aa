/* With GNU as, which has never heard of these instructions, the program still runs.  */
/* { dg-do run } */
/* { dg-options "-O2 -march=rv32imac_xcvalu_xcvbi -mabi=ilp32 -fno-integrated-as -Wa,-march=rv32imac" } */
volatile int seen;

__attribute__((noipa)) int clip(int x) { return x > 127 ? 127 : x < -128 ? -128 : x; }

__attribute__((noipa)) int count(int x)
{
    for (; x != 9; x++)
        seen++;
    return x;
}

__attribute__((noipa)) int by_hand(int x)
{
    asm("1: cv.abs %0, %0; addi %0, %0, -1 # a comment\n\tcv.bneimm %0, 3, 1b" : "+r"(x));
    return x;
}

int main(void) { return clip(300) != 127 || clip(-300) != -128 || count(4) != 9 || seen != 5 || by_hand(-8) != 3; }
