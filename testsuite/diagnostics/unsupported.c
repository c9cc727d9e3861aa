/* What is left out is refused, and the feature tests say so. */
#if __has_builtin(__builtin_eh_return) || __has_attribute(target_clones)
#error claimed
#endif
#if !__has_builtin(__builtin_add_overflow) || !__has_builtin(__builtin_offsetof) || !__has_attribute(__cleanup__)
#error denied
#endif

_Decimal64 price;                       /* { dg-error "is not supported" } */
_BitInt(65536) huge;                    /* { dg-error "BITINT_MAXWIDTH" } */

void *frame(void) { return __builtin_dwarf_cfa(); } /* { dg-error "is not supported" } */

