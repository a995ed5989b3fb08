/* Launches in each way that the tests need, and prints what the runtime returned. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int32_t rtFftsPlusTaskLaunch(void *, void *) __attribute__((weak));
int32_t rtFftsPlusTaskLaunchWithFlag(void *, void *, uint32_t) __attribute__((weak));
int32_t rtGeneralCtrl(uintptr_t *, uint32_t, uint32_t) __attribute__((weak));
extern int mock_launches __attribute__((weak)), mock_mode __attribute__((weak));

typedef struct {
    uint64_t info[8];
    uint16_t sqe[32];
    uint32_t contexts[24][32];
} Task;

/* A chain of copies. */
static uint64_t *build(Task *task, int graph) {
    *task = (Task){.sqe = {[4] = 4, [12] = 24, [13] = 1}};
    for (uint32_t i = 0; i < 24; i++) {
        uint32_t *words = task->contexts[i];
        words[0] = 8 | (i < 23) << 16, words[1] = i ? 0x01010000 : 0, words[3] = i < 23 ? i + 1 : 0;
        words[18] = 1 << 16, words[19] = 0x1E70, words[28] = words[29] = 4096;
        words[22] = words[25] = i << 12, words[23] = 1 + graph, words[26] = 0x12C0;
    }
    task->info[0] = (uintptr_t)task->sqe, task->info[1] = (uintptr_t)task->contexts;
    task->info[2] = sizeof task->contexts;
    return task->info;
}

static void *many(void *count) {
    Task tasks[10];
    for (int i = 0; i < 10; i++) build(&tasks[i], i);
    for (long i = 0; i < (long)count; i++) rtFftsPlusTaskLaunch(tasks[i % 10].info, NULL);
    return NULL;
}

static void show(int result) { printf("%d\n", result), fflush(stdout); }

int launch(const char *how, long count) {
    static Task task;
    uint64_t *info = build(&task, 0);
    uintptr_t control[] = {(uintptr_t)info, 5, 2};
#define ASKED(name) (strcmp(how, name) == 0)
    if (ASKED("each")) {
        show(rtFftsPlusTaskLaunch(info, (void *)7));
        show(rtFftsPlusTaskLaunchWithFlag(info, NULL, 16));
        show(rtGeneralCtrl(control, 2, 3));
        show(rtGeneralCtrl(control, 3, 2));
        show(rtGeneralCtrl(control, 3, 0));
        show(&mock_launches ? mock_launches : -1);
    } else if (ASKED("many")) {
        many((void *)count);
    } else if (ASKED("together")) {
        pthread_t threads[4];
        many((void *)1);
        int is_parent = fork();
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, many, (void *)count);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
        if (is_parent) wait(NULL);
    } else if (ASKED("closes")) {
        many((void *)1);
        for (int file = 3; file < 300; file++) dup2(1, file);
        many((void *)1);
    } else if (ASKED("wrong") || ASKED("stale") || ASKED("unreadable")) {
        for (int graph = 0; graph < count; graph++) {
            build(&task, graph);
            task.contexts[5][1] = 0x02020000;
            if (!ASKED("wrong")) info[6] = 1;
            if (ASKED("stale")) info[1] |= 1ull << 63;
            rtFftsPlusTaskLaunch(info, NULL);
        }
        show(&mock_mode ? mock_mode : -1);
    } else if (ASKED("nulls")) {
        show(rtFftsPlusTaskLaunch(NULL, NULL));
        show(rtGeneralCtrl(NULL, 2, 3));
        show(rtGeneralCtrl(control, 1, 3));
        uint64_t changes[][2] = {{0, 0}, {1, 0}, {0, 8}, {1, 8}, {2, 1ull << 40}, {6, 2}, {2, 256}};
        for (int i = 0; i < 7; i++) {
            build(&task, 0)[changes[i][0]] = changes[i][1];
            show(rtFftsPlusTaskLaunch(info, NULL));
        }
    } else if (ASKED("crash")) {
        many((void *)1);
        rtFftsPlusTaskLaunchWithFlag(info, NULL, 99);
    } else if (ASKED("waits")) {
        many((void *)1);
        show(0);
        pause();
    }
    return 0;
}

int main(int argc, char **argv) { return launch(argv[1], argc > 2 ? atol(argv[2]) : 1); }
