// The kit's own check: 14 callbacks in its test room, with one hibernation.
#pragma once

#include "scenario/script.h"

Script *kit_script(const Game *game, Error *error);
