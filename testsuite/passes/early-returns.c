/* The way out of an empty tree touches no stack, although the rest is a loop that saves its arguments. */
/* { dg-options "-O2" } */
struct tree { int key; struct tree *left, *right; };

void search(struct tree *t, int key, int *found)
{
    if (!t)
        return;
    if (t->key == key)
        *found = 1;
    search(t->left, key, found);
    if (!*found)
        search(t->right, key, found);
}

/* { dg-final { scan-assembler-not {addi\s+sp,sp,-.*beqz\s+a0} } } */
/* { dg-final { scan-assembler {beqz\s+a0.*addi\s+sp,sp,-} } } */
