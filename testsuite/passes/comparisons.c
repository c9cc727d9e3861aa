/* { dg-do run } */
/* { dg-options "-O2" } */
#define APART __attribute__((noipa))

_Alignas(8) unsigned char first[16], second[16];

APART int of_bytes(const void *a, const void *b) { return __builtin_memcmp(a, b, 3); }
APART int of_words(void) { return __builtin_memcmp(first, second, 11) == 0; }
APART int in_order(void) { return __builtin_memcmp(first, second, 4) < 0; }
APART int is_on(const char *text) { return __builtin_strcmp("on", text); }
APART int has_prefix(const char *text) { return __builtin_strncmp(text, "0x", 2) == 0; }
APART int is_dash(const char *text) { return __builtin_strncmp(text, "-", 9) == 0; }

/* { dg-final { scan-assembler-not {memcmp|strn?cmp} } } */

int main(void)
{
    for (int index = 0; index < 12; index++) {
        first[index] = 200;
        if (of_words() != (index == 11) || (of_bytes(first, second) > 0) != (index < 3) || of_bytes(second, first) > 0)
            __builtin_abort();
        first[index] = 0;
    }
    first[3] = 9, second[0] = 1;
    return !in_order() || is_on("on") != 0 || is_on("one") >= 0 || is_on("o") <= 0 || is_on("o\377") >= 0
        || !has_prefix("0x1") || has_prefix("0") || !is_dash("-") || is_dash("--");
}
