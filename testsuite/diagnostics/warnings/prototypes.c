/* { dg-options "-O0 -Wmissing-declarations -Wmissing-variable-declarations -Wstrict-prototypes -Wold-style-definition -Waggregate-return -Wvla -Walloca -Wdeclaration-after-statement -Wswitch-default -Wswitch-enum" } */
struct pair { int first, second; };
enum colour { RED, GREEN };

int lonely; /* { dg-warning "Wmissing-variable-declarations" } */
extern int known;
int known;
void undeclared(void) {} /* { dg-warning "Wmissing-declarations" } */
void vague(); /* { dg-warning "Wstrict-prototypes" } */
void old(int), declared(int, enum colour);
void old(a) int a; {} /* { dg-warning "Wold-style-definition" } */
struct pair make(void);

void declared(int n, enum colour colour)
{
    int fixed[4];
    int variable[n]; /* { dg-warning "Wvla" } */
    make(); /* { dg-warning "Waggregate-return" } */
    __builtin_alloca(n); /* { dg-warning "Walloca" } */
    int late; /* { dg-warning "Wdeclaration-after-statement" } */
    switch (n) {} /* { dg-warning "Wswitch-default" } */
    switch (colour) { case RED: default:; } /* { dg-warning "Wswitch-enum" } */
    switch (colour) { case RED: case GREEN: default:; }
}
