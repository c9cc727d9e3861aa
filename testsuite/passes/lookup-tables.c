/* A switch that only chooses constants is a range check and a load, or arithmetic.  */
/* { dg-options "-O2" } */

int days(int month)
{
    switch (month) {
    case 2: return 28;
    case 4: case 6: case 9: case 11: return 30;
    case 1: case 3: case 5: case 7: case 8: case 10: case 12: return 31;
    default: return -1;
    }
}

int width(int kind)
{
    int width = 0;
    switch (kind) {
    case 3: width = 8; break;
    case 4: width = 16; break;
    case 5: width = 24; break;
    case 6: width = 32; break;
    }
    return width;
}

/* { dg-final { scan-assembler-times {\tb[a-z]+\t} 2 } } */
/* { dg-final { scan-assembler-times {\mlbu\M} 1 } } */
