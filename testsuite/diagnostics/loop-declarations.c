/* { dg-options "-std=c99 -w" } */
void loops(void)
{
    for (int i = 0, next(void); i < 3; i++) /* { dg-error "non-variable 'next'" } */
        ;
    for (int i = undeclared() + __builtin_abs(1) + __builtin_strlen(""); i < 3; i++)
        ;
}
