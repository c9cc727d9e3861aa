/* { dg-options "-Wall -Wextra -Wno-array-bounds" } */
#include <stddef.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *malloc(size_t);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t), *strncat(char *, const char *, size_t);
size_t strlen(const char *);
int strcmp(const char *, const char *), sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
struct person { char name[4]; int age; char code[4] __attribute__((nonstring)); int rank; };
char buffer[8];
static const char letters[3] = "abc";

void copied(const char *s) { memcpy(buffer, s, 9); } /* { dg-warning "Wstringop-overflow" } */
void ranged(const char *s, size_t n) { if (n > 8) memcpy(buffer, s, n); } /* { dg-warning "Wstringop-overflow" } */
void negative(char *d, const char *s) { memcpy(d, s, -1); } /* { dg-warning "Wstringop-overflow" } */
void member(struct person *p) { strcpy(p->name, "four"); } /* { dg-warning "Wstringop-overflow" } */
char *no_terminator(const char *s) { return strcpy(malloc(strlen(s)), s); } /* { dg-warning "Wstringop-overflow" } */
void appended(const char *s) { strncat(buffer, s, sizeof buffer); } /* { dg-warning "Wstringop-overflow" } */
void read(char *d) { memcpy(d, "ab", 4); } /* { dg-warning "Wstringop-overread" } */
size_t unterminated(void) { return strlen(letters); } /* { dg-warning "Wstringop-overread" } */
size_t nonstring(struct person *p) { return strlen(p->code); } /* { dg-warning "Wstringop-overread" } */
void overlap(char *p) { memcpy(p, p + 2, 4); } /* { dg-warning "Wrestrict" } */
void whole_bound(const char *s) { strncpy(buffer, s, sizeof buffer); } /* { dg-warning "Wstringop-truncation" } */
void own_length(char *d, const char *s) { strncpy(d, s, strlen(s)); } /* { dg-warning "Wstringop-truncation" } */
int never_equal(struct person *p) { return strcmp(p->name, "longer") == 0; } /* { dg-warning "Wstring-compare" } */
void printed(int n) { sprintf(buffer, "value=%2d", n); } /* { dg-warning "Wformat-overflow" } */
void printed_range(int n) { if (n > 9999999) sprintf(buffer, "%d", n); } /* { dg-warning "Wformat-overflow" } */
void printed_real(double x) { sprintf(buffer, "%f", x); } /* { dg-warning "Wformat-overflow" } */
void cut(int n) { snprintf(buffer, 4, "%04x", n); } /* { dg-warning "Wformat-truncation" } */

void fits(const char *s, size_t n) { memcpy(buffer, s, 8); memcpy(buffer, s, n); }
void whole_record(struct person *p, const char *s) { memcpy(p->name, s, sizeof *p); }
void apart(char *p) { memcpy(p, p + 4, 4); memmove(p, p + 2, 4); }
void terminated(const char *s) { strncpy(buffer, s, sizeof buffer); buffer[7] = 0; }
void padded(struct person *p, const char *s) { strncpy(p->code, s, sizeof p->code); }
int may_be_equal(struct person *p) { return strcmp(p->name, "one") == 0; }
void may_fit(int n, const char *s) { sprintf(buffer, "%d%s", n, s); snprintf(buffer, 8, "%07d", n & 7); }
int measured(int n) { return snprintf(NULL, 0, "%d", n); }
