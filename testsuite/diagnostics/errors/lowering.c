/* { dg-options "-O0" } */
int printf(const char *, ...);
extern inline __attribute__((always_inline, gnu_inline)) int forwards(const char *s, ...) { return printf(s, __builtin_va_arg_pack()); }
int user(void) { return forwards("%d", 1); }
int packs(const char *s, ...) { return printf(s, __builtin_va_arg_pack()); } /* { dg-error {invalid use of '__builtin_va_arg_pack .*(.*)'} } */
