/* The bit operations of the RISC-V C API. Those that C can express are written so, for the optimizer to see. */
#ifndef __RCC_RISCV_BITMANIP_H
#define __RCC_RISCV_BITMANIP_H

#include <stdint.h>

#define __riscv_intrinsic_zbb 1
#define __riscv_intrinsic_zbc 1
#define __riscv_intrinsic_zbkb 1
#define __riscv_intrinsic_zbkc 1
#define __riscv_intrinsic_zbkx 1

#define __RCC_INTRINSIC static __inline__ __attribute__((__always_inline__, __unused__))
#define __RCC_BIT_OPERATIONS(bits, suffix) \
  __RCC_INTRINSIC unsigned __riscv_cpop_##bits(uint##bits##_t __x) { return __builtin_popcount##suffix(__x); } \
  __RCC_INTRINSIC uint##bits##_t __riscv_rev8_##bits(uint##bits##_t __x) { return __builtin_bswap##bits(__x); } \
  __RCC_INTRINSIC uint##bits##_t __riscv_rol_##bits(uint##bits##_t __x, uint32_t __n) \
  { return __x << (__n & (bits - 1)) | __x >> (-__n & (bits - 1)); } \
  __RCC_INTRINSIC uint##bits##_t __riscv_ror_##bits(uint##bits##_t __x, uint32_t __n) \
  { return __x >> (__n & (bits - 1)) | __x << (-__n & (bits - 1)); }

__RCC_BIT_OPERATIONS(32, )
#if __riscv_xlen == 64
__RCC_BIT_OPERATIONS(64, l)
#endif

#undef __RCC_BIT_OPERATIONS
#undef __RCC_INTRINSIC

#endif
