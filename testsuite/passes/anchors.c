/* Objects that are used together share a base, and stay the objects that they were.  */
/* { dg-do run } */
/* { dg-options "-O2 -mcmodel=medany -msmall-data-limit=0 -save-temps" } */
char flag;
long long total __attribute__((aligned(32)));
short counts[3];
int seed = 7, step = 5, named = 1;
extern int other_name __attribute__((alias("named")));

__attribute__((noipa)) int update(short *some_count)
{
    flag ^= 1;
    counts[1]++;
    *some_count += 10;
    total += seed + counts[1];
    named = step;
    other_name++;
    return named;
}

int main(void)
{
    if (update(&counts[1]) != 6 || (unsigned long)&total % 32)
        return 1;
    return !(flag == 1 && counts[0] == 0 && counts[1] == 11 && total == 18);
}
/* { dg-final { scan-assembler {lla\s+\w+,\.LANCHOR} } } */
/* { dg-final { scan-assembler-not {,(flag|seed|step)\M} } } */
