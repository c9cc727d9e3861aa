/* { dg-options "-O0 -Wall" } */
void both(void) __attribute__((hot, cold)); /* { dg-warning "Wattributes" } */
int returns(void) __attribute__((pure, noreturn)); /* { dg-warning "Wattributes" } */
void nothing(void) __attribute__((const)); /* { dg-warning "Wattributes" } */
void past(char *) __attribute__((nonnull(2))); /* { dg-warning "Wattributes" } */
void number(int) __attribute__((nonnull(1))); /* { dg-warning "Wattributes" } */
int count(int) __attribute__((alloc_size(1))); /* { dg-warning "Wattributes" } */
void fixed(char *) __attribute__((sentinel)); /* { dg-warning "Wattributes" } */
int data __attribute__((nonnull)); /* { dg-warning "Wattributes" } */
int word __attribute__((nonstring)); /* { dg-warning "Wattributes" } */
void unknown(void) __attribute__((no_such_attribute)); /* { dg-warning "Wattributes" } */
void *suited(char *, int, ...) __attribute__((nonnull(1), alloc_size(2), sentinel, cold, access(read_only, 1, 2)));
char letters[4] __attribute__((nonstring));

__attribute__((cold)) int target(int a) { return a; }
int plain(int) __attribute__((alias("target"))); /* { dg-warning "Wmissing-attributes" } */
int alike(int) __attribute__((alias("target"), cold));
int mistyped(char *, char *) __attribute__((alias("target"), cold)); /* { dg-warning "Wattribute-alias" } */

void dated(void) __attribute__((deprecated)), costly(void) __attribute__((warning("slow")));
int needed(void) __attribute__((warn_unused_result));

int calls(void)
{
    dated(); /* { dg-warning "Wdeprecated-declarations" } */
    needed(); /* { dg-warning "Wunused-result" } */
    if (0)
        costly();
    return needed();
}

/* { dg-warning "Wattribute-warning" "" { target *-*-* } 0 } */
void survives(void) { costly(); }
