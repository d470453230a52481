// Hibernation saves what the arcade saves: linear memory, clock, roster, input context, counters
// and entropy, but no frame baselines, and no wasm globals unless the room keeps them. The store
// and the players' screens are not the room's, and stay as they are.
#pragma once

#include "arcade/room.h"

// Saves the room and restores it into a fresh instance. A guest that fails while being restored
// leaves the room dead, and emits that.
bool room_hibernate(Room *room, Error *error);

// The same in two halves, through a compressed blob that is bound to the module's hash.
// docs/api.md gives the format. A refused blob leaves the room as it was.
bool room_save(Room *room, Buffer *blob, Error *error);
bool room_restore(Room *room, Bytes blob, Error *error);
