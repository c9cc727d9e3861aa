/* The load is never reached if the inner loop spins, so it may not run first. */
/* { dg-do run } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

__attribute__((noipa)) long sum(const long *p, int n, unsigned odd)
{
    long total = 0;
    for (int i = 0; i < n; i++) {
        for (unsigned j = i; ; j += 2)
            if (j == odd)
                break;
        total += *p;
    }
    return total;
}

static void on_alarm(int signal) { _exit(0); }

int main(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, 0);
    return sum(0, 3, 1) + 1;
}
