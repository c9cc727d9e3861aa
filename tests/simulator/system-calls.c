/* Makes Linux's system calls, rightly and wrongly, and prints their results.  */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SHOW(expression) (errno = 0, show(#expression, (long)(expression)))
#define WORKS(expression) (errno = 0, show(#expression, (long)(expression) < 0 ? -1 : 0))
static void show(const char *text, long value) { printf("%s: %ld, error %d\n", text, value, value < 0 ? errno : 0); }

static volatile int caught;
static void *volatile fault;
static sigjmp_buf escape;
static void note(int number) { caught += number; }
static void recover(int number, siginfo_t *information, void *context) { fault = information->si_addr, siglongjmp(escape, 1); }
static void *touch(volatile char *address) { return sigsetjmp(escape, 1) ? fault : (*address = 1, NULL); }

static void signals(void)
{
    sigset_t set;
    sigemptyset(&set), sigaddset(&set, SIGUSR1);
    SHOW(kill(getpid(), 0));
    SHOW(kill(getpid(), 99));
    SHOW(signal(SIGKILL, note));
    SHOW(signal(SIGUSR1, note));
    SHOW((raise(SIGUSR1), caught));
    SHOW((sigprocmask(SIG_BLOCK, &set, NULL), raise(SIGUSR1), caught));
    SHOW((sigprocmask(SIG_UNBLOCK, &set, NULL), caught));
    SHOW(signal(SIGUSR1, SIG_IGN) == note);
    SHOW((raise(SIGUSR1), raise(SIGCHLD), caught));
    sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = recover, .sa_flags = SA_SIGINFO }, NULL);
}

static void memory(void)
{
    int rounds = 0, kind = MAP_PRIVATE | MAP_ANONYMOUS;
    for (void *volatile block; rounds < 100 && (block = malloc(64 << 20)); rounds++)
        free(block);
    SHOW(rounds);
    char *pages = mmap(NULL, 3 * 4096, PROT_READ | PROT_WRITE, kind, -1, 0);
    pages[0] = pages[4096] = 1;
    SHOW(mmap(pages, 4096, PROT_READ | PROT_WRITE, kind | MAP_FIXED, -1, 0) == pages);
    SHOW(pages[0] * 10 + pages[4096]);
    SHOW((madvise(pages + 4096, 4096, MADV_DONTNEED), pages[4096]));
    SHOW(touch(pages + 4100));
    SHOW((mprotect(pages + 4096, 4096, PROT_READ), touch(pages + 4100) == pages + 4100));
    SHOW((munmap(pages + 8192, 4096), touch(pages + 8192) == pages + 8192));
    SHOW(munmap(pages + 1, 4096));
    SHOW(mmap(NULL, 0, PROT_READ, kind, -1, 0));
    SHOW(mmap(NULL, -4096, PROT_READ, kind, -1, 0));
    pages[5] = 6;
    SHOW(((char *)mremap(pages, 4096, 65536, MREMAP_MAYMOVE))[5]);
}

static void files(void)
{
    struct stat status;
    char bytes[8] = "";
    int ends[2], entries = 0;
    WORKS(mkdir("folder", 0700));
    WORKS(chdir("folder"));
    WORKS(open("a", O_RDONLY | O_CREAT, 0600));
    WORKS(open("b", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600));
    WORKS(open("b", O_WRONLY | O_CREAT | O_EXCL, 0600));
    WORKS(open("none/b", O_RDONLY));
    int file = open("c", O_RDWR | O_CREAT, 0600), copy = dup(file);
    SHOW(writev(file, (struct iovec[]){ { "ab", 2 }, { "cde", 3 } }, 2));
    SHOW(lseek(copy, 0, SEEK_CUR));
    SHOW(lseek(copy, 0, 77));
    SHOW((pread(file, bytes, 2, 3), bytes[1]));
    SHOW(((char *)mmap(NULL, 5, PROT_READ, MAP_PRIVATE, file, 0))[2]);
    SHOW((ftruncate(file, 3), stat("c", &status), status.st_size));
    SHOW(status.st_mode);
    SHOW(fcntl(copy, F_GETFL) & O_ACCMODE);
    SHOW(write(file, (void *)8, 1));
    SHOW(read(77, bytes, 1));
    SHOW((close(copy), close(copy)));
    SHOW(rename("c", "d"));
    SHOW(access("c", R_OK));
    WORKS(fdopen(1, "w") ? 0 : -1);
    WORKS(open(".", O_TMPFILE | O_RDWR, 0600));
    for (DIR *folder = opendir("."); readdir(folder);)
        entries++;
    SHOW(entries);
    SHOW(rmdir("../folder"));
    SHOW(unlink("a") + unlink("b") + unlink("d") + chdir("..") + rmdir("folder"));
    SHOW((pipe(ends), write(ends[1], "xy", 2), read(ends[0], bytes, 8)));
    signal(SIGPIPE, SIG_IGN);
    SHOW((close(ends[0]), write(ends[1], "xy", 2)));
}

int main(int count, char **arguments)
{
    while (count > 1)
        puts("y");
    signals(), memory(), files();
    fflush(stdout);
    raise(SIGTERM);
}
