/* Alignment (C23 7.15). In C23 these are keywords. */

#ifndef _RCC_STDALIGN_H
#define _RCC_STDALIGN_H

#if !defined __STDC_VERSION__ || __STDC_VERSION__ <= 201710L
#define alignas _Alignas
#define alignof _Alignof
#define __alignas_is_defined 1
#define __alignof_is_defined 1
#endif

#endif
