/* { dg-options "-O0 -std=c89 -pedantic" } */
struct pair { int a, b; };
struct rows { int a[2]; } rows(void);
struct flexible { int n; int items[]; }; /* { dg-warning {ISO C90 does not support flexible array members} } */
struct narrow { char c : 2; }; /* { dg-warning {type of bit-field 'c' is a GCC extension} } */
enum trailing { LAST, }; /* { dg-warning {ISO C90 does not support a comma at end} } */
struct pair named = {.a = 1}; /* { dg-warning {ISO C90 does not support specifying subobject to initialize} } */
double hexadecimal = 0x1p1; /* { dg-warning {ISO C90 does not support hexadecimal floating constants} } */
void least(int a[static 1]); /* { dg-warning {ISO C90 does not support 'static', '.**' or type} } */

int block(int n)
{
    struct pair fixed = {1, 2};
    struct pair computed = {n, 2}; /* { dg-warning {initializer element is not computable at load time} } */
    const char *name = __func__; /* { dg-warning {ISO C90 does not support '__func__' predefined identifier} } */
    n = rows().a[0]; /* { dg-warning {ISO C90 does not support subscripting non-lvalue array} } */
    for (int i = 0; i < n; i++) {} /* { dg-error {'for' loop initial declarations are only allowed in C99} } */
    return n;
}
