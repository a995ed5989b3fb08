/* Stands in for the runtime's three launch calls. Link it with a dispatcher in place of the
 * runtime, and the task goes to standard output, its SQE behind it, as `ffts fuzz` expects.
 * Stub any other runtime call that the linker asks for. It compiles as C and as C++.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Byte offsets in the launch info, which is packed. */
enum { SQE_AT = 0, CONTEXTS_AT = 8, LENGTH_AT = 16, SQE_BYTES = 64 };
enum { LAUNCH_WITH_FLAG = 2, LAUNCH = 3 }; /* types of rtGeneralCtrl */

/* Contexts in "device" memory are read like any others: stub rtMalloc with malloc. */
static int32_t record(const void *info) {
    static int launches;
    const void *sqe, *contexts;
    uint64_t length;
    if (launches++) {
        fputs("recorder: a second launch; a workload must make one task\n", stderr);
        exit(1);
    }
    memcpy(&sqe, (const char *)info + SQE_AT, sizeof sqe);
    memcpy(&contexts, (const char *)info + CONTEXTS_AT, sizeof contexts);
    memcpy(&length, (const char *)info + LENGTH_AT, sizeof length);
    if (fwrite(contexts, 1, length, stdout) != length) return 1;
    return fwrite(sqe, 1, SQE_BYTES, stdout) != SQE_BYTES || fflush(stdout);
}

int32_t rtFftsPlusTaskLaunch(void *info, void *stream) {
    (void)stream;
    return record(info);
}

int32_t rtFftsPlusTaskLaunchWithFlag(void *info, void *stream, uint32_t flag) {
    (void)stream, (void)flag;
    return record(info);
}

int32_t rtGeneralCtrl(uintptr_t *arguments, uint32_t count, uint32_t type) {
    return count && (type == LAUNCH || type == LAUNCH_WITH_FLAG) ? record((void *)arguments[0]) : 0;
}

#ifdef __cplusplus
}
#endif
