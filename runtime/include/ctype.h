/* Classes of characters (C23 7.4), in ASCII. They need no table. */

#ifndef _RCC_LIBC_CTYPE_H
#define _RCC_LIBC_CTYPE_H

#include <sys/cdefs.h>

/* The library defines this as nothing, to get the functions themselves. */
#ifndef __RCC_CTYPE
#define __RCC_CTYPE extern __inline__ __attribute__((__gnu_inline__))
#endif

__RCC_CTYPE int isdigit(int __c) { return (unsigned)__c - '0' < 10; }
__RCC_CTYPE int islower(int __c) { return (unsigned)__c - 'a' < 26; }
__RCC_CTYPE int isupper(int __c) { return (unsigned)__c - 'A' < 26; }
__RCC_CTYPE int isalpha(int __c) { return ((unsigned)__c | 32) - 'a' < 26; }
__RCC_CTYPE int isalnum(int __c) { return ((unsigned)__c | 32) - 'a' < 26 || (unsigned)__c - '0' < 10; }
__RCC_CTYPE int isxdigit(int __c) { return ((unsigned)__c | 32) - 'a' < 6 || (unsigned)__c - '0' < 10; }
__RCC_CTYPE int isspace(int __c) { return __c == ' ' || (unsigned)__c - '\t' < 5; }
__RCC_CTYPE int iscntrl(int __c) { return (unsigned)__c < ' ' || __c == 127; }
__RCC_CTYPE int isprint(int __c) { return (unsigned)__c - ' ' < 95; }
__RCC_CTYPE int isgraph(int __c) { return (unsigned)__c - '!' < 94; }
__RCC_CTYPE int ispunct(int __c) { return (unsigned)__c - '!' < 94 && !isalnum(__c); }
__RCC_CTYPE int tolower(int __c) { return (unsigned)__c - 'A' < 26 ? __c + 32 : __c; }
__RCC_CTYPE int toupper(int __c) { return (unsigned)__c - 'a' < 26 ? __c - 32 : __c; }

#if __RCC_C99
__RCC_CTYPE int isblank(int __c) { return __c == ' ' || __c == '\t'; }
#endif

#if __RCC_EXTENDED
__RCC_CTYPE int isascii(int __c) { return (unsigned)__c < 128; }
__RCC_CTYPE int toascii(int __c) { return __c & 127; }
#endif

#endif
