/* Preloaded into a program, this records each FFTS+ launch and passes it on to the runtime.
 *
 * FFTS_CAPTURE names a capture that already has its header; layout/capture.py declares the format.
 * Every process maps that header and claims room for a frame with one atomic addition, so no lock
 * is held and no two frames meet. A frame is written before the runtime is called, so that a crash
 * there loses nothing. The kernel reads the caller's buffers, so a bad pointer cannot crash us.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define PACKED __attribute__((packed))
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define ADD(variable, value) __atomic_fetch_add(&(variable), value, __ATOMIC_RELAXED)
#define CALLER __builtin_return_address(0)

enum { SQE_BYTES = 64, MOST_BUFFER_BYTES = 16 << 20 };
enum { HOST = 0, DEVICE = 1 };
enum { CONTROL_WITH_FLAG = 2, CONTROL_LAUNCH = 3 }; /* types of rtGeneralCtrl */
enum { DEVICE_TO_HOST = 2, CAPTURE_RELAXED = 2 };
enum { LAUNCH, LAUNCH_WITH_FLAG, GENERAL_CTRL, MEMCPY, CAPTURE_MODE, SYMBOL_COUNT };
enum {
    RETURNED = 1, NO_RUNTIME = 2, NULL_CONTROL = 4, WRONG_COUNT = 8, NULL_INFO = 16,
    NULL_SQE = 32, NULL_BUFFER = 64, BAD_SQE = 128,
};

typedef struct PACKED { /* how rtFftsPlusTaskInfo_t begins */
    const void *sqe, *buffer;
    uint64_t length;
    char dump_info[24];
    uint32_t address_type;
} Info;

typedef struct {
    char magic[8];
    uint32_t version, reserved;
    uint64_t limit, end, unrecorded;
} Header;

typedef struct PACKED {
    char marker[4];
    uint32_t room, held;
    int32_t result;
    uint32_t flags, entry_point, pid, thread, address_type, launch_flag;
    uint64_t time, stream, length;
} Frame;

static const char END[4] = {'\n', 'E', 'N', 'D'};
static const char NO_SQE[SQE_BYTES];

/* The runtime. */

static const char *const NAMES[SYMBOL_COUNT] = {
    "rtFftsPlusTaskLaunch", "rtFftsPlusTaskLaunchWithFlag", "rtGeneralCtrl",
    "rtMemcpy", "rtThreadExchangeCaptureMode",
};

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads) {
    (void)size;
    *(unsigned long long *)loads = library->dlpi_adds;
    return 1;
}

/* The handle stays open, so that the function outlives a dlclose by the program. */
static void *symbol_in(const char *library, const char *name) {
    void *handle = library ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *function = handle ? dlsym(handle, name) : NULL;
    Dl_info ours, theirs;
    if (function && dladdr(END, &ours) && dladdr(function, &theirs) &&
        ours.dli_fbase != theirs.dli_fbase)
        return function;
    if (handle) dlclose(handle);
    return NULL;
}

/* RTLD_NEXT does not see a runtime that came in with RTLD_LOCAL, as by Python's import. A search
 * that failed is repeated only once another library has been loaded, or for another caller. */
static void *real(int symbol, const void *caller) {
    static void *found[SYMBOL_COUNT];
    static __thread struct { unsigned long long loads; const void *caller; } failed[SYMBOL_COUNT];
    void *function = LOAD(found[symbol]);
    if (function) return function;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (failed[symbol].loads == loads && failed[symbol].caller == caller) return NULL;

    int saved_errno = errno;
    Dl_info calling;
    function = dlsym(symbol < MEMCPY ? RTLD_NEXT : RTLD_DEFAULT, NAMES[symbol]);
    if (!function && dladdr(caller, &calling)) function = symbol_in(calling.dli_fname, NAMES[symbol]);
    if (!function) function = symbol_in("libruntime.so", NAMES[symbol]);
    dlerror();
    errno = saved_errno;
    failed[symbol].loads = loads, failed[symbol].caller = caller;
    if (function) STORE(found[symbol], function);
    return function;
}

/* A copy of a device buffer, or NULL. A graph capture forbids the read unless it is relaxed. */
static void *read_back(const void *buffer, uint64_t length, const void *caller) {
    int32_t (*copy)(void *, uint64_t, const void *, uint64_t, int) = real(MEMCPY, caller);
    int32_t (*exchange_mode)(int *) = real(CAPTURE_MODE, caller);
    void *host = copy ? malloc(length) : NULL;
    if (!host) return NULL;
    int mode = CAPTURE_RELAXED, is_relaxed = exchange_mode && exchange_mode(&mode) == 0;
    int32_t failed = copy(host, length, buffer, length, DEVICE_TO_HOST);
    if (is_relaxed) exchange_mode(&mode);
    if (failed) free(host);
    return failed ? NULL : host;
}

/* The capture. */

static char path[4096];
static Header *header;
static int descriptor = -1;
static ino_t inode;
static dev_t device;

/* Now, since the program may clear its environment. */
__attribute__((constructor)) static void find_capture(void) {
    const char *named = getenv("FFTS_CAPTURE");
    if (named && strlen(named) < sizeof path) strcpy(path, named);
}

/* The program may have closed our descriptor, and may have another file under its number. */
static int open_capture(void) {
    struct stat status;
    int file = LOAD(descriptor);
    if (file >= 0 && fstat(file, &status) == 0 && status.st_ino == LOAD(inode) &&
        status.st_dev == LOAD(device))
        return file;
    if (!path[0]) find_capture(); /* another library's constructor may launch before ours ran */
    if ((file = open(path, O_RDWR | O_CLOEXEC)) < 0) return -1;
    int high = fcntl(file, F_DUPFD_CLOEXEC, 200); /* leaves the low numbers to the program */
    if (high >= 0) close(file), file = high;
    if (!LOAD(header)) {
        void *mapped = mmap(NULL, sizeof(Header), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (mapped != MAP_FAILED) STORE(header, (Header *)mapped);
    }
    if (!LOAD(header) || fstat(file, &status) != 0) return close(file), -1;
    STORE(inode, status.st_ino), STORE(device, status.st_dev), STORE(descriptor, file);
    return file;
}

/* Past the C library, whose calls a sanitizer checks. Gives how many bytes were written. */
static uint64_t write_parts(int file, uint64_t offset, const struct iovec *parts, long count) {
    long written;
    do written = syscall(SYS_pwritev, (long)file, parts, count, offset, 0L);
    while (written < 0 && errno == EINTR);
    return written < 0 ? 0 : written;
}

static uint64_t write_at(int file, uint64_t offset, const void *data, uint64_t size) {
    return write_parts(file, offset, &(struct iovec){(void *)data, size}, 1);
}

/* Gives whether the frame is there. */
static int write_frame(int file, uint64_t at, Frame *frame, const void *sqe, const void *buffer) {
    uint64_t sqe_at = at + sizeof *frame, buffer_at = sqe_at + SQE_BYTES;
    uint64_t end_at = buffer_at + frame->room;
    struct iovec parts[] = {
        {frame, sizeof *frame}, {(void *)sqe, SQE_BYTES}, {(void *)buffer, frame->room},
        {(void *)END, sizeof END},
    };
    if (write_parts(file, at, parts, 4) == end_at + sizeof END - at) return 1;
    /* Either a pointer is bad, or the disk is full. */
    if (write_at(file, end_at, END, sizeof END) != sizeof END) return 0;
    errno = 0;
    if (write_at(file, sqe_at, sqe, SQE_BYTES) != SQE_BYTES) frame->flags |= BAD_SQE;
    frame->held = write_at(file, buffer_at, buffer, frame->room);
    return errno != ENOSPC && write_at(file, at, frame, sizeof *frame) == sizeof *frame;
}

/* One launch. */

typedef struct {
    Frame frame;
    uint64_t offset; /* 0 if it has no frame */
} Launch;

static __thread int depth; /* rtGeneralCtrl calls the other two by their exported names */

static void record(Launch *launch, const Info *info, const void *caller) {
    Frame *frame = &launch->frame;
    int file = open_capture();
    if (file < 0) return;
    Header *shared = LOAD(header);
    if (LOAD(shared->end) > shared->limit) {
        ADD(shared->unrecorded, 1);
        return;
    }

    const void *sqe = NO_SQE, *buffer = NULL;
    void *copy = NULL;
    if (info) {
        frame->length = info->length, frame->address_type = info->address_type;
        frame->flags |= (info->sqe ? 0 : NULL_SQE) | (info->buffer ? 0 : NULL_BUFFER);
        if (info->sqe) sqe = info->sqe;
        if (info->buffer && info->length && info->length <= MOST_BUFFER_BYTES) {
            /* With no runtime there is no device, and its memory is the host's. */
            int has_device = !(frame->flags & NO_RUNTIME) || real(MEMCPY, caller);
            if (info->address_type == DEVICE && has_device)
                buffer = copy = read_back(info->buffer, info->length, caller);
            else if (info->address_type <= DEVICE)
                buffer = info->buffer;
        }
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    memcpy(frame->marker, "\nRUN", sizeof frame->marker);
    frame->room = frame->held = buffer ? frame->length : 0;
    frame->pid = getpid(), frame->thread = syscall(SYS_gettid);
    frame->time = now.tv_sec * 1000000000ull + now.tv_nsec;

    uint64_t size = sizeof *frame + SQE_BYTES + frame->room + sizeof END;
    uint64_t offset = ADD(shared->end, size);
    if (offset + size <= shared->limit && write_frame(file, offset, frame, sqe, buffer))
        launch->offset = offset;
    else
        ADD(shared->unrecorded, 1);
    free(copy);
}

static Launch begin(Frame frame, const Info *info, const void *function, const void *caller) {
    Launch launch = {frame, 0};
    if (!function) launch.frame.flags |= NO_RUNTIME;
    if (!info && !(frame.flags & (NULL_CONTROL | WRONG_COUNT))) launch.frame.flags |= NULL_INFO;
    int saved_errno = errno;
    if (depth++ == 0) record(&launch, info, caller);
    errno = saved_errno;
    return launch;
}

static int32_t finish(Launch *launch, int32_t result) {
    int saved_errno = errno;
    depth--;
    if (launch->offset) {
        uint32_t result_and_flags[2] = {result, launch->frame.flags | RETURNED};
        uint64_t at = launch->offset + offsetof(Frame, result);
        write_at(open_capture(), at, result_and_flags, sizeof result_and_flags);
    }
    errno = saved_errno;
    return result;
}

int32_t rtFftsPlusTaskLaunch(void *info, void *stream) {
    int32_t (*function)(void *, void *) = real(LAUNCH, CALLER);
    Frame frame = {.entry_point = LAUNCH, .stream = (uintptr_t)stream};
    Launch launch = begin(frame, info, function, CALLER);
    return finish(&launch, function ? function(info, stream) : 0);
}

int32_t rtFftsPlusTaskLaunchWithFlag(void *info, void *stream, uint32_t flag) {
    int32_t (*function)(void *, void *, uint32_t) = real(LAUNCH_WITH_FLAG, CALLER);
    Frame frame = {.entry_point = LAUNCH_WITH_FLAG, .stream = (uintptr_t)stream, .launch_flag = flag};
    Launch launch = begin(frame, info, function, CALLER);
    return finish(&launch, function ? function(info, stream, flag) : 0);
}

int32_t rtGeneralCtrl(uintptr_t *control, uint32_t count, uint32_t type) {
    int32_t (*function)(uintptr_t *, uint32_t, uint32_t) = real(GENERAL_CTRL, CALLER);
    if (type != CONTROL_LAUNCH && type != CONTROL_WITH_FLAG)
        return function ? function(control, count, type) : 0;

    uint32_t wanted = type == CONTROL_LAUNCH ? 2 : 3;
    uintptr_t arguments[3] = {0}; /* the info, the stream and the flag */
    for (uint32_t i = 0; control && i < count && i < wanted; i++) arguments[i] = control[i];
    Frame frame = {.entry_point = GENERAL_CTRL, .stream = arguments[1], .launch_flag = arguments[2]};
    frame.flags = (control ? 0 : NULL_CONTROL) | (count == wanted ? 0 : WRONG_COUNT);
    Launch launch = begin(frame, (const Info *)arguments[0], function, CALLER);
    return finish(&launch, function ? function(control, count, type) : 0);
}
