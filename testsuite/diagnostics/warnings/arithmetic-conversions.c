/* { dg-options "-O0 -Wconversion -Warith-conversion -Wuseless-cast -Wunsuffixed-float-constants" } */
unsigned char sum(unsigned char a, unsigned char b) { return a + b; } /* { dg-warning "Warith-conversion" } */
unsigned char both(unsigned char a, unsigned char b) { return a & b; }
int same(int x) { return (int)x; } /* { dg-warning "Wuseless-cast" } */
int other(char x) { return (int)x; }
double plain = 1.0; /* { dg-warning "Wunsuffixed-float-constants" } */
float suffixed = 1.0f;
