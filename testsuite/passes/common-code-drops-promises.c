/* Only one arm promises that the sum does not overflow, so the sum that they share cannot.  */
/* { dg-options "-Os -fdump-rtl-common-code" } */
void first(int), second(int);
void either(int a, int b, int is_signed)
{
    if (is_signed)
        first(a + b);
    else
        second((unsigned)a + b);
}
void turned(int a, int b, int is_unsigned)
{
    if (is_unsigned)
        first((unsigned)a + b);
    else
        second(a + b);
}
/* { dg-final { scan-rtl-dump-times {\(plus:SI} 2 common-code } } */
/* { dg-final { scan-rtl-dump-not "no_signed_wrap" common-code } } */
