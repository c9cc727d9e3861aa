/* { dg-options "-Wall -Walloca-larger-than=64" } */
#include <stddef.h>
void *malloc(size_t), *calloc(size_t, size_t), *memcpy(void *, const void *, size_t), use(void *);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t), *strncat(char *, const char *, size_t);
size_t strlen(const char *);
int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
void fill(char *, int) __attribute__((access(write_only, 1, 2))), *reserve(int) __attribute__((alloc_size(1)));
char buffer[8];
static const char letters[3] = "abc";

void *negative(void) { return reserve(-1); } /* { dg-warning {argument 1 value '-1' is negative} } */
void *product(void) { return calloc((size_t)-1 / 4, 4); } /* { dg-warning {product of the sizes exceeds maximum object size} } */
void on_stack(void) { use(__builtin_alloca(65)); } /* { dg-warning {argument to 'alloca' is too large} } */
void backward(void) { fill(buffer, -1); } /* { dg-warning {the size for argument 1 of 'fill' is negative} } */
void nowhere(void) { fill(0, 1); } /* { dg-warning {argument 1 is null but the corresponding size is} } */
void nothing(void) { fill(0, 0); }
void outside(const char *s, size_t n) { char *p = buffer; memcpy(p + 9, s, n); } /* { dg-warning {'memcpy' offset 9 is out of the bounds \[0,} } */
size_t at_end(void) { return strlen(buffer + 8); } /* { dg-warning {'strlen' reading 1 or more bytes from a region} } */
void by_source(char *d, const char *s) { strncat(d, s, strlen(s)); } /* { dg-warning {'strncat' specified bound depends on the length of the} } */
void appends_part(char *d) { strncat(d, "abc", 2); } /* { dg-warning {'strncat' output truncated copying 2 bytes from a string} } */
void copies_part(char *d) { strncpy(d, "abc", 2); } /* { dg-warning {'strncpy' output truncated copying 2 bytes from a string} } */
void copies_all(char *d) { strncpy(d, "abc", 4); }
void itself(char *d) { strcpy(d, d); } /* { dg-warning {'strcpy' source argument is the same as destination} } */
void bound(int n) { snprintf(buffer, 9, "%d", n); } /* { dg-warning {'snprintf' specified bound 9 exceeds destination size 8} } */
void no_text(char *d) { sprintf(d, "<%s>", (char *)0); } /* { dg-warning {reading through null pointer \(argument 3\)} } */ /* { dg-warning {'%s' directive argument is null} } */
void no_end(char *d) { sprintf(d, "<%s>", letters); } /* { dg-warning {'%s' directive argument is not a nul-terminated string} } */
void bounded(char *d) { sprintf(d, "<%.3s>", letters); }
void endless(char *d) { sprintf(d, "%2147483647d..", 1); } /* { dg-warning {'sprintf' output of 2147483649 or more bytes exceeds 'INT_MAX'} } */
void perhaps(int *p, int c) { if (c) { int x = 0; p = &x; } use(p); } /* { dg-warning {a dangling pointer to 'x' may be used} } */
void escapes(int **out) { int x; *out = &x; } /* { dg-warning {storing the address of 'x', which is local, in} } */
