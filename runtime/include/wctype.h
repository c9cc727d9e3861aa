/* Classes of wide characters (C23 7.32). */

#ifndef _RCC_LIBC_WCTYPE_H
#define _RCC_LIBC_WCTYPE_H

#include <sys/wide.h>

typedef int (*wctype_t)(wint_t);
typedef wint_t (*wctrans_t)(wint_t);

int iswalnum(wint_t);
int iswalpha(wint_t);
int iswblank(wint_t);
int iswcntrl(wint_t);
int iswdigit(wint_t);
int iswgraph(wint_t);
int iswlower(wint_t);
int iswprint(wint_t);
int iswpunct(wint_t);
int iswspace(wint_t);
int iswupper(wint_t);
int iswxdigit(wint_t);
wint_t towlower(wint_t);
wint_t towupper(wint_t);
wctype_t wctype(const char *);
wctrans_t wctrans(const char *);
int iswctype(wint_t, wctype_t);
wint_t towctrans(wint_t, wctrans_t);

#endif
