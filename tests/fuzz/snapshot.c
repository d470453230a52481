// A damaged or forged snapshot is refused, or restores into a room that can be played. The input is
// a list of changes to a genuine one, since no search would find its checksum.
#include "base/reader.h"
#include "forge.h"
#include "fuzz.h"
#include "sandbox/entropy.h"

enum { NUMBERS_SIZE = 80, LISTS_SIZE = 64 };
enum { SEAL_AFRESH = 1, CUT_SHORT = 2 };

static proctor_room *open_room(void) {
    proctor_room *room = proctor_room_open(relay_game(), NULL, NULL);
    require(room);
    for (int seat = 0; seat < 2; seat++)
        require(proctor_room_step(room, (proctor_step){PROCTOR_JOIN, seat}, NULL, NULL));
    return room;
}

// Any entropy and any memory will do, so changes to a body go to the rest.
static void damage(Buffer *bytes, Reader *changes, uint8_t how) {
    if (how & CUT_SHORT) bytes->size = read_u32(changes) % bytes->size + 1;
    while (reader_more(changes)) {
        size_t at = read_u8(changes) % (NUMBERS_SIZE + LISTS_SIZE);
        if (how & SEAL_AFRESH && at >= NUMBERS_SIZE) at += sizeof(Entropy);
        bytes->data[at % bytes->size] = read_u8(changes);
    }
}

FUZZ(input) {
    static Buffer genuine;
    proctor_room *room = open_room();
    if (!genuine.data) genuine.data = proctor_room_snapshot(room, &genuine.size, NULL);
    Reader changes = reader_of(input);
    uint8_t how = read_u8(&changes);
    Buffer blob = {0};
    if (how & SEAL_AFRESH) {
        Buffer body = snapshot_open(buffer_bytes(&genuine));
        require(!body.failed);
        damage(&body, &changes, how);
        blob = snapshot_seal(buffer_bytes(&genuine), buffer_bytes(&body));
        buffer_free(&body);
    } else {
        buffer_add(&blob, buffer_bytes(&genuine));
        require(blob.size);
        damage(&blob, &changes, how);
    }
    Error error;
    if (!proctor_room_restore(room, blob.data, blob.size, &error)) require_showable(error.message);
    buffer_free(&blob);
    for (proctor_step_kind kind = PROCTOR_JOIN; kind <= PROCTOR_CLOSE; kind++)
        require(proctor_room_step(room, (proctor_step){kind, 2, 'a', PROCTOR_KEY_UP, 1, "a"}, NULL,
                                  NULL));
    require_renders(proctor_room_finish(room, NULL));
}
