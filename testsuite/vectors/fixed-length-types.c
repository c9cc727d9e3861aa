/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -mrvv-vector-bits=zvl" } */
#include <riscv_vector.h>

typedef vint32m1_t four __attribute__((riscv_rvv_vector_bits(__riscv_v_fixed_vlen)));
struct { four lanes; } kept = {{1, 2, 3, 4}};

int main(void)
{
    kept.lanes = __riscv_vadd(kept.lanes, 10, 4);
    return sizeof kept != 16 || kept.lanes[3] != 14;
}
