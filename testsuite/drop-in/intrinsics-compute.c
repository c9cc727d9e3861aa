/* The 32-bit names of the C API give the same results on both widths. */
/* { dg-do run } */
/* { dg-additional-options "-march=rv64gc_zbb_zbc_zihintntl" { target rv64 } } */
/* { dg-additional-options "-march=rv32imac_zbb_zbc_zihintntl" { target rv32 } } */

#include <riscv_bitmanip.h>
#include <riscv_ntlh.h>

#if !__has_builtin(__builtin_riscv_orc_b_32) || __has_builtin(__builtin_riscv_sm3p0)
#error only the builtins of the target exist
#endif

volatile uint32_t word = 0x80001200, zero;
struct pair { short first, second; } pair = {-1, 2};
double real = 1.5;
signed char byte = -3;

int main(void)
{
  if (__riscv_clz_32(zero) != 32 || __riscv_ctz_32(zero) != 32 || __riscv_clz_32(word >> 4) != 4)
    return 1;
  if (__riscv_cpop_32(word) != 3 || __riscv_orc_b_32(word) != 0xff00ff00 || __riscv_rev8_32(word) != 0x00120080)
    return 2;
  if (__riscv_rol_32(word, 33) != 0x2401 || __riscv_ror_32(word, zero) != word || __riscv_clmul_32(word, 3) != 0x80003600)
    return 3;
  __riscv_ntl_store(&real, __riscv_ntl_load(&real) * 2, __RISCV_NTLH_ALL_PRIVATE);
  __riscv_ntl_store(&byte, byte - 1);
  return real != 3 || __riscv_ntl_load(&byte, __RISCV_NTLH_INNERMOST_SHARED) != -4 || __riscv_ntl_load(&pair).first != -1;
}
