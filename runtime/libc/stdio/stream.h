/* A stream is a file descriptor and a little state. It has no buffer, so nothing is lost when a program crashes. */

#pragma once

#include <stdio.h>

#include "support/common.h"

enum { CAN_READ = 1, CAN_WRITE = 2, IS_AT_END = 4, HAS_FAILED = 8, IS_TEMPORARY = 16 };

struct __rcc_file {
    short descriptor;
    /* None if it is closed. */
    unsigned char flags;
    /* The characters to read first, from the last: one that scanf has looked at, and one from ungetc. */
    unsigned char pending_count, pending[2];
};

/* Returns how many of the bytes were written. */
size_t __rcc_write(FILE *stream, const void *bytes, size_t size);
