// Extism's JSON manifest. Its paths are relative to the file.
#pragma once

#include "sandbox/plugin.h"

bool manifest_read(Plugin *plugin, Bytes text, Error *error);
