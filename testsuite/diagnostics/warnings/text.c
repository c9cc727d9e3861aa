/* { dg-options "-O0 -Wall -Wextra -Wundef -Wdate-time -Wbidi-chars=unpaired,ucn" } */
const char *surprised = "what??!"; /* { dg-warning "Wtrigraphs" } */
const char *asked = "what?\?!"; /* In a comment, ??! does nothing. */
const char *reversed = "\u202e"; /* { dg-warning "Wbidi-chars" } */
const char *restored = "\u202e\u202c";
const char *today = __DATE__; /* { dg-warning "Wdate-time" } */
int joined = 'ab'; /* { dg-warning "Wmultichar" } */
/* One comment /* within another. */ /* { dg-warning "Wcomment" } */
#define HAS_IT defined(IT) /* { dg-warning "Wexpansion-to-defined" } */
#if HAS_IT
#endif
#if MISSING /* { dg-warning "Wundef" } */
#endif
#if defined(MISSING) && MISSING
#endif TEXT /* { dg-warning "Wendif-labels" } */
#warning mind this /* { dg-warning "Wcpp" } */
#pragma nothing known /* { dg-warning "Wunknown-pragmas" } */
#pragma pack(pop) /* { dg-warning "Wpragmas" } */
#pragma pack(push, 1)
#pragma pack(pop)
#undef __FILE__ /* { dg-warning "Wbuiltin-macro-redefined" } */
