// The ways in which a trial plays, once it has taken its opening steps.
#pragma once

#include "explore/trial.h"

// At random, until the trial's patience runs out.
void play_on(Explorer *explorer);
// Presses the trial's lead.
void play_lead(Explorer *explorer);
// Heads for the trial's goal.
void play_closer(Explorer *explorer);
// One small move.
void play_nudge(Explorer *explorer);
