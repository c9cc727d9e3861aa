/* Uses each part of the runtime once, and prints what the host's build prints. */

#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

static jmp_buf escape;
static _Thread_local int initialized = 41, cleared;
static volatile double two = 2;

static int by_text(const void *left, const void *right) { return strcmp(*(char *const *)left, *(char *const *)right); }
static void leave(int number) { longjmp(escape, number); }
static void farewell(void) { puts("atexit"); }
__attribute__((constructor)) static void before(void) { puts("constructor"); }
__attribute__((destructor)) static void after(void) { puts("destructor"); }

static void files(void)
{
    char line[20];
    int number;
    FILE *file = fopen("tour.txt", "w+");
    assert(file && fprintf(file, "first line\n%d rest", 17) == 18);
    rewind(file);
    printf("%s", fgets(line, sizeof line, file));
    assert(fscanf(file, "%d", &number) == 1);
    printf("%d at %ld\n", number, ftell(file));
    assert(!fseek(file, -2, SEEK_END) && ungetc('e', file) == 'e');
    size_t length = fread(line, 1, sizeof line, file);
    printf("%.*s %d\n", (int)length, line, feof(file));
    assert((file = freopen("tour.txt", "a", file)) && fputs("!", file) >= 0 && ftell(file) == 19);
    assert(!fclose(file) && !fopen("tour.txt", "wx") && errno == EEXIST && !remove("tour.txt")
           && !fopen("tour.txt", "r"));
}

int main(int count, char **arguments)
{
    atexit(farewell);
    printf("%d %s %d %d %s\n", count, arguments[count - 1], ++initialized, cleared, setlocale(LC_ALL, NULL));

    char sentence[] = "the quick brown fox jumps", *words[8];
    size_t used = 0;
    for (char *word = strtok(sentence, " "); word; word = strtok(NULL, " "))
        words[used++] = strdup(word);
    qsort(words, used, sizeof *words, by_text);
    for (size_t index = 0; index < used; free(words[index++]))
        printf("%c%-6s|", toupper(*words[index]), words[index] + 1);

    double read;
    long long large;
    assert(sscanf("0.1 -9007199254740993", "%lf%lld", &read, &large) == 2);
    printf("\n%.20f %a %lld %" PRIx64 " %zu\n", read, read, large / 1000003, (uint64_t)large * 77, wcslen(L"wide"));
    printf("%.8e %g %.15Lf\n", strtof("3.4028235e38", NULL), strtod("0x1p-1074", NULL), strtold("1", NULL) / (two + 1));
    errno = 0;
    strtol("99999999999999999999", NULL, 10);
    puts(strerror(errno));

    printf("%.14f %.14f %.14f %.12f %.14f\n", sin(1e22 * two), atan2(1, -two), log(two), pow(two, 10.5),
           tgamma(two / 4));
    printf("%.6f %.6f %.6f %.15Lf %g\n", cosf(two), expf(two), sqrtf(two), cbrtl(two), fmod(1e30, two + 5));
    double complex root = csqrt(-two) * (1 + two * I) / cexp(two * I),
                   angle = casin(two + I) + catanh(root) + ctan(root);
    printf("%.12f %.12f %.12f %.12f\n", creal(root), cimag(root), creal(angle), cimag(angle));
    printf("%d", isnan(sqrt(-two)) != 0);
    puts(errno == EDOM ? " EDOM" : "");

    static _Atomic long long total = 1LL << 40;
    static _Atomic unsigned char small;
    atomic_fetch_add(&total, 5);
    printf("%lld %d\n", total, --small);

    struct tm date = {.tm_year = 124, .tm_mon = 1, .tm_mday = 30, .tm_hour = 12};
    time_t moment = timegm(&date);
    printf("%lld %s", (long long)moment, asctime(gmtime(&moment)));
    assert(time(NULL) != -1 && clock() != (clock_t)-1);
    files();

    signal(SIGINT, leave);
    int number = setjmp(escape);
    if (!number)
        raise(SIGINT);
    printf("signal %d\n", number);
    return 7;
}
