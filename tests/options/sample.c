/* Something for each line of effects.txt to change. */
unsigned long strlen(const char *);
int strcmp(const char *, const char *);
double sqrt(double);
void use(void *);
int work(int);

int tentative, zero = 0, small = 1;
char odd[3] = "ab";
const char *file = __FILE__;
extern __thread int counter;
enum colour { red, green };
struct inner { long value; };
struct outer { char tag; struct inner; long last; };
int sizes[3] = {sizeof(enum colour), sizeof(struct outer), sizeof 1.0};
static int unused(void) { return 1; }
static __inline int unused_inline(void) { return 2; }
static const int unused_table[2] = {1, 2};

int length(void) { return strlen("four"); }
int order(void) { return strcmp("a", "b"); }
int count(void) { return counter; }
int grows(int x) { return x + 1 > x; }
int punned(int *i, float *f) { *i = 1; *f = 2; return *i; }
int exists(void) { int *p = &tentative; return p != 0; }
double fused(double a, double b, double c) { return a * b + c; }
double root(double x) { return sqrt(x); }
void walk(int **p) { while (*p) p = (int **)*p; }
void count_by_two(unsigned i, unsigned n) { while (i < n) i += 2; }
void clear(char *p, unsigned long n) { while (n--) *p++ = 0; }
int last(int x) { return work(x); }
void buffer(void) { char line[16]; use(line); }
void short_buffer(void) { char line[4]; use(line); }
void addressed(void) { int x; use(&x); }
__attribute__((stack_protect)) void marked(void) { work(1); }
void scopes(void) { { int a[20]; use(a); } { int b[20]; use(b); } }

static __attribute__((noinline)) int twin(int x) { return x * x + small; }
static __attribute__((noinline)) int other_twin(int x) { return x * x + small; }
int twins(int x, int y) { return twin(x) + other_twin(y) + x; }

int scheduled(int *p, int a, int b) { return p[0] * a + p[1] * b + (a ^ b) + (p[2] >> 3) + a / b; }

int chosen(int x)
{
    switch (x) { case 0: return 7; case 1: return 3; case 2: return 9; case 3: return 1; case 4: return 40; }
    return 0;
}

void dispatched(int x)
{
    switch (x) {
    case 0: work(5); case 1: use(0); case 2: work(9); case 3: use(odd); case 4: work(2); case 5: use(sizes);
    }
}

#define MIX(p) (p[1] = p[2] * 77777 + p[3], p[4] ^= 99999, p[5] = p[6] * 55555 + p[7], p[8] |= 88888)
void repeats(volatile int *p) { MIX(p); p[0] = 1; }
void repeats_too(volatile int *p) { MIX(p); p[0] = 2; }

double quotient(double a, double b) { return a / b; }
int total(const int *p, int n) { int sum = 0; while (n--) sum += *p++; return sum; }
long ordered(struct inner *p) { return p->value; }

struct plain_bits { int few : 3; };
int plain_bits(struct plain_bits *bits) { return bits->few; }
char narrow_atomic(char *flag) { return __atomic_fetch_add(flag, 1, __ATOMIC_RELAXED); }
struct short_tail { int length; char text[4]; };
unsigned long tail_size(struct short_tail *tail) { return __builtin_object_size(tail->text, 1); }
void large_frame(void (*use)(char *)) { char page[9000]; use(page); }
int never_negative(int x) { if (x < 0) __builtin_unreachable(); return x; }
struct wide_member { char first; long second; } wide_member = {1, 2};
int keyword_or_call(void) { asm("nop"); return 0; }

float product(const float *p, int n) { float all = 1; while (n--) all *= *p++; return all; }
void add_eight(short *__restrict a, const short *b)
{
    a[0] += b[0], a[1] += b[1], a[2] += b[2], a[3] += b[3], a[4] += b[4], a[5] += b[5], a[6] += b[6], a[7] += b[7];
}

void halve(int *a, int n)
{
    int i;
#pragma omp simd
    for (i = 0; i < n; i++)
        a[i] >>= 1;
}
