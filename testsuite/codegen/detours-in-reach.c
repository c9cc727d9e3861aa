/* In a run of code that is longer than a branch reaches, the unlikely cases are put in gaps along the way. */
/* { dg-do run } */
/* { dg-options "-O2" } */
volatile int input, output, count;

#define CASE if (input == __COUNTER__) output = output * 3 + 1, count++;
#define TEN CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN

__attribute__((noipa)) void scan(void)
{
    HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED
    output += 1000;
}

int main(void)
{
    for (input = 0; input < 500; input += 37) {
        output = 2;
        scan();
        if (output != 1007)
            return 1;
    }
    return 0;
}
