#include "base/duration.h"

#include <ctype.h>
#include <inttypes.h>
#include <time.h>

static const struct {
    const char *name;
    int64_t size;
} units[] = {
    {"ns", 1},           {"us", MICROSECOND}, {"µs", MICROSECOND}, {"μs", MICROSECOND},
    {"ms", MILLISECOND}, {"s", SECOND},       {"m", MINUTE},       {"h", HOUR},
};

static bool is_digit(int byte) { return isdigit(byte); }
static bool is_unit(int byte) { return !isdigit(byte) && byte != '.'; }

static Bytes take_while(Bytes *text, bool (*wanted)(int)) {
    size_t size = 0;
    while (size < text->size && wanted(text->data[size])) size++;
    Bytes taken = bytes_first(*text, size);
    *text = bytes_after(*text, size);
    return taken;
}

static bool take_term(Bytes *text, int64_t *term) {
    Bytes whole = take_while(text, is_digit), fraction = {0};
    if (bytes_start_with(*text, ".")) {
        *text = bytes_after(*text, 1);
        fraction = take_while(text, is_digit);
    }
    Bytes name = take_while(text, is_unit);
    int64_t unit = 0, count = 0, part = 0;
    for (size_t i = 0; i < COUNT(units); i++)
        if (bytes_are(name, units[i].name)) unit = units[i].size;
    if (!unit || !(whole.size ? text_to_integer(whole, &count) : fraction.size > 0)) return false;
    for (size_t i = fraction.size; i--;) part = (part + (fraction.data[i] - '0') * unit) / 10;
    return !__builtin_mul_overflow(count, unit, term) && !__builtin_add_overflow(*term, part, term);
}

bool duration_parse(Bytes text, int64_t *duration) {
    if (bytes_start_with(text, "+")) text = bytes_after(text, 1);
    *duration = 0;
    if (bytes_are(text, "0")) return true;
    do {
        int64_t term;
        if (!take_term(&text, &term) || __builtin_add_overflow(*duration, term, duration))
            return false;
    } while (text.size);
    return true;
}

// `value` over `unit`, a power of ten, with no trailing zeros.
static Label decimal(int64_t value, int64_t unit) {
    int64_t fraction = value % unit;
    if (!fraction) return label_printf("%" PRId64, value / unit);
    // The leading 1 keeps the fraction's zeros.
    for (fraction += unit; fraction % 10 == 0;) fraction /= 10;
    return label_printf("%" PRId64 ".%s", value / unit,
                        label_printf("%" PRId64, fraction).text + 1);
}

Label duration_label(int64_t duration) {
    if (duration == 0) return label_printf("0s");
    if (duration < MICROSECOND) return label_printf("%" PRId64 "ns", duration);
    if (duration < MILLISECOND) return label_printf("%sµs", decimal(duration, MICROSECOND).text);
    if (duration < SECOND) return label_printf("%sms", decimal(duration, MILLISECOND).text);
    int64_t hours = duration / HOUR, minutes = duration % HOUR / MINUTE, rest = duration % MINUTE;
    return label_printf("%.0" PRId64 "%s%.0" PRId64 "%s%s%s", hours, hours ? "h" : "", minutes,
                        minutes ? "m" : "", rest ? decimal(rest, SECOND).text : "",
                        rest ? "s" : "");
}

Label duration_rounded(int64_t duration) {
    int64_t step = 1;
    while (duration / step >= 1000) step *= 10;
    if (duration >= MINUTE) step = duration >= HOUR ? MINUTE : SECOND;
    return duration_label(duration / step * step);
}

int64_t real_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}
