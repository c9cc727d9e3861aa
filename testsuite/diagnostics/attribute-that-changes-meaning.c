int both(void) __attribute__((target_clones("default", "arch=+zbb"))); /* { dg-error "not supported" } */
void secret(void) __attribute__((strub)); /* { dg-error "not supported" } */
#if __has_attribute(musttail)
#error it is not supported
#endif
