/* { dg-options "-march=rv32imac_zkne -mabi=ilp32 -O2" } */

unsigned turn(unsigned key, unsigned column, int byte)
{
  return __builtin_riscv_aes32esi(key, column, byte); /* { dg-error "must be a constant from 0 to 3" } */
}
