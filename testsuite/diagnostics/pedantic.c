/* { dg-options "-std=c90 -pedantic-errors" } */
long long wide;                         /* { dg-error "ISO C90 does not support 'long long'" } */
__extension__ long long excused;
int empty[0];                           /* { dg-error "ISO C forbids zero-size array 'empty'" } */
_Bool flag;                             /* { dg-error "ISO C90 does not support" } */
int inline, restrict, typeof, asm;

int extensions(int n, void *pointer)
{
  int array[n];                         /* { dg-error "ISO C90 forbids variable length array 'array'" } */
  pointer++;                            /* { dg-error "" } */
  int late = n ?: 1;                    /* { dg-error "omitting the middle term" } */
  /* { dg-error "mixed declarations and code" "" { target *-*-* } .-1 } */
  return ({ late; });                   /* { dg-error "ISO C forbids braced-groups within expressions" } */
}
