// Results, logs and settings.
#include "arcade/services.h"

#include "engine/work.h"
#include "sandbox/host.h"

// Says what is wrong with the payload, or "".
static Label decode_result(const Room *room, Bytes payload, Buffer *rankings) {
    Reader reader = reader_of(payload);
    for (int count = read_u16(&reader); count && !reader.failed; count--) {
        uint32_t index = read_u32(&reader);
        Ranking ranking = {.metric = read_i64(&reader), .seat = seat_at(room, index)};
        ranking.rank = read_u16(&reader);
        ranking.status = read_u8(&reader);
        if (reader.failed) break;
        if (ranking.seat == NO_SEAT)
            return label_printf("ranks roster index %u, but the roster has %zu", index,
                                room->state.roster.count);
        if (ranking.status > RANK_FLAGGED)
            return label_printf("has the unknown status %d", ranking.status);
        buffer_add(rankings, bytes_at(&ranking, sizeof ranking));
    }
    return reader.failed ? label_printf("is cut short after %zu bytes", payload.size) : (Label){""};
}

static void record_result(Room *room, EventKind kind, uint64_t block) {
    Buffer rankings = {0};
    Label problem = decode_result(room, kernel_read(&room->sandbox, block), &rankings);
    if (*problem.text) rankings.size = 0;
    if (sandbox_require_memory(&room->sandbox, !rankings.failed))
        room_emit(room, (Event){kind, NO_SEAT, .value = buffer_bytes(&rankings),
                                .problem = *problem.text ? problem.text : NULL});
    buffer_free(&rankings);
}

static HOST_CALL(end) {
    Room *room = calling_room(sandbox);
    if (!room || room->state.ended) return 0;
    room->state.ended = true;
    record_result(room, EVENT_END, arguments[0]);
    return 0;
}

static HOST_CALL(post) {
    Room *room = calling_room(sandbox);
    if (!room) return 0;
    room->state.posts++;
    record_result(room, EVENT_POST, arguments[0]);
    return 0;
}

static HOST_CALL(set_input_context) {
    Room *room = calling_room(sandbox);
    if (!room) return 0;
    room->state.input_context = (uint8_t)arguments[0];
    room_emit(room, (Event){EVENT_INPUT_CONTEXT, NO_SEAT, .number = room->state.input_context});
    return 0;
}

static HOST_CALL(write_log) {
    static const char *const levels[] = {"debug", "info", "warn", "error"};
    sandbox_log(sandbox, levels[arguments[0] < COUNT(levels) ? arguments[0] : 1],
                kernel_read(sandbox, arguments[1]), true);
    return 0;
}

static HOST_CALL(config_get) {
    const Room *room = calling_room(sandbox);
    Bytes key = kernel_read(sandbox, arguments[0]);
    const Bytes *value = room && key.size ? table_get(&room->config, key) : NULL;
    return value ? kernel_write(sandbox, *value) : 0;
}

static const HostEntry entries[] = {
    {"end", "I:", WORK_STORE_CALL, end},
    {"post", "I:", WORK_STORE_CALL, post},
    {"set_input_context", "I:", WORK_HOST_CALL, set_input_context},
    {"log", "II:", WORK_HOST_CALL, write_log},
    {"config_get", "I:I", WORK_STORE_CALL, config_get},
    {0},
};

const HostEntry *find_service(void *owner, const Import *import) {
    const HostEntry *const tables[] = {entries, display_entries, store_entries}, *found = NULL;
    for (size_t i = 0; i < COUNT(tables) && !found && bytes_are(import->module, USER_MODULE); i++)
        found = host_entry_named(tables[i], import->name);
    return found;
}
