/* What lanes.c and streams.c share: a buffer of contexts, its launch, and the choice of a fault. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SDMA = 8, LABEL = 0x500, MAX_CONTEXTS = 65535, DECLINED = 3 };

typedef struct __attribute__((packed)) {
    uint16_t type;
    uint8_t successor_num, reserved[3], pred_cnt_init, pred_cnt, reserved2[4];
    uint16_t successors[26], reserved3[5], thread_dim;
    uint32_t header, stream_ids[2];
    uint64_t source;
    uint32_t source_offset;
    uint64_t destination;
    uint32_t destination_offset, non_tail_length, tail_length, reserved4[2];
} Context;

/* Weak, so that the examples link without the runtime. */
int32_t rtFftsPlusTaskLaunch(void *info, void *stream) __attribute__((weak));

static Context contexts[2 * MAX_CONTEXTS];
static int total;
static const char *fault = "";

static int planted(const char *name) { return strcmp(fault, name) == 0; }

static void choose_fault(const char *name, const char *const *known) {
    for (fault = name ? name : ""; name && *known && !planted(*known);) known++;
    if (name && !*known) fprintf(stderr, "no fault is named %s\n", name), exit(2);
}

static void append(int from, int to) {
    uint16_t id = to; /* a 27th lands in whatever follows the list */
    memcpy((char *)&contexts[from] + 12 + 2 * (contexts[from].successor_num++ % 58), &id, 2);
    contexts[to].pred_cnt = ++contexts[to].pred_cnt_init;
}

static void set_copy(Context *copy, uint64_t source, uint64_t destination, uint64_t length) {
    copy->type = SDMA, copy->thread_dim = 1, copy->header = 0x1E70;
    copy->source = source, copy->destination = destination;
    copy->non_tail_length = copy->tail_length = length;
}

/* With no runtime and no recorder, the task goes to standard output. */
static void launch(int ready) {
    uint16_t sqe[32] = {[4] = 4, [12] = total, [13] = ready, [14] = ready < 128 ? ready : 128};
    uint64_t info[8] = {(uintptr_t)sqe, (uintptr_t)contexts, total * sizeof(Context)};
    if (rtFftsPlusTaskLaunch) {
        if (rtFftsPlusTaskLaunch(info, NULL)) exit(1);
    } else {
        fwrite(contexts, sizeof(Context), total, stdout);
        fwrite(sqe, sizeof sqe, 1, stdout);
    }
}
