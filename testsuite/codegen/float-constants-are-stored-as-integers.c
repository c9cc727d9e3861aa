/* A float constant that is only stored needs no load, unless its bits are slow to make. */
/* { dg-options "-O2 -march=rv64gc -mabi=lp64d" } */
void set(float *gain, double *half, double *tenth) { *gain = 0.1f, *half = 0.5, *tenth = 0.1; }

/* { dg-final { scan-assembler-not {\sflw\s} } } */
/* { dg-final { scan-assembler-times {\sfld\s} 1 } } */
