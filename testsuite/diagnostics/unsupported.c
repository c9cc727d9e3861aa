/* What is left out is refused, and the feature tests say so. */
#if __has_builtin(__builtin_apply_args) || __has_attribute(scalar_storage_order)
#error claimed
#endif
#if !__has_builtin(__builtin_add_overflow) || !__has_builtin(__builtin_offsetof) || !__has_attribute(__cleanup__)
#error denied
#endif

struct __attribute__((scalar_storage_order("big-endian"))) wire { int a; }; /* { dg-error "is not supported" } */
_Decimal64 price;                       /* { dg-error "is not supported" } */
_BitInt(129) huge;                      /* { dg-error "BITINT_MAXWIDTH" } */

void *outer(int x)
{
  int inner(void) { return x; }         /* { dg-error "nested functions are not supported" } */
  return __builtin_apply_args();        /* { dg-error "is not supported" } */
}
