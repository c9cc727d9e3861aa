/* { dg-options "-march=rv64gcv -mabi=lp64d" } */
#include <riscv_vector.h>

struct holder { vint8m1_t lanes; }; /* { dg-error "no fixed size" } */
vint8m1_t everywhere; /* { dg-error "no fixed size" } */

void misuse(vint8m1_t bytes, vint32m1_t words, vint32m2_t pair, int index)
{
    __riscv_vadd_vv_i8m1(bytes, words, 4); /* { dg-error "vint8m1_t" } */
    __riscv_vadd(bytes, words, 4); /* { dg-error "the nearest takes" } */
    __riscv_vget_i32m1(pair, index); /* { dg-error "constant" } */
    __riscv_vget_i32m1(pair, 2); /* { dg-error "" } */
}
