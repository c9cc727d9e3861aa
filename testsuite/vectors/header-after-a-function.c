/* The header's types belong to the file, even where nothing stands between it and a function's closing brace. */
/* { dg-do compile } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O2 -Wall" } */
#include <stddef.h>
#include <stdint.h>

int before(void) { return 1; }
#include <riscv_vector.h>

vint32m1_t twice(vint32m1_t value, size_t length) { return __riscv_vadd(value, value, length); }
