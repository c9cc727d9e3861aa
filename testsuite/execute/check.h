/* What the self-checking programs share.  It needs no header of the C library.  */

int printf(const char *, ...);
void exit(int);

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Keeps a function apart from its callers.  */
#define APART __attribute__((noinline, noipa))

/* The value of X, which the compiler cannot know.  */
#define HIDE(x) ({ volatile __typeof__(x) hidden = (x); hidden; })

#define CHECK(condition) ((condition) ? (void)0 : failed(__LINE__))

static void failed(int line)
{
    printf("the check at line %d failed\n", line);
    exit(1);
}
