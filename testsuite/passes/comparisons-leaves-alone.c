/* { dg-options "-O2" } */

/* Only one of the bytes may exist.  */
int of_two_strings(const char *a, const char *b) { return __builtin_strncmp(a, b, 2); }
int of_many(const void *a, const void *b) { return __builtin_memcmp(a, b, 9); }
static __attribute__((noinline)) int strcmp(const char *a, const char *b) { return *a + *b; }
int of_our_own(const char *a) { return strcmp(a, "a") + strcmp("b", a); }

/* { dg-final { scan-assembler {tail\tstrncmp} } } */
/* { dg-final { scan-assembler {tail\tmemcmp} } } */
/* { dg-final { scan-assembler-times {call\tstrcmp} 2 } } */
