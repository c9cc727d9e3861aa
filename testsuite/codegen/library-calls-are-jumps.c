/* A last call that the compiler itself makes is a jump, unless it is given a part of the frame. */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
struct large { int words[100]; };
void show(struct large *);

float sum(float x, float y) { return x + y; }
void copy(struct large *to, const struct large *from) { *to = *from; }
void copy_out(struct large *to) { struct large own; show(&own); *to = own; }
long double wide_sum(long double x, long double y) { return x + y; }

/* { dg-final { scan-assembler {tail\s+__addsf3} } } */
/* { dg-final { scan-assembler-times {tail\s+memcpy} 1 } } */
/* { dg-final { scan-assembler {call\s+__addtf3} } } */
