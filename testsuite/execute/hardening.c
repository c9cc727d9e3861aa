/* { dg-do run } */
/* { dg-additional-options "-fstack-protector-strong -ftrivial-auto-var-init=zero -fpatchable-function-entry=2,1" } */

unsigned long __stack_chk_guard = 0x5a5a1234;
void _exit(int);
static int expects_failure;

void __stack_chk_fail(void) { _exit(!expects_failure); }

__attribute__((noipa)) void fill(char *bytes, int count)
{
    while (count--)
        *(volatile char *)bytes++ = 1;
}

__attribute__((noipa)) int overrun(int count)
{
    char buffer[16];
    fill(buffer, count);
    return buffer[0] + buffer[15];
}

int main(void)
{
    if (overrun(16) != 2 || overrun(0) != 0 || __builtin_isdigit('a') || !__builtin_isdigit(expects_failure + '7'))
        return 1;
    expects_failure = 1;
    overrun(20);
    return 1;
}
