/* A small producer for `ffts fuzz`. It is sound, unless a fault is named:
 *
 *     cc -o producer producer.c
 *     ffts fuzz -- ./producer successors
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AIV = 1, NOTIFY_WAIT = 3, WRITE_VALUE = 5, SDMA = 8, LABEL = 0x500 };
enum { COPY = 0x1E70 }; /* an SDMA header */
enum { MAX_CONTEXTS = 65535, MAX_SUCCESSORS = 26, MAX_PREDECESSORS = 255 };

static const char *const FAULTS[] = {
    "successors",   /* appends past the list's 26 slots */
    "predecessors", /* lets the 8-bit count wrap */
    "join",         /* keeps only an operation's first predecessor, counts and all */
    "address",      /* keeps 32 bits of a source address */
    "carry",        /* splits a copy without carrying into the address's high half */
    "length",       /* does not split a copy of 4 GiB or more */
    "notify",       /* keeps 10 bits of a notify id */
    "ready",        /* always launches with a ready count of 1 */
    "missing",      /* turns a copy of one byte into a label */
    "header",       /* gives the later pieces of a split reduction a copy's header */
    "doorbell",     /* writes only the low half of a doorbell's value */
    "doubled",      /* repeats the first piece of a split copy */
    "crash",        /* at the 27th successor */
    "hang",         /* the same */
    "flood",        /* the same */
    NULL,
};

typedef struct {
    uint16_t type;
    uint8_t successor_num, reserved[3], pred_cnt_init, pred_cnt, reserved2[4];
    uint16_t slots[58]; /* the successor list, and the body behind it */
} Context;

typedef struct {
    int first, last; /* its contexts; a split copy is a chain */
    int entry, exit; /* where further edges attach: these, or overflow labels */
    int predecessors, successors;
} Operation;

static const char *fault = "";
static Context contexts[MAX_CONTEXTS];
static Operation operations[MAX_CONTEXTS];
static int context_count, operation_count;

static int planted(const char *name) { return strcmp(fault, name) == 0; }

/* Writes a field. The chip and its hosts are little-endian. */
static void put(void *descriptor, int offset, uint64_t value, int size) {
    memcpy((char *)descriptor + offset, &value, size);
}

static int add(int type) {
    if (context_count == MAX_CONTEXTS) exit(3); /* declines the workload */
    contexts[context_count].type = type;
    put(&contexts[context_count], 74, 1, 2); /* thread_dim */
    return context_count++;
}

static void append(int from, int to) {
    contexts[from].slots[contexts[from].successor_num++ % 58] = to;
    contexts[to].pred_cnt = ++contexts[to].pred_cnt_init;
}

static int add_piece(uint64_t source, uint64_t destination, uint64_t length, int header) {
    int id = add(planted("missing") && length == 1 ? LABEL : SDMA);
    put(&contexts[id], 76, header, 4);
    put(&contexts[id], 88, source, planted("address") ? 4 : 8);
    put(&contexts[id], 100, destination, 8);
    put(&contexts[id], 112, length, 4);
    put(&contexts[id], 116, length, 4);
    return id;
}

static void add_copy(uint64_t source, uint64_t destination, uint64_t length, int header) {
    uint64_t step = length >> 32 && !planted("length") ? 1u << 31 : length;
    int previous = planted("doubled") && step < length ? add_piece(source, destination, step, header) : -1;
    for (uint64_t done = 0; done < length; done += step) {
        uint64_t from = planted("carry") ? source >> 32 << 32 | (uint32_t)(source + done) : source + done;
        uint64_t size = length - done < step ? length - done : step;
        int id = add_piece(from, destination + done, size, done && planted("header") ? COPY : header);
        if (previous >= 0) append(previous, id);
        previous = id;
    }
}

static void add_operation(const char *kind, uint64_t a, uint64_t b, uint64_t c, int opcode, int type) {
    int first = context_count;
    Context *context = &contexts[first];
    if (strcmp(kind, "copy") == 0) {
        add_copy(a, b, c, COPY);
    } else if (strcmp(kind, "reduce") == 0) {
        add_copy(a, b, c, 0x1E00 | type << 4 | opcode);
    } else if (strcmp(kind, "doorbell") == 0) {
        add(WRITE_VALUE);
        put(context, 76, 3, 1); /* eight bytes */
        put(context, 80, a, 8);
        put(context, 92, 2, 4); /* a doorbell's mark */
        put(context, 96, b, planted("doorbell") ? 4 : 8);
    } else if (strcmp(kind, "wait") == 0) {
        add(NOTIFY_WAIT);
        put(context, 76, planted("notify") ? a & 1023 : a, 2);
    } else if (strcmp(kind, "record") == 0) {
        add(WRITE_VALUE);
        put(context, 76, 2, 1); /* four bytes */
        put(context, 80, a, 8);
        put(context, 96, 1, 4);
    } else {
        add(AIV);
        put(context, 76, c << 16 | c, 4);
        put(context, 80, b, 6);
        put(context, 96, a, 6);
        put(context, 104, a, 6);
    }
    int last = context_count - 1;
    operations[operation_count++] = (Operation){first, last, first, last, 0, 0};
}

static void add_edge(Operation *from, Operation *to) {
    if (planted("join") && to->predecessors) return;
    to->predecessors++;
    if (++from->successors > MAX_SUCCESSORS) {
        if (planted("crash")) abort();
        while (planted("hang")) {}
        while (planted("flood")) puts("flood");
    }
    if (contexts[from->exit].successor_num == MAX_SUCCESSORS && !planted("successors")) {
        /* A label takes over the last slot, and its successor. */
        int label = add(LABEL);
        uint16_t *last_slot = &contexts[from->exit].slots[MAX_SUCCESSORS - 1];
        contexts[label] = (Context){LABEL, 1, {0}, 1, 1, {0}, {*last_slot}};
        *last_slot = from->exit = label;
    }
    if (contexts[to->entry].pred_cnt_init == MAX_PREDECESSORS - 1 && !planted("predecessors")) {
        int label = add(LABEL);
        append(label, to->entry);
        to->entry = label;
    }
    append(from->exit, to->entry);
}

/* Moves the contexts that wait for nothing to the front, and returns how many there are. */
static int write_contexts(void) {
    static uint16_t ids[MAX_CONTEXTS];
    static Context sorted[MAX_CONTEXTS];
    int roots = 0;
    for (int i = 0; i < context_count; i++) roots += contexts[i].pred_cnt_init == 0;
    for (int i = 0, root = 0, other = roots; i < context_count; i++)
        ids[i] = contexts[i].pred_cnt_init == 0 ? root++ : other++;
    for (int i = 0; i < context_count; i++) {
        for (int slot = 0; slot < contexts[i].successor_num && slot < 58; slot++)
            contexts[i].slots[slot] = ids[contexts[i].slots[slot]];
        sorted[ids[i]] = contexts[i];
    }
    fwrite(sorted, sizeof(Context), context_count, stdout);
    return roots;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        const char *const *known = FAULTS;
        for (fault = argv[1]; *known && !planted(*known);) known++;
        if (!*known) return fprintf(stderr, "no fault is named %s\n", fault), 2;
    }
    char line[128], kind[16];
    uint64_t a, b = 0, c = 0;
    int opcode = 0, type = 0;
    while (fgets(line, sizeof line, stdin)) {
        const char *format = "%15s %" SCNu64 " %" SCNu64 " %" SCNu64 " %d %d";
        if (sscanf(line, format, kind, &a, &b, &c, &opcode, &type) < 2) continue;
        if (strcmp(kind, "edge") == 0) add_edge(&operations[a], &operations[b]);
        else add_operation(kind, a, b, c, opcode, type);
    }
    int roots = write_contexts();
    uint8_t sqe[64] = {0};
    put(sqe, 8, 4, 1); /* ffts_type */
    put(sqe, 24, context_count, 2);
    put(sqe, 26, planted("ready") ? 1 : roots, 2);
    fwrite(sqe, sizeof sqe, 1, stdout);
    return 0;
}
