/* { dg-do preprocess } */
/* { dg-options "-P -Iinclude -Iinclude/next" } */

#include "include/guarded.h"
#include <guarded.h>
#undef GUARDED
#define NAME <guarded.h>
#include NAME
#include <half-guarded.h>
#include <half-guarded.h>
#include <once.h>
#include "include/next/../once.h"
#include <chain.h>
#if !__has_include(NAME) || __has_include("absent.h")
#error __has_include
#endif

/* { dg-final { scan-file includes.i {^\s*guarded\s+guarded\s+unguarded\s+unguarded\s+once\s+first 1\s+second 2\s*$} } } */
