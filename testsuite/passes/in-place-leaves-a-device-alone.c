/* A volatile object is written and read where it is, and not built in the place that it is copied to.  */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */
struct wide { int entries[8]; };

void program(struct wide *out)
{
    struct wide made = {0};
    *(volatile int *)&made.entries[7] = 5;
    *out = made;
}

/* { dg-final { scan-assembler {\tsw\t\w+,28\(sp\)} } } */
