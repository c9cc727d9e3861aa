/* { dg-options "-std=gnu89" } */
void differ(void)
{
    printf("a"); /* { dg-warning "incompatible implicit declaration of built-in function 'printf'" } */
    strlen("a"); /* { dg-warning "incompatible implicit" } */
    ilogbf(1.0f); /* { dg-warning "incompatible implicit|argument 1" } */
    strlen("b");
    exit(1); /* { dg-warning "incompatible implicit" } */
}

void again(void) { strlen("a"); } /* { dg-warning "incompatible implicit" } */

int agree(void) { return puts("a") + abs(1) + strcmp("a", "b") + toupper(1) + unknown(); }
