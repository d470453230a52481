// The payload that opens every callback.
#pragma once

#include "arcade/room.h"

// Describes `room->state.roster`. Its encoding is kept in `members_wire` until that is emptied.
void write_context(Room *room, Buffer *out);

void write_input(Buffer *out, const Input *input);
Input read_input(Bytes bytes);
