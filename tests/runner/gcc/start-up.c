/* Fails unless thread-local storage, constructors and the heap have been set up.  */
#include <stdlib.h>

_Thread_local int initialized = 42, zero;
_Thread_local _Alignas(256) char aligned = 7;
static int constructed;

__attribute__((constructor)) static void construct(void) { constructed = initialized; }

int main(int count, char **arguments)
{
    char *volatile address = &aligned;
    return constructed != 42 || zero || *address != 7 || (size_t)address % 256 || !malloc(1000) || arguments[count];
}
