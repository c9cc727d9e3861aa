/* run: rcc -O2 -march=rv64gc_zba -dp -S -o - %s */
long element(const long *table, unsigned index) { return table[index] + 1; }
