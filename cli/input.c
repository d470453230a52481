// Values that flags take from files.
#include "cli.h"

#include <stdlib.h>
#include <string.h>

char *read_whole(const char *path, size_t *size) {
    proctor_error error;
    char *contents = proctor_read_file(strcmp(path, "-") == 0 ? "/dev/stdin" : path, size, &error);
    if (!contents) complain_of(&error);
    return contents;
}

bool each_setting(Words settings,
                  bool (*use)(void *context, const char *key, const void *value, size_t size,
                              proctor_error *error),
                  void *context) {
    for (size_t i = 0; i < settings.count; i++) {
        const char *setting = settings.items[i], *value = strchr(setting, '=');
        if (!value++)
            return complain("--config needs KEY=VALUE or KEY=@FILE, not \"%s\"", setting), false;
        size_t size = strlen(value);
        char *contents = *value == '@' ? read_whole(value + 1, &size) : NULL;
        if (*value == '@' && !contents) return false;
        char *key = strndup(setting, (size_t)(value - 1 - setting));
        proctor_error error = {"out of memory"};
        bool used = key && use(context, key, contents ? contents : value, size, &error);
        free(key);
        free(contents);
        if (!used) return complain_of(&error), false;
    }
    return true;
}
