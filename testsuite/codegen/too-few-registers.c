/* { dg-options "-O2 -march=rv32ec -mabi=ilp32e" } */
void crowded(int *p)
{
    __asm__ volatile("" :: "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(p[4]), "r"(p[5]), "r"(p[6]), "r"(p[7]), "r"(p[8]), "r"(p[9]), "r"(p[10]), "r"(p[11]), "r"(p[12])); /* { dg-error "impossible constraints" } */
}

void without_frame_pointer(int n)
{
    volatile char array[n];
    array[0] = 0;
    __asm__ volatile("" ::: "s0"); /* { dg-error "s0 cannot be used in 'asm' here" } */
}
