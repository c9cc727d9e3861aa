/* { dg-options "-O0 -std=c99 -pedantic -Wformat -Wformat-signedness" } */
int printf(const char *, ...);

void output(int i, unsigned u, unsigned char c, int *p)
{
    printf("%d %u %u %p", i, u, c, (void *)p);
    printf("%u", i); /* { dg-warning {expects argument of type 'unsigned int'} } */
    printf("%p", p); /* { dg-warning {expects argument of type 'void \*'} } */
    printf("%'d", i); /* { dg-warning {ISO C does not support} } */
    printf("%b", u); /* { dg-warning {does not support the '%b'} } */
}
