int butterfly(int rs1, int rs2, int *rd2_out)
{
    *rd2_out = (rs1 - rs2) >> 1;
    return (rs1 + rs2) >> 1;
}
