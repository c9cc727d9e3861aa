/* A value that waits in the frame during `setjmp` is read again after `longjmp`, so no later value may take its slot.  */
/* { dg-do run } */
/* { dg-options "-O0" } */
#include <setjmp.h>
jmp_buf place;
int first, second, jumps;
int given(int x) { return x; }

int main(void)
{
    first = given(5) + setjmp(place);
    second = given(77) + given(1);
    if (!jumps++)
        longjmp(place, 1);
    return first != 6;
}
