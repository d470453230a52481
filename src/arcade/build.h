// Builds a game's folder as the kit does: TinyGo for a go.mod, cargo for a Cargo.toml. A folder
// with neither may hold a game.wasm built some other way.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool build_game(const char *folder, Buffer *wasm, Error *error);
