// What the arcade keeps for each account: its key-value store and its credits.
#include "arcade/services.h"

#include "engine/work.h"
#include "sandbox/host.h"

#define STORE_LIMIT (16 * MIB)
enum { MOST_KEYS = 8192 };
enum { CREDITS_INSUFFICIENT = -1, CREDITS_DENIED = -3, CREDITS_UNAVAILABLE = -4 };

// Waits as long as the store takes, and says whether it answered.
static bool reach_store(Room *room) {
    int64_t delay = room->state.store_delay;
    return delay != STORE_DOWN &&
           (!delay || sandbox_wait(&room->sandbox, delay, ENDING_WAITED_OUT, "the store"));
}

// Null if the index or the key is unusable, or the store does not answer.
static Table *store_for(Sandbox *sandbox, const uint64_t *arguments, Event *event) {
    Room *room = calling_room(sandbox);
    event->seat = seat_at(room, arguments[0]);
    event->key = kernel_read(sandbox, arguments[1]);
    return event->seat != NO_SEAT && event->key.size && reach_store(room)
               ? &room->seats.items[event->seat].store
               : NULL;
}

static HOST_CALL(kv_get) {
    Event event = {.kind = EVENT_LOAD};
    const Table *store = store_for(sandbox, arguments, &event);
    if (store) room_emit(calling_room(sandbox), event);
    const Bytes *value = store ? table_get(store, event.key) : NULL;
    return value ? kernel_write(sandbox, *value) : 0;
}

// Only `max` acts on a write. The other rules say how to merge two accounts.
static bool keeps_old_value(const Bytes *old, Bytes value, const char *rule) {
    int64_t before, after;
    return old && strcmp(rule, "max") == 0 && text_to_integer(text_trim(*old), &before) &&
           text_to_integer(text_trim(value), &after) && before >= after;
}

static void change(Room *room, Table *store, Event event) {
    size_t others = room->state.stored_bytes - store->bytes;
    sandbox_charge(&room->sandbox, (int64_t)store->pairs.count * WORK_INSTRUCTION);
    if (event.kind == EVENT_DELETE)
        table_delete(store, event.key);
    else if (!keeps_old_value(table_get(store, event.key), event.value, event.name))
        sandbox_require_memory(&room->sandbox, table_set(store, event.key, event.value));
    room->state.stored_bytes = others + store->bytes;
    if (room->state.stored_bytes > STORE_LIMIT || store->pairs.count > MOST_KEYS)
        sandbox_stop(&room->sandbox, ENDING_FAULTED,
                     "kv_set: the store is over its limit of %s a room and %d keys a player",
                     size_label(STORE_LIMIT).text, MOST_KEYS);
    room_emit(room, event);
}

static HOST_CALL(kv_set) {
    char rule[24];
    text_clean_into(rule, sizeof rule, kernel_read(sandbox, arguments[3]));
    Event event = {EVENT_STORE, .name = rule, .value = kernel_read(sandbox, arguments[2])};
    Table *store = store_for(sandbox, arguments, &event);
    if (store) change(calling_room(sandbox), store, event);
    return 0;
}

static HOST_CALL(kv_delete) {
    Event event = {.kind = EVENT_DELETE};
    Table *store = store_for(sandbox, arguments, &event);
    if (store) change(calling_room(sandbox), store, event);
    return 0;
}

static int64_t balance_of(Room *room, int seat, int64_t unused) {
    return room->seats.items[seat].balance;
}

static int64_t wager(Room *room, int seat, int64_t amount) {
    Seat *account = &room->seats.items[seat];
    if (amount <= 0) return CREDITS_DENIED;
    if (amount > account->balance) return CREDITS_INSUFFICIENT;
    account->balance -= amount;
    account->stake = saturating_add(account->stake, amount);
    room_emit(room, (Event){EVENT_CREDITS, seat, amount, .name = "wager"});
    return 0;
}

static int64_t settle(Room *room, int seat, int64_t payout) {
    Seat *account = &room->seats.items[seat];
    if (!account->stake) return CREDITS_DENIED;
    payout = MIN(MAX(payout, 0),
                 saturating_multiply(account->stake, room->game->meta.payout_multiplier));
    account->balance = saturating_add(account->balance, payout);
    account->stake = 0;
    room_emit(room, (Event){EVENT_CREDITS, seat, payout, .name = "settle"});
    return 0;
}

static uint64_t use_credits(Sandbox *sandbox, uint64_t index, uint64_t amount,
                            int64_t (*use)(Room *, int, int64_t)) {
    Room *room = calling_room(sandbox);
    int seat = seat_at(room, index);
    if (seat == NO_SEAT || !room->game->meta.casino) return (uint64_t)CREDITS_DENIED;
    return (uint64_t)(reach_store(room) ? use(room, seat, (int64_t)amount) : CREDITS_UNAVAILABLE);
}

static HOST_CALL(credits_balance) { return use_credits(sandbox, arguments[0], 0, balance_of); }
static HOST_CALL(credits_wager) { return use_credits(sandbox, arguments[0], arguments[1], wager); }
static HOST_CALL(credits_settle) {
    return use_credits(sandbox, arguments[0], arguments[1], settle);
}

void void_stakes(Room *room) {
    EACH(seat, &room->seats) {
        seat->balance = saturating_add(seat->balance, seat->stake);
        seat->stake = 0;
    }
}

const HostEntry store_entries[] = {
    {"kv_get", "II:I", WORK_STORE_CALL, kv_get},
    {"kv_set", "IIII:", WORK_STORE_CALL, kv_set},
    {"kv_delete", "II:", WORK_STORE_CALL, kv_delete},
    {"credits_balance", "I:I", WORK_STORE_CALL, credits_balance},
    {"credits_wager", "II:I", WORK_STORE_CALL, credits_wager},
    {"credits_settle", "II:I", WORK_STORE_CALL, credits_settle},
    {0},
};
