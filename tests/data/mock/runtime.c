/* A mock libruntime.so. As in the real one, rtGeneralCtrl calls the other two by their names.
 * "Device" memory is host memory with the top bit of its address set. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { REFUSED = 107000, CAPTURING = 107030 };
int mock_launches, mock_mode;

int32_t rtFftsPlusTaskLaunchWithFlag(uint64_t *info, void *stream, uint32_t flag) {
    if (flag == 99) abort();
    if (!info || !info[0] || !info[1]) return REFUSED;
    __atomic_fetch_add(&mock_launches, 1, __ATOMIC_RELAXED);
    return stream == (void *)7 ? 107003 : 0;
}

int32_t rtFftsPlusTaskLaunch(uint64_t *info, void *stream) {
    return rtFftsPlusTaskLaunchWithFlag(info, stream, 0);
}

int32_t rtGeneralCtrl(uintptr_t *control, uint32_t count, uint32_t type) {
    if (type != 2 && type != 3) return 42;
    if (!control || count != 5 - type) return REFUSED;
    if (type == 3) return rtFftsPlusTaskLaunch((void *)control[0], (void *)control[1]);
    return rtFftsPlusTaskLaunchWithFlag((void *)control[0], (void *)control[1], control[2]);
}

int32_t rtThreadExchangeCaptureMode(int *mode) {
    int before = mock_mode;
    mock_mode = *mode, *mode = before;
    return 0;
}

int32_t rtMemcpy(void *to, uint64_t room, const void *from, uint64_t size, int kind) {
    if (mock_mode != 2) return CAPTURING;
    if (kind != 2 || size > room || !((uintptr_t)from >> 63)) return REFUSED;
    memcpy(to, (void *)((uintptr_t)from << 1 >> 1), size);
    return 0;
}
