/* Does what its last arguments say, for the simulator's tests.  */
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    const char *last = arguments[count - 1];
    if (strcmp(last, "print") == 0) {
        printf("%.3f of %d\n", 1.0 / (strlen(last) - 2), 2);
        return 7;
    }
    if (strcmp(last, "crash") == 0)
        *(volatile int *)8 = count;
    if (strcmp(last, "spin") == 0)
        for (;;)
            ;
    FILE *file = fopen(last, "w");
    return !file || fputs("written", file) < 0 || fclose(file);
}
