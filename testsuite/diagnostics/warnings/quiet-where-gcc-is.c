/* { dg-options "-O2 -ffreestanding -Wall -Wmissing-prototypes" } */
struct answer { long error, value; };
struct answer ask(int), tell(int);
void give(long);
void reply(int question);

void reply(int question)
{
    struct answer answer;
    switch (question) {
    case 1: answer = ask(1); break;
    case 2: answer = tell(2); break;
    default: give(0); answer.error = -2;
    }
    give(answer.error);
    give(answer.value);
}

typedef char __attribute__((hardbool(0, 1))) flag;
struct { flag set : 1; } flags = {2};

int fill(char *);
void send(const char *, int);

int main(void)
{
    char bytes[8];
    send(bytes, fill(bytes));
    return 0;
}
