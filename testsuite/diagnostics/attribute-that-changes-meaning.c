typedef char __attribute__((hardbool(0x5a))) hard; /* { dg-error "not supported" } */
void secret(void) __attribute__((strub)); /* { dg-error "not supported" } */
#if __has_attribute(musttail)
#error it is not supported
#endif
