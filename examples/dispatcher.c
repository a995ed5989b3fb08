/* A dispatcher as one finds them, and the driver that `ffts fuzz` needs for it:
 *
 *     cc -o dispatcher dispatcher.c recorder.c
 *     ffts fuzz --operations wait -- ./dispatcher
 */
#include <stdint.h>
#include <stdio.h>

/* The dispatcher knows nothing of fuzzing. It launches through the runtime. */

int32_t rtFftsPlusTaskLaunch(void *info, void *stream);

static uint16_t contexts[4096][64];
static uint16_t total;

static void add_wait(uint16_t notify_id) {
    contexts[total][0] = 3;
    contexts[total][37] = 1;
    contexts[total++][38] = notify_id;
}

static void add_dependency(int before, int after) {
    contexts[before][6 + contexts[before][1]++] = after; /* the bug: the list has 26 slots */
    contexts[after][3] += 0x0101;
}

static int launch(void) {
    uint16_t sqe[32] = {[4] = 4, [12] = total};
    while (sqe[13] < total && !contexts[sqe[13]][3]) sqe[13]++;
    uint64_t info[7] = {(uintptr_t)sqe, (uintptr_t)contexts, total * sizeof contexts[0]};
    return rtFftsPlusTaskLaunch(info, NULL);
}

/* The driver turns each line of the workload into a call. */

int main(void) {
    char line[128];
    int a, b;
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "wait %d", &a) == 1) add_wait(a);
        else if (sscanf(line, "edge %d %d", &a, &b) == 2) add_dependency(a, b);
        else return 3; /* declines what the dispatcher cannot do */
    }
    return launch();
}
