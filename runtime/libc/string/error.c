#include <errno.h>
#include <string.h>

int errno;

char *strerror(int number)
{
    /* The messages from 0 to ERANGE, and then those of the numbers below. */
    static const char messages[] =
        "Success\0Operation not permitted\0No such file or directory\0No such process\0Interrupted system call\0"
        "Input/output error\0No such device or address\0Argument list too long\0Exec format error\0"
        "Bad file descriptor\0No child processes\0Resource temporarily unavailable\0Cannot allocate memory\0"
        "Permission denied\0Bad address\0"
        "Block device required\0Device or resource busy\0File exists\0Invalid cross-device link\0No such device\0"
        "Not a directory\0Is a directory\0Invalid argument\0Too many open files in system\0Too many open files\0"
        "Inappropriate ioctl for device\0Text file busy\0File too large\0No space left on device\0Illegal seek\0"
        "Read-only file system\0Too many links\0Broken pipe\0Numerical argument out of domain\0"
        "Numerical result out of range\0Function not implemented\0Connection timed out\0Operation not supported\0"
        "Invalid or incomplete multibyte or wide character\0Value too large for defined data type\0Unknown error";
    static const unsigned char others[] = {ENOSYS, ETIMEDOUT, ENOTSUP, EILSEQ, EOVERFLOW};
    unsigned skipped = number;
    if (skipped > ERANGE) {
        size_t index = 0;
        while (index < sizeof others && others[index] != number)
            index++;
        skipped = ERANGE + 1 + index;
    }
    const char *message = messages;
    while (skipped)
        skipped -= !*message++;
    return (char *)message;
}
