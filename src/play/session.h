// What the renderers need of a session.
#pragma once

#include "scenario/report.h"

Frame *session_screen(const proctor_session *session, int seat);
