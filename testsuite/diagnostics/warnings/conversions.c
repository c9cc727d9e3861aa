/* { dg-options "-O0 -Wconversion -Wdouble-promotion -Wenum-conversion" } */
enum fruit { APPLE };
enum tool { SAW };
struct fields { unsigned three : 3; };
void variadic(int, ...);

unsigned char narrowed(int x) { return x; } /* { dg-warning "Wconversion" } */
unsigned char masked(int x) { return x & 0xff; }
unsigned char cast(int x) { return (unsigned char)x; }
float real_part(void) { return 1.0 + 2.0i; } /* { dg-warning "Wconversion" } */
unsigned char extracted(unsigned x) { return (x & 0xff00) >> 8; }
short difference(short a, unsigned short b) { return a - b; }
unsigned char sum(unsigned char a, unsigned char b) { a += 1; a++; return a + b; }
unsigned char shifted(unsigned char a, int n) { return a << n | 1; }
void updated(unsigned char *p, int x) { *p += x; } /* { dg-warning "Wconversion" } */
unsigned sign(int x) { return x; } /* { dg-warning "Wsign-conversion" } */
unsigned negative(void) { return -1; } /* { dg-warning "Wsign-conversion" } */
unsigned mixed(unsigned a, int b) { return a + b; } /* { dg-warning "Wsign-conversion" } */
unsigned natural(unsigned short a, int b) { return b ? a : 1u; }
void field(struct fields *f, unsigned x) { f->three = x; } /* { dg-warning "Wconversion" } */
void field_masked(struct fields *f, unsigned x) { f->three = x & 7; f->three = x > 1; }
void field_constant(struct fields *f) { f->three = 8; } /* { dg-warning "Woverflow" } */
char constant(void) { return 300; } /* { dg-warning "Woverflow" } */
int truncated(double d) { return d; } /* { dg-warning "Wfloat-conversion" } */
float rounded(double d) { return d; } /* { dg-warning "Wfloat-conversion" } */
float inexact(void) { return 0.1; } /* { dg-warning "Wfloat-conversion" } */
float exact(short s) { return s ? 0.5 : s; }
float too_wide(int i) { return i; } /* { dg-warning "Wconversion" } */
double promoted(float f) { return f * 2.0; } /* { dg-warning "Wdouble-promotion" } */
float single(float f) { return f * 2.0f; }
void passed(float f) { variadic(0, f); } /* { dg-warning "Wdouble-promotion" } */
enum fruit other(void) { return SAW; } /* { dg-warning "Wenum-conversion" } */
enum fruit own(void) { return APPLE; }
