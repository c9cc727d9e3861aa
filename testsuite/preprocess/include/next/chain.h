second __INCLUDE_LEVEL__
#if __has_include_next(<chain.h>)
#error there is no third
#endif
