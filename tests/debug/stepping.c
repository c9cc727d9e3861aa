/* The debugger's commands, each followed by what its output must hold.
   > break add
   > continue
   add (left=2, right=3)
   > next
   return sum;
   > print sum
   = 5
   > finish
   Value returned is $2 = 5
   > break show
   > continue
   > next 3
   > print row
   = {0, 10, 20}
   > print counter
   = 8
   > print *list.next
   = {value = 2, next = }
   > whatis handler
   type = int (* const)(int, int)
   > ptype node
   struct node *next;
   > print sizeof (enum unused)
   = 4
   > backtrace
   main () at
   */
typedef struct node { int value; struct node *next; } node;
enum unused { NOTHING };
node last = { 2, 0 }, list = { 1, &last };
static int counter = 3;

int add(int left, int right)
{
    int sum = left + right;
    return sum;
}

int (*const handler)(int, int) = add;

int show(int length)
{
    int row[length];
    row[0] = 0, row[1] = 10;
    row[2] = 20;
    return row[1];
}

int main(void)
{
    counter += handler(2, 3);
    return show(3) - 10;
}
