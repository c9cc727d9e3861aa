/* { dg-options "-Os" } */
void report(int, int, int);
int first(void), second(void);

int choose(int flag)
{
    if (flag) {
        report(first(), 1234, 567);
        return 89;
    }
    report(second(), 1234, 567);
    return 89;
}
/* { dg-final { scan-assembler-times {\mreport\M} 1 } } */
