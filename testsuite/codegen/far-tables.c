/* A loop adds the far part of a member's offset to the structure's address once, and not to each element's. */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32 -fno-unroll-loops" } */
struct tables { int near[700], far[256]; };

int follow(const struct tables *tables, int link)
{
    while (link)
        link = tables->far[link];
    return tables->near[0];
}

/* { dg-final { scan-assembler {slli\s[^\n]*\n\tadd\s[^\n]*\n\tlw\s} } } */
