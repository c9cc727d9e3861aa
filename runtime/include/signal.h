/* Signals (C23 7.14). Only raise and abort send any. */

#ifndef _RCC_LIBC_SIGNAL_H
#define _RCC_LIBC_SIGNAL_H

typedef __SIG_ATOMIC_TYPE__ sig_atomic_t;

#define SIG_DFL ((void (*)(int))0)
#define SIG_IGN ((void (*)(int))1)
#define SIG_ERR ((void (*)(int))-1)

#define SIGHUP 1
#define SIGINT 2
#define SIGQUIT 3
#define SIGILL 4
#define SIGTRAP 5
#define SIGABRT 6
#define SIGFPE 8
#define SIGKILL 9
#define SIGBUS 10
#define SIGSEGV 11
#define SIGPIPE 13
#define SIGALRM 14
#define SIGTERM 15

void (*signal(int, void (*)(int)))(int);
int raise(int);

#endif
