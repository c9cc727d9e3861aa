/* { dg-do run } */
/* { dg-options "-march=rv32imc_zalrsc -mabi=ilp32 -O2" } */

int word = 12;
unsigned char bytes[4] = {1, 0x0f, 3, 4};

int main(void)
{
  int wrong = __atomic_fetch_add(&word, 3, __ATOMIC_SEQ_CST) != 12;
  wrong |= __atomic_fetch_and(&word, 6, __ATOMIC_ACQUIRE) != 15;
  wrong |= __atomic_fetch_or(&word, 9, __ATOMIC_RELEASE) != 6;
  wrong |= __atomic_fetch_xor(&word, 5, __ATOMIC_RELAXED) != 15;
  wrong |= __atomic_exchange_n(&word, 0, __ATOMIC_ACQ_REL) != 10;
  wrong |= __atomic_fetch_and(&bytes[1], 0x3c, __ATOMIC_RELAXED) != 0x0f;
  return wrong || word != 0 || bytes[0] != 1 || bytes[1] != 0x0c || bytes[2] != 3;
}
