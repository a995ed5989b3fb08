/* Builds a task from copies on streams, and refreshes it in place for a relaunch, as HCCL does.
 * It is sound, unless a fault is named:
 *
 *     cc -o streams streams.c
 *     ffts fuzz --shape streams --operations copy --record --launches 3 -- ./streams relay
 */
#include "task.h"

enum { MAX_STREAMS = 1024, IDS = 65536, NONE = -1 };

static const char *const FAULTS[] = {
    "relay",        /* a post marks what its stream has done, but not what it has waited for */
    "syncs",        /* of several syncs in a row, only the last counts */
    "successors",   /* appends past the list's 26 slots */
    "predecessors", /* lets the 8-bit count wrap */
    "stream",       /* ignores the syncs of the 257th stream and beyond */
    "high",         /* a relaunch keeps the high half of the old source address */
    "refresh",      /* a relaunch cuts a length to 32 bits, where it should decline */
    "leftover",     /* a stream remembers its last context of the task before */
    NULL,
};

static int last[MAX_STREAMS];    /* the context that a stream's next one must follow */
static int done[MAX_STREAMS];    /* its last copy */
static int joining[MAX_STREAMS]; /* whether the last is a label that may take more syncs */
static int marks[IDS], spill[2 * MAX_CONTEXTS], stream;
static int refreshed = NONE; /* how far a relaunch has come */

static int add(void) {
    if (total == MAX_CONTEXTS) exit(DECLINED);
    contexts[total] = (Context){.type = LABEL, .thread_dim = 1};
    spill[total] = total;
    return total++;
}

/* The last slot of a full list goes to a label, which takes the further successors. */
static void follow(int before, int after) {
    if (before == NONE) return;
    if (contexts[spill[before]].successor_num == 25 && !planted("successors")) {
        int label = add();
        append(spill[before], label);
        spill[before] = label;
    }
    append(spill[before], after);
}

static void copy(uint64_t source, uint64_t destination, uint64_t length) {
    if (length >> 32 && (refreshed == NONE || !planted("refresh"))) exit(DECLINED);
    if (refreshed != NONE) {
        while (contexts[refreshed].type != SDMA) refreshed++;
        if (planted("high")) source = contexts[refreshed].source >> 32 << 32 | (uint32_t)source;
        set_copy(&contexts[refreshed++], source, destination, length);
        return;
    }
    int id = add();
    set_copy(&contexts[id], source, destination, length);
    follow(last[stream], id);
    last[stream] = done[stream] = id, joining[stream] = 0;
}

static void post(int id) {
    marks[id] = planted("relay") && done[stream] != NONE ? done[stream] : last[stream];
    joining[stream] = 0;
}

static void sync_with(int id) {
    int is_full = joining[stream] && contexts[last[stream]].pred_cnt == 255 && !planted("predecessors");
    if (!joining[stream] || is_full || planted("syncs")) {
        int label = add();
        follow(joining[stream] && planted("syncs") ? done[stream] : last[stream], label);
        last[stream] = label, joining[stream] = 1;
    }
    follow(marks[id], last[stream]);
}

static void begin(int is_first) {
    for (int i = 0; i < MAX_STREAMS; i++) {
        if (is_first || !planted("leftover")) last[i] = NONE;
        done[i] = NONE, joining[i] = 0;
    }
    total = 0, refreshed = NONE;
}

int main(int argc, char **argv) {
    choose_fault(argv[argc > 1 ? 1 : argc], FAULTS);
    char line[128], word[16];
    uint64_t a = 0, b, c;
    begin(1);
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "%15s %" SCNu64 " %" SCNu64 " %" SCNu64, word, &a, &b, &c) < 1) continue;
        if (strcmp(word, "copy") == 0) copy(a, b, c);
        else if (strcmp(word, "launch") == 0) launch(1), begin(0);
        else if (strcmp(word, "relaunch") == 0) launch(1), refreshed = 0;
        else if (!strstr("stream post sync", word) || a >= IDS) return DECLINED;
        else if (refreshed != NONE) continue; /* the edges stay as they are */
        else if (strcmp(word, "stream") == 0) stream = a % MAX_STREAMS;
        else if (strcmp(word, "post") == 0) post(a);
        else if (stream < 256 || !planted("stream")) sync_with(a);
    }
    launch(1);
    return 0;
}
