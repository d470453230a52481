#include "scenario/announce.h"

#include <stdio.h>

#define PROGRESS_INTERVAL (100 * MILLISECOND)

void announce_report(Announcer *announcer, Results *results, size_t index, Report *report) {
    const proctor_observer *observer = &announcer->observer;
    pthread_mutex_lock(&announcer->lock);
    results->reports.items[index] = report;
    for (; announcer->announced < results->reports.count &&
           results->reports.items[announcer->announced];
         announcer->announced++)
        if (observer->finished)
            observer->finished(observer->context, results->reports.items[announcer->announced]);
    pthread_mutex_unlock(&announcer->lock);
}

void announce_progress(Announcer *announcer, const char *format, ...) {
    if (!announcer->observer.progress) return;
    pthread_mutex_lock(&announcer->lock);
    int64_t now = real_time();
    if (!announcer->last_progress) announcer->last_progress = now;
    if (now - announcer->last_progress >= PROGRESS_INTERVAL) {
        char raw[200], line[sizeof raw];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(raw, sizeof raw, format, arguments);
        va_end(arguments);
        text_clean_into(line, sizeof line, bytes_of(raw));
        announcer->observer.progress(announcer->observer.context, line);
        announcer->last_progress = now;
    }
    pthread_mutex_unlock(&announcer->lock);
}
