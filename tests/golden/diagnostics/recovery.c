/* run: rcc -Wall -fsyntax-only %s */
#define FIELD(p) ((p)->lenght)
struct text { int length; };

int first(struct text *text)
{
    int unused;
    return FIELD(text) + missing;
}

int second(void) { return 1 }
