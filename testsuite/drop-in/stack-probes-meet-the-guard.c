/* A frame or an array that is larger than the guard page must touch it, and not reach the memory below. */
/* { dg-do run { target riscv64-*-linux* } } */
/* { dg-additional-options "-fstack-clash-protection" } */

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, STACK = 4 * PAGE, BELOW = 32 * PAGE };
static sigjmp_buf caught;
static char handler_stack[16 * PAGE];
static volatile int size = 10 * PAGE, has_stepped_over;

static void on_fault(int signal) { siglongjmp(caught, signal); }
__attribute__((noipa)) static void use(char *bytes) { bytes[0] = has_stepped_over = 1; }
static void fixed(void) { char bytes[10 * PAGE]; use(bytes); }
static void variable(void) { char bytes[size]; use(bytes); }

static int faults(void (*function)(void))
{
  static ucontext_t here, there;
  char *area = mmap(0, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(area + BELOW, PAGE, PROT_NONE);
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = area + BELOW + PAGE, .ss_size = STACK};
  there.uc_link = &here;
  makecontext(&there, function, 0);
  if (sigsetjmp(caught, 1))
    return !has_stepped_over;
  swapcontext(&here, &there);
  return 0;
}

int main(void)
{
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, 0);
  return !faults(fixed) || !faults(variable);
}
