/* The first release made library.o of this, with `rcc -march=rv32imac -O2 -g -flto -fmd=xmac.md -fdebug-prefix-map=$PWD=. -c`.  */
int calls;
static const short weights[] = {3, -1, 4, -1, 5};
_Thread_local int bias = 100;
extern int sample(int index);

int weighted(int count)
{
    int sum = bias;
    for (int index = 0; index < count; index++)
        sum += weights[index % 5] * sample(index);
    calls++;
    return sum;
}

double halve(long long number) { return number / 2.0; }
