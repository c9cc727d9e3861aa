/* { dg-options "-march=rv64gc -mabi=lp64d" } */
#include <riscv_vector.h>

__attribute__((target("arch=+v"))) int has_it(int *p) { return __riscv_vmv_x(__riscv_vle32_v_i32m1(p, 1)); }
int lacks_it(int *p) { return __riscv_vmv_x(__riscv_vle32_v_i32m1(p, 1)); } /* { dg-error "needs the 'v' extension" } */
