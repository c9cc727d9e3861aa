/* The count is stepped while the load is on its way, and a division does not take that place.  */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */

unsigned follow(const unsigned short *next, unsigned place, unsigned limit, unsigned steps, const char *text)
{
    while (text[place] && (place = next[place]) > limit && --steps != 0) {
    }
    return place;
}

int share(const int *flag, int total, int count) { return *flag ? total / count : 0; }

/* { dg-final { scan-assembler {lhu[^\n]*\n\taddi\ta3,a3,-1\n\tb} } } */
/* { dg-final { scan-assembler {\tb[a-z]*\t[^\n]*\n(\.L\d+:\n)?\tdiv} } } */
