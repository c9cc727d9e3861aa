/* { dg-options "-O0 -Wall -Wextra -Wredundant-decls -Wnested-externs -Wlarger-than=1000 -Wshadow=local" } */
enum colour { RED };
typedef const int fixed;

const int qualified(void); /* { dg-warning "Wignored-qualifiers" } */
const char *pointed(void);
int static late; /* { dg-warning "Wold-style-declaration" } */
static int early;
const const int doubled; /* { dg-warning "Wduplicate-decl-specifier" } */
const fixed through_typedef;
static const int forgotten = 1; /* { dg-warning "Wunused-const-variable" } */
static const int remembered = 1;
extern int once;
extern int once; /* { dg-warning "Wredundant-decls" } */
int once = 1;
char huge[1001]; /* { dg-warning "Wlarger-than" } */
char large[1000];
register volatile long pinned asm("s5"); /* { dg-warning "Wvolatile-register-var" } */
register long plain asm("s6");
enum colour chosen(void);
unsigned chosen(void) { return late + early + remembered; } /* { dg-warning "Wenum-int-mismatch" } */
void sized(int[2]);
void sized(int a[3]) { (void)a; } /* { dg-warning "Warray-parameter" } */
void same(int[2]);
void same(int a[2]) { (void)a; }
void variable(int n, int[n]);
void variable(int n, int *a) { a[0] = n; } /* { dg-warning "Wvla-parameter" } */
void renamed(int n, int[n]);
void renamed(int m, int a[m]) { a[0] = m; }
long strlen(int); /* { dg-warning "Wbuiltin-declaration-mismatch" } */
int abs(int);
void main(void) {} /* { dg-warning "Wmain" } */

void scopes(int a)
{
    extern int inner; /* { dg-warning "Wnested-externs" } */
    int once = a + inner;
    {
        int a = once; /* { dg-warning "Wshadow" } */
        int set[2]; /* { dg-warning "Wunused-but-set-variable" } */
        int read[2];
        set[0] = read[0] = a;
        once = read[0];
    }
}

void parameters(int unused, /* { dg-warning "Wunused-parameter" } */
                int set, /* { dg-warning "Wunused-but-set-parameter" } */
                int used)
{
    typedef int spare; /* { dg-warning "Wunused-local-typedefs" } */
    typedef int needed;
    set = (needed)used;
    goto reached;
reached:
idle:; /* { dg-warning "Wunused-label" } */
}
