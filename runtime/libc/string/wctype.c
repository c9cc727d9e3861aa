/* Classes of wide characters. Only those of ASCII are in any. */

#include <ctype.h>
#include <string.h>
#include <wctype.h>

#define CLASSES(EACH) \
    EACH(alnum) EACH(alpha) EACH(blank) EACH(cntrl) EACH(digit) EACH(graph) \
    EACH(lower) EACH(print) EACH(punct) EACH(space) EACH(upper) EACH(xdigit)

#define TEST(name) int isw##name(wint_t character) { return is##name(character); }
CLASSES(TEST)

wint_t towlower(wint_t character) { return tolower(character); }
wint_t towupper(wint_t character) { return toupper(character); }

wctype_t wctype(const char *wanted)
{
#define FIND(name) !strcmp(wanted, #name) ? isw##name:
    return CLASSES(FIND) NULL;
}

wctrans_t wctrans(const char *wanted)
{
    return !strcmp(wanted, "tolower") ? towlower : !strcmp(wanted, "toupper") ? towupper : NULL;
}
int iswctype(wint_t character, wctype_t test) { return test && test(character); }
wint_t towctrans(wint_t character, wctrans_t mapping) { return mapping ? mapping(character) : character; }
