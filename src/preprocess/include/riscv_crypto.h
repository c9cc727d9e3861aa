/* The scalar cryptography of the RISC-V C API. */
#include <stdint.h>

#define __riscv_intrinsic_zknd 1
#define __riscv_intrinsic_zkne 1
#define __riscv_intrinsic_zknh 1
#define __riscv_intrinsic_zksed 1
#define __riscv_intrinsic_zksh 1
#define __riscv_intrinsic_zkn 1
#define __riscv_intrinsic_zks 1
