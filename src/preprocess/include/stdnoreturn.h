/* _Noreturn (C23 7.25). */

#ifndef _RCC_STDNORETURN_H
#define _RCC_STDNORETURN_H

#define noreturn _Noreturn

#endif
