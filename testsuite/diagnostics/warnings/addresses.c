/* { dg-options "-O2 -Wall -Wextra -Wcast-qual -Wcast-align=strict -Wbad-function-cast -Wwrite-strings" } */
struct __attribute__((packed)) frame { char kind; int length; char bytes[2]; };
struct holder { int count; char name[4]; };
void strong(void), weak(void) __attribute__((weak));
int number(void);
#define PRESENT(p) ((p) != 0)

int always(void) { return strong ? 1 : 0; } /* { dg-warning "Waddress" } */
int perhaps(void) { return weak ? 1 : 0; }
int member(struct holder *h) { return h->name == 0; } /* { dg-warning "Waddress" } */
int in_macro(struct holder *h) { return PRESENT(h->name); }
int moved(char *p) { return p + 1 == 0; } /* { dg-warning "Waddress" } */
int literal(const char *s) { return s == "a"; } /* { dg-warning "Waddress" } */
int *unaligned(struct frame *f) { return &f->length; } /* { dg-warning "Waddress-of-packed-member" } */
char *bytes(struct frame *f) { return f->bytes; }
void *untyped(struct frame *f) { return &f->length; }
int *local(void) { int x[2] = {0}; return x + 1; } /* { dg-warning "Wreturn-local-addr" } */
int *lasting(void) { static int x; return &x; }
int punned(float f) { return *(int *)&f; } /* { dg-warning "Wstrict-aliasing" } */
unsigned resigned(int i) { return *(unsigned *)&i + *(char *)&i; }
int leading(struct holder h) { return *(int *)&h; }
char *unqualified(const char *s) { return (char *)s; } /* { dg-warning "Wcast-qual" } */
const char **indirect(char **s) { return (const char **)s; } /* { dg-warning "Wcast-qual" } */
const char *const *safe(char **s) { return (const char *const *)s; }
int *stricter(char *p) { return (int *)p; } /* { dg-warning "Wcast-align" } */
int *from_void(void *p) { return (int *)p; }
long (*other(void))(char *) { return (long (*)(char *))number; } /* { dg-warning "Wcast-function-type" } */
void (*generic(void))(void) { return (void (*)(void))number; }
double called(void) { return (double)number(); } /* { dg-warning "Wbad-function-cast" } */
long widened(void) { return (long)number(); }
char *writable(void) { return "text"; } /* { dg-warning "Wdiscarded-qualifiers" } */
const char *readable(void) { return "text"; }
char narrow(char *p) { return (char)p; } /* { dg-warning "Wpointer-to-int-cast" } */
char *wide(char c) { return (char *)c; } /* { dg-warning "Wint-to-pointer-cast" } */
char *round_trip(char *p) { return (char *)(__UINTPTR_TYPE__)p; }
unsigned char *signedness(char *p) { return p; } /* { dg-warning "Wpointer-sign" } */
void *frame(void) { return __builtin_frame_address(1); } /* { dg-warning "Wframe-address" } */
void *own_frame(void) { return __builtin_frame_address(0); }
