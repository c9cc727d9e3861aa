/* { dg-options "-O0 -Wformat=2" } */
#include <stddef.h>
struct tm;
int printf(const char *, ...), scanf(const char *, ...), vprintf(const char *, __builtin_va_list);
size_t strftime(char *, size_t, const char *, const struct tm *);
const char *translate(const char *) __attribute__((format_arg(1)));
struct log { void (*write)(int, const char *, ...) __attribute__((format(printf, 2, 3))); };
void odd(const char *, ...) __attribute__((format(cobol, 1, 2))); /* { dg-warning {unrecognized format} } */
static const char named[] = "%d";

void output(int i, long l, char *s, struct log *log, __builtin_va_list rest)
{
    printf("%d %-+5ld %#x %.*s %5.2f %zu %%", i, l, i, i, s, 1.0, sizeof i);
    printf("%2$s %1$d", i, s);
    printf(i ? "%d" : "none", i);
    vprintf(s, rest);
    printf("%d", l); /* { dg-warning {expects argument of type 'int'} } */
    printf(named, s); /* { dg-warning {expects argument of type 'int'} } */
    printf(translate("%s"), i); /* { dg-warning {expects argument of type 'char \*'} } */
    log->write(0, "%ld", i); /* { dg-warning {expects argument of type 'long int'} } */
    printf("%*d", l, i); /* { dg-warning {expects argument of type 'int'} } */
    printf("%d"); /* { dg-warning {expects a matching 'int' argument} } */
    printf("%d", i, i); /* { dg-warning "Wformat-extra-args" } */
    printf("%y"); /* { dg-warning {unknown conversion type character} } */
    printf("100%"); /* { dg-warning {spurious trailing} } */
    printf("%#d", i); /* { dg-warning {'#' flag used with} } */
    printf("%--d", i); /* { dg-warning {repeated '-' flag} } */
    printf("%-05d", i); /* { dg-warning {'0' flag ignored with '-' flag} } */
    printf("%hs", s); /* { dg-warning {use of 'h' length modifier} } */
    printf("%1$d %d", i, i); /* { dg-warning {operand number} } */
    printf("%2$d", i, i); /* { dg-warning {argument 1 unused before used argument 2} } */
    printf("%3$d", i); /* { dg-warning {operand number out of range} } */
    printf("%n", (const int *)&i); /* { dg-warning {writing into constant object} } */
    printf("a\0b"); /* { dg-warning "Wformat-contains-nul" } */
    printf(""); /* { dg-warning "Wformat-zero-length" } */
    printf(s); /* { dg-warning "Wformat-security" } */
    printf(s, i); /* { dg-warning "Wformat-nonliteral" } */
}

void input(int *i, char *s, struct tm *time)
{
    scanf("%d %*s %9[^]] %ms", i, s, &s);
    scanf("%d", *i); /* { dg-warning {expects argument of type 'int \*'} } */
    scanf("%[a", s); /* { dg-warning {no closing} } */
    scanf("%0d", i); /* { dg-warning {zero width} } */
    scanf("%*ld"); /* { dg-warning {assignment suppression and length modifier} } */
    strftime(s, 9, "%Y-%m-%d %-H %Ey", time);
    strftime(s, 9, "%y", time); /* { dg-warning "Wformat-y2k" } */
    strftime(s, 9, "%Ea", time); /* { dg-warning {'E' modifier used with} } */
}
