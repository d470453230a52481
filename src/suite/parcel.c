#include "suite/parcel.h"

#define PLAIN(value) bytes_at(&(value), sizeof(value))
#define REPORT_TEXTS(report)                                                                       \
    { &(report)->notes, &(report)->timeline, &(report)->coverage }

static void pack(Buffer *out, const Report *report) {
    const Buffer *texts[] = REPORT_TEXTS(report);
    buffer_add(out, PLAIN(report->tally));
    buffer_sized(out, bytes_of(report->error ? report->error : ""), 8);
    for (size_t i = 0; i < COUNT(texts); i++) buffer_sized(out, buffer_bytes(texts[i]), 8);
    EACH(finding, &report->findings) {
        const Buffer *parts[] = FINDING_TEXTS(finding);
        buffer_add(out, bytes_at(finding, offsetof(Finding, screens)));
        for (size_t i = 0; i < COUNT(finding->screens); i++)
            buffer_sized(out, finding->screens[i] ? PLAIN(finding->screens[i]->cells) : (Bytes){0},
                         8);
        for (size_t i = 0; i < COUNT(parts); i++) buffer_sized(out, buffer_bytes(parts[i]), 8);
    }
}

void parcel_pack(Buffer *out, Report *report) {
    report = report_checked(report, NULL);
    if (report) pack(out, report);
    out->failed |= !report;
    proctor_report_free(report);
}

static void unpack_finding(Report *report, Reader *reader) {
    Finding finding = {0};
    Buffer *parts[] = FINDING_TEXTS(&finding);
    bytes_copy(&finding, read_bytes(reader, offsetof(Finding, screens)));
    for (size_t i = 0; i < COUNT(finding.screens); i++) {
        Bytes cells = read_sized(reader, 8);
        if (cells.size != CELLS * sizeof(Cell)) continue;
        if (frame_own(&finding.screens[i]))
            bytes_copy(finding.screens[i]->cells, cells);
        else
            report->pool.failed = true;
    }
    for (size_t i = 0; i < COUNT(parts); i++) buffer_add(parts[i], read_sized(reader, 8));
    report_add(report, &finding);
    finding_clear(&finding);
}

void parcel_unpack(Report *report, Bytes parcel) {
    Reader reader = reader_of(parcel);
    Buffer *texts[] = REPORT_TEXTS(report);
    bytes_copy(&report->tally, read_bytes(&reader, sizeof report->tally));
    Bytes error = read_sized(&reader, 8);
    if (error.size) report->error = pool_text(&report->pool, error);
    for (size_t i = 0; i < COUNT(texts); i++) {
        Bytes text = read_sized(&reader, 8);
        if (text.size) buffer_add(texts[i], text);
    }
    while (reader_more(&reader)) unpack_finding(report, &reader);
}
