/* Fields that are set or tested one after another share their masks. */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
struct control { unsigned char enabled : 1, mode : 3, speed : 4; };
void go(void);

void set_all(struct control *c, int mode) { c->enabled = 1, c->mode = mode, c->speed = 0; }
void test_two(struct control *c) { if (c->enabled && c->mode == 2) go(); }
unsigned clear_two(unsigned r, unsigned x) { r = (r & ~3) | (x & 3); r &= ~12; return r; }

/* { dg-final { scan-assembler-not {set_all:[^:]*lbu} } } */
/* { dg-final { scan-assembler {test_two:[^:]*andi\s+\w+,\w+,15} } } */
/* { dg-final { scan-assembler {clear_two:[^:]*andi\s+\w+,\w+,-16} } } */
