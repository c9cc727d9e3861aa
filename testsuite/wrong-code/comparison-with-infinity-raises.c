/* The answer is known, but the flag is not. */
/* { dg-do run } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */
#include <fenv.h>
volatile double value = __builtin_nan("");
volatile int answer;
int main(void) { answer = value > __builtin_inf(); return answer || !fetestexcept(FE_INVALID); }
