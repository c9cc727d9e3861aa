/* { dg-options "-O0 -std=gnu11 -pedantic" } */
#if 0
#elifdef OTHER /* { dg-warning {#elifdef before C23 is a GCC extension} } */
#endif
#define OPTIONAL(...) __VA_OPT__(,) /* { dg-warning {__VA_OPT__ is not available until C23} } */
#define UNOPENED(...) __VA_OPT__ 1 /* { dg-warning {__VA_OPT__ is not available until C23} } */ /* { dg-error {__VA_OPT__ must be followed by an open parenthesis} } */
#pragma message /* { dg-warning {expected a string after '#pragma message'} } */
#embed "rare-directives.c" no_such(1) /* { dg-warning {#embed before C23 is a GCC extension} } */ /* { dg-error {unknown embed parameter 'no_such'} } */
#embed "rare-directives.c" limit(1) limit(2) /* { dg-warning {#embed before C23 is a GCC extension} } */ /* { dg-error {duplicate embed parameter 'limit'} } */
#embed "rare-directives.c" limit(-1) /* { dg-warning {#embed before C23 is a GCC extension} } */ /* { dg-error {embed parameter 'limit' is out of range} } */
int unit;
