/* A function that is denied its standard meaning is called, however plain its arguments become. */
/* { dg-options "-O2 -march=rv64gcv -mabi=lp64d -fno-builtin-strcmp -fno-builtin-strlen -fno-builtin-memmove" } */
typedef __SIZE_TYPE__ size_t;
int strcmp(const char *, const char *), memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
void *memmove(void *, const void *, size_t);
int words[3];

int is_a(const char *p) { return !strcmp(p, "a"); }
int three(void) { const char *p = "abc"; return strlen(p); }
int is_empty(const char *p) { return !strlen(p); }
int shift(void) { memmove(words, words + 1, 8); return 0; }
int not_denied(const char *p) { return !memcmp(p, "ab", 2); }

/* { dg-final { scan-assembler-times {call\s+strcmp} 1 } } */
/* { dg-final { scan-assembler-times {call\s+strlen} 2 } } */
/* { dg-final { scan-assembler-times {call\s+memmove} 1 } } */
/* { dg-final { scan-assembler-not {memcmp} } } */
