/* The loads and stores of the RISC-V C API that say their data will not be used again soon. */
#ifndef __RCC_RISCV_NTLH_H
#define __RCC_RISCV_NTLH_H

#define __riscv_intrinsic_zihintntl 1

/* Each is also the number of the register that its hint names. */
enum { __RISCV_NTLH_INNERMOST_PRIVATE = 2, __RISCV_NTLH_ALL_PRIVATE, __RISCV_NTLH_INNERMOST_SHARED, __RISCV_NTLH_ALL };

/* A value moves in pieces that are as wide as its alignment and a register allow. */
#define __RCC_NTL_PIECE(p) \
  __typeof__(__builtin_choose_expr(__alignof__(*(p)) == 1, (unsigned char)0, \
             __builtin_choose_expr(__alignof__(*(p)) == 2, (unsigned short)0, \
             __builtin_choose_expr(__alignof__(*(p)) == 4, 0u, 0ul))))

/* A hint and its access are one statement, so that nothing comes between them. */
#define __RCC_NTL_LOAD(size, domain) \
  __asm__("add x0,x0,x%2\n\tl" size " %0,%1" : "=r"(__ntl.__pieces[__ntl_i]) : "m"(__ntl_at[__ntl_i]), "n"(domain))
#define __RCC_NTL_STORE(size, domain) \
  __asm__("add x0,x0,x%2\n\ts" size " %1,%0" : "=m"(__ntl_at[__ntl_i]) : "r"(__ntl.__pieces[__ntl_i]), "n"(domain))

#if __riscv_xlen == 64
#define __RCC_NTL_WORD "d"
#else
#define __RCC_NTL_WORD "w"
#endif

#define __RCC_NTL_DECLARE(p) \
  typedef __RCC_NTL_PIECE(p) __attribute__((__may_alias__)) __ntl_piece; \
  __ntl_piece *__ntl_at = (__ntl_piece *)(__UINTPTR_TYPE__)(p); \
  union { __typeof__((void)0, *(p)) __whole; __ntl_piece __pieces[sizeof *(p) / sizeof(__ntl_piece)]; } __ntl; \
  unsigned __ntl_i

#define __RCC_NTL_MOVE(access, domain) \
  _Static_assert((domain) >= 2 && (domain) <= 5, "this is not a domain of locality"); \
  for (__ntl_i = 0; __ntl_i < sizeof __ntl / sizeof(__ntl_piece); __ntl_i++) { \
    if (sizeof(__ntl_piece) == 1) access("b", domain); \
    else if (sizeof(__ntl_piece) == 2) access("h", domain); \
    else if (sizeof(__ntl_piece) == 4) access("w", domain); \
    else access(__RCC_NTL_WORD, domain); \
  }

#define __rcc_ntl_load(p, domain, ...) \
  __extension__({ __RCC_NTL_DECLARE(p); __RCC_NTL_MOVE(__RCC_NTL_LOAD, domain) __ntl.__whole; })
#define __rcc_ntl_store(p, value, domain, ...) \
  __extension__({ \
    __typeof__((void)0, *(p)) __ntl_value = (value); \
    __RCC_NTL_DECLARE(p); \
    __ntl.__whole = __ntl_value; \
    { __RCC_NTL_MOVE(__RCC_NTL_STORE, domain) } \
  })

#define __riscv_ntl_load(...) __rcc_ntl_load(__VA_ARGS__, __RISCV_NTLH_ALL, )
#define __riscv_ntl_store(...) __rcc_ntl_store(__VA_ARGS__, __RISCV_NTLH_ALL, )

#endif
