/* <cstdio>, for a GCC that has no C++ library. */
#include <stdio.h>

namespace std {
using ::size_t; using ::FILE; using ::fclose; using ::fflush; using ::fgetc; using ::fgets; using ::fopen;
using ::fprintf; using ::fputc; using ::fputs; using ::fread; using ::fseek; using ::ftell; using ::fwrite;
using ::getchar; using ::perror; using ::printf; using ::putchar; using ::puts; using ::scanf; using ::snprintf;
using ::sprintf; using ::sscanf; using ::vfprintf; using ::vprintf; using ::vsnprintf; using ::vsprintf;
}
