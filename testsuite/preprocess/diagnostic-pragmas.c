/* { dg-do compile } */
/* { dg-options "-Wunused-variable" } */

#define QUIETLY(code) \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-variable\"") code _Pragma("GCC diagnostic pop")

void function(void)
{
    int before; /* { dg-warning "unused variable" } */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
    int ignored;
#pragma GCC diagnostic error "-Wunused-variable"
    int promoted; /* { dg-error "unused variable" } */
#pragma GCC diagnostic pop
    QUIETLY(int in_macro;)
    int after; /* { dg-warning "unused variable" } */
}
