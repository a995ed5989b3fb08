/* Spreads a list of copies over eight lanes. It is sound, unless a fault is named:
 *
 *     cc -o lanes lanes.c
 *     ffts fuzz --shape list --operations copy --record --launches 3 -- ./lanes leftover
 */
#include "task.h"

enum { LANES = 8 };

static const char *const FAULTS[] = {
    "ready",    /* starts eight lanes even if it has fewer */
    "lane",     /* forgets the count of the first copy that follows another */
    "last",     /* drops the last copy of a list longer than 256 */
    "length",   /* cuts a length to 32 bits, where it should decline */
    "wrap",     /* lets the 16-bit total wrap, where it should decline */
    "leftover", /* does not clear the contexts of the task before */
    NULL,
};

static void add_copy(uint64_t source, uint64_t destination, uint64_t length) {
    if (length >> 32 && !planted("length")) exit(DECLINED);
    if (total == MAX_CONTEXTS && !planted("wrap")) exit(DECLINED);
    if (!planted("leftover")) contexts[total] = (Context){0};
    set_copy(&contexts[total++], source, destination, length);
}

static void finish(void) {
    if (total > 256 && planted("last")) total--;
    for (int id = LANES; id < total; id++) append(id - LANES, id);
    if (planted("lane")) contexts[LANES].pred_cnt = contexts[LANES].pred_cnt_init = 0;
    launch(total < LANES && !planted("ready") ? total : LANES);
    total = 0;
}

int main(int argc, char **argv) {
    choose_fault(argv[argc > 1 ? 1 : argc], FAULTS);
    char line[128];
    uint64_t a, b, c;
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "copy %" SCNu64 " %" SCNu64 " %" SCNu64, &a, &b, &c) == 3) add_copy(a, b, c);
        else if (strstr(line, "launch")) finish();
        else return DECLINED;
    }
    finish();
    return 0;
}
