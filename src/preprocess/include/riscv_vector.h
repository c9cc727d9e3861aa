/* The vector intrinsics, version 1.0. The compiler knows their types and names once it has seen the pragma. */
#ifndef __RISCV_VECTOR_H
#define __RISCV_VECTOR_H

#include <stddef.h>
#include <stdint.h>

#pragma riscv intrinsic "vector"

enum __RISCV_VXRM { __RISCV_VXRM_RNU, __RISCV_VXRM_RNE, __RISCV_VXRM_RDN, __RISCV_VXRM_ROD };
enum __RISCV_FRM { __RISCV_FRM_RNE, __RISCV_FRM_RTZ, __RISCV_FRM_RDN, __RISCV_FRM_RUP, __RISCV_FRM_RMM };

#define __riscv_vlenb() ((unsigned long)__riscv_vsetvlmax_e8m1())

#endif
