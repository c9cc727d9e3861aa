/* run: rcc -march=rv32imac -S -o %t/out.s %s */
void letter(int x) { asm("" : : "v"(x)); }
void range(void) { asm("" : : "I"(4096)); }
void extension(float x) { asm("" : : "f"(x)); }
