#include "scenario/ledger.h"

#define KEPT (4 * MIB)

static void keep(Ledger *ledger, Buffer *buffer, Bytes bytes) {
    if (buffer->size + bytes.size <= KEPT)
        buffer_add(buffer, bytes);
    else
        ledger->overflowed |= buffer == &ledger->posted;
}

static void keep_log(Buffer *log, const Event *event) {
    buffer_keep_tail(log, KEPT);
    buffer_add(log, event->value);
    if (event->number) buffer_byte(log, '\n');
}

void ledger_read(Ledger *ledger, const Event *event) {
    if (event->kind == EVENT_POST) keep(ledger, &ledger->posted, event->value);
    if (event->kind == EVENT_END) buffer_add(&ledger->result, event->value);
    if (event->kind == EVENT_LOG) keep_log(&ledger->log, event);
    if (event->kind == EVENT_FRAME)
        ledger->frames[event->seat == EVERY_SEAT ? MOST_SEATS : event->seat]++,
            ledger->has_frames = true;
    if (event->kind != EVENT_FETCH) return;
    ledger->request_count++;
    keep(ledger, &ledger->requests, event->key);
    keep(ledger, &ledger->requests, bytes_of("\n"));
}

void ledger_begin_step(Ledger *ledger) {
    if (ledger->has_frames) memset(ledger->frames, 0, sizeof ledger->frames);
    ledger->has_frames = false;
    ledger->requests.size = ledger->request_count = 0;
}

bool ledger_failed(const Ledger *ledger) {
    return ledger->posted.failed || ledger->result.failed || ledger->log.failed ||
           ledger->requests.failed;
}

void ledger_free(Ledger *ledger) {
    buffer_free(&ledger->posted);
    buffer_free(&ledger->result);
    buffer_free(&ledger->log);
    buffer_free(&ledger->requests);
}
