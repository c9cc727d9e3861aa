/* run: rcc -O2 -march=rv32imac -frun-rtl-sroa -frun-rtl-gvn -S -o - %s */
int scaled(const int *table, int index)
{
    int offset = 3 - 2;
    return table[index + offset] * 8;
}
