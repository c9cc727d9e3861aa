/* { dg-options "-O0 -std=gnu89 -Wall -Wextra -Wbidi-chars=any,ucn" } */
typedef int signed_lanes __attribute__((vector_size(8)));
typedef unsigned lanes __attribute__((vector_size(8)));
void *memset(void *, int, __SIZE_TYPE__);
int snprintf(char *, __SIZE_TYPE__, const char *, ...);
void moded(char *) __attribute__((access(read_twice, 1))); /* { dg-warning {'access' attribute has an invalid mode} } */
void placeless(char *) __attribute__((access(read_only))); /* { dg-warning {'access' attribute lacks an argument} } */
void *make(void) __attribute__((malloc(nobody))); /* { dg-warning {'malloc' attribute argument does not name a function} } */
const char *marked = "\u200e"; /* { dg-warning {found problematic Unicode character U\+200E} } */

signed_lanes mixed(signed_lanes a, lanes b) { return a < b; } /* { dg-warning {comparison between vectors of different signedness} } */
signed_lanes alike(lanes a, lanes b) { return a < b; }
lanes shifted(lanes a) { return a << 32; } /* { dg-warning {left shift count >= width of type} } */
lanes within(lanes a) { return a << 31; }
void cleared(long a) { memset(&a, 0, sizeof &a); } /* { dg-warning {argument to 'sizeof' in 'memset' call is the same} } */
void vast(char *s, int n) { snprintf(s, 0x80000000u, "%d", n); } /* { dg-warning {'snprintf' specified bound 2147483648 exceeds 'INT_MAX'} } */
void nowhere(int n) { snprintf(0, 1, "%d", n); } /* { dg-warning {null destination pointer} } */
