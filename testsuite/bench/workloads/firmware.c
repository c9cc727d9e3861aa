/* A controller's main loop: bytes arrive in a ring, are framed and checked, and drive a filter and a PID loop.  */
#include "bench.h"

struct uart { volatile uint32_t data, status, control; };
struct ring { uint8_t bytes[64]; volatile uint8_t head, tail; };
struct pid { int32_t proportional, integral, derivative, sum, last; };
struct timer { uint16_t period, left; void (*fire)(void); };
enum state { IDLE, LENGTH, PAYLOAD, CHECK_LOW, CHECK_HIGH };
enum { START = 0x7e, READY = 1, TAPS = 16 };

static struct uart uart;
static struct ring received;
static struct { enum state state; uint8_t length, count, payload[32]; uint16_t check; } frame;
static struct { unsigned enabled : 1, fault : 1, mode : 3, errors : 11; } flags;
static struct pid loop = {900, 40, 250, 0, 0};
static int16_t history[TAPS], target, position;
static const int16_t taps[TAPS] = {-90, -180, 60, 700, 1900, 3400, 4800, 5794, 5794, 4800, 3400, 1900, 700, 60, -180, -90};

static uint16_t crc16(const uint8_t *bytes, unsigned count)
{
    uint16_t crc = 0xffff;
    while (count--) {
        crc ^= *bytes++ << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
    }
    return crc;
}

__attribute__((noinline)) void uart_interrupt(void)
{
    uint8_t next = (received.head + 1) % sizeof received.bytes;
    if (uart.status & READY && next != received.tail) {
        received.bytes[received.head] = uart.data;
        received.head = next;
    }
    uart.status &= ~READY;
}

static void obey(void)
{
    switch (frame.payload[0] & 3) {
    case 0: flags.enabled = frame.payload[1] > 20; break;
    case 1: flags.mode = frame.payload[1]; break;
    default: target = (int16_t)(frame.payload[1] | frame.payload[2] << 8) / 4;
    }
}

static void take(uint8_t byte)
{
    switch (frame.state) {
    case IDLE:
        frame.state = byte == START ? LENGTH : IDLE;
        break;
    case LENGTH:
        frame.length = byte, frame.count = 0;
        frame.state = byte >= 3 && byte <= sizeof frame.payload ? PAYLOAD : IDLE;
        break;
    case PAYLOAD:
        frame.payload[frame.count++] = byte;
        if (frame.count == frame.length)
            frame.state = CHECK_LOW;
        break;
    case CHECK_LOW:
        frame.check = byte, frame.state = CHECK_HIGH;
        break;
    case CHECK_HIGH:
        if ((frame.check | byte << 8) == crc16(frame.payload, frame.length))
            obey();
        else
            flags.fault = ++flags.errors > 100;
        frame.state = IDLE;
    }
}

static int32_t clamp(int32_t value, int32_t limit) { return value < -limit ? -limit : value > limit ? limit : value; }

static void control(void)
{
    static unsigned newest;
    int32_t filtered = 0;
    history[newest = (newest + 1) % TAPS] = position + (int)(next_random() & 15) - 8;
    for (unsigned i = 0; i < TAPS; i++)
        filtered += taps[i] * history[(newest - i) % TAPS];
    int32_t error = target - (filtered >> 15);
    loop.sum = clamp(loop.sum + error, 20000);
    int32_t drive = loop.proportional * error + loop.integral * loop.sum + loop.derivative * (error - loop.last);
    loop.last = error;
    if (flags.enabled)
        position = clamp(position + clamp(drive >> 13, 64 << flags.mode), 16000);
}

static void telemetry(void) { absorb(position), absorb(flags.errors << 1 | flags.fault); }

static struct timer timers[] = {{2, 2, control}, {50, 7, telemetry}};

static void send(uint8_t byte)
{
    uart.data = byte ^ (next_random() % 500 == 0);
    uart.status |= READY;
    uart_interrupt();
    for (struct timer *timer = timers; timer < timers + sizeof timers / sizeof *timers; timer++)
        if (--timer->left == 0) {
            timer->left = timer->period;
            timer->fire();
        }
}

int main(void)
{
    for (int message = 0; message < 1000; message++) {
        uint8_t payload[24], length = 3 + next_random() % 20;
        send(START), send(length);
        for (int i = 0; i < length; i++)
            send(payload[i] = next_random());
        uint16_t check = crc16(payload, length);
        send(check), send(check >> 8);
        for (; received.tail != received.head; received.tail = (received.tail + 1) % sizeof received.bytes)
            take(received.bytes[received.tail]);
    }
    return report();
}
