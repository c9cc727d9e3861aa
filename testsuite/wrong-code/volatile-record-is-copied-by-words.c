/* Each register of a device is read once, at its own width, and never by the library. */
/* { dg-options "-march=rv32imac -mabi=ilp32 -Os" } */
struct device { volatile unsigned registers[40]; };
struct pair { unsigned short low, high; };
void save(struct device *to, struct device *from) { *to = *from; }
void read_and_drop(volatile struct pair *p) { struct pair unused = *p; }
/* { dg-final { scan-assembler-not "memcpy" } } */
/* { dg-final { scan-assembler-times {\mlhu?\M} 2 } } */
