// Hands the bytes that trail an input to the host function that its key chooses, so that a test
// can send the host anything. Its memory is small, and so are its snapshots.
#include "abi.h"

EXPORT("meta") int meta(void) {
    put_text("relay"), put_text("Relay"), put_text("");
    put(1, 2), put(4, 2), put(0, 2);
    put_text(""), put_text(""), put_text(""), put(0, 1);
    return reply();
}

EXPORT("start") int start(void) { return 0; }
EXPORT("join") int join(void) { return 0; }
EXPORT("leave") int leave(void) { return 0; }
EXPORT("wake") int wake(void) { return 0; }
EXPORT("close") int close(void) { return 0; }

EXPORT("input") int input(void) {
    take_context();
    u32 seat = take(4);
    take(5);
    u32 choice = take(1);
    for (u32 size = env_input_length(); in_at < size && out_size < sizeof out;) put(take(1), 1);
    u64 block = flush();
    switch (choice % 8) {
    case 0: host_post(block); break;
    case 1: host_end(block); break;
    case 2: host_send(seat, block); break;
    case 3: host_identical(block); break;
    case 4: host_log(seat, block); break;
    case 5: host_kv_set(seat, text_to_host("key"), block, text_to_host("max")); break;
    case 6: host_kv_set(seat, block, block, block); break;
    case 7: host_kv_delete(seat, block); break;
    }
    return 0;
}
