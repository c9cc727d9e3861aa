/* Values outlive calls, pressure and their own address being taken, and each insn gets its own rounding.  */
/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d" } */
#include <riscv_vector.h>
#include <stdarg.h>

__attribute__((noipa)) void spoil(void)
{
    __asm__ volatile("vsetvli t0, zero, e8, m8, ta, ma; vmv.v.i v8, -1; csrwi vxrm, 3"
                     : : : "t0", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "vl", "vtype", "vxrm");
}

__attribute__((noipa)) vint32m8_t doubled(vint32m8_t a) { spoil(); return __riscv_vadd(a, a, 4); }
__attribute__((noipa)) void step(vint32m8_t *a) { *a = __riscv_vadd(*a, 1, 4); }

__attribute__((noipa)) int first(int count, ...)
{
    va_list list;
    va_start(list, count);
    vint32m8_t a = va_arg(list, vint32m8_t);
    va_end(list);
    return __riscv_vmv_x(a);
}

int main(void)
{
    vint32m8_t a = __riscv_vmv_v_x_i32m8(1, 4), b = doubled(a), c = doubled(b), d = doubled(c), e = doubled(d);
    step(&e);
    vint32m8_t up = __riscv_vaadd(a, b, __RISCV_VXRM_RNU, 4);
    spoil();
    vint32m8_t down = __riscv_vaadd(a, b, __RISCV_VXRM_RDN, 4);
    __asm__("vsetivli zero, 4, e32, m8, ta, ma; vsub.vv %0, %1, %2" : "=vr"(d) : "vr"(d), "vr"(a) : "vl", "vtype");
    return first(1, up) != 2 || first(1, down) != 1 || first(1, c) != 4 || first(1, d) != 7 || first(1, e) != 17;
}
