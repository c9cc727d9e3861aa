/* { dg-options "-O0 -Wall" } */
int main(int count, char *words[], char **environment) { return words[count] == *environment; }
